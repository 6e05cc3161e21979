"""The clean, coarse stand-in on which a character is analysed."""
