"""Frozen types that pass between steps."""
