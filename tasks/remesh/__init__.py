"""Patent step 2-4: the compatible mesh, on the users' own surfaces."""
