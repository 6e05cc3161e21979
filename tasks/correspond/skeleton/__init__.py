"""Matching cross-sections on both characters, and the skeleton through them."""
