"""Patent steps 2-3 and 2-4: a map for each segment, merged into one compatible mesh."""
