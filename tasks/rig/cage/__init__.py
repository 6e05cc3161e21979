"""The cage: built once, and carried to every frame."""
