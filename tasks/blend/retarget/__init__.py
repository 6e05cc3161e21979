"""The source's motion on the target's own bones."""
