"""Which parts of one character are its head, tail, arms and legs."""
