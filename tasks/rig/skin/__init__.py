"""What the artist's rig says about a character."""
