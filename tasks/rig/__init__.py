"""Patent step 1: skeleton, cross-sections and cage."""
