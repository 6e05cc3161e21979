"""Read mesh sequences and markers."""
