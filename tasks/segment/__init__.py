"""Patent steps 2-1 and 2-2: matching segments and their classes."""
