"""Quality and speed, measured beside other tools."""
