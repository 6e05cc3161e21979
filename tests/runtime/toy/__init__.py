"""A small flow with the same plumbing as the real ones, for tests that start, kill and starve it."""
