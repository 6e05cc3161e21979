"""Which eye, ear or border of the one character meets which of the other."""
