"""Patent step 3-1: which frames belong together."""
