"""Geometry that several steps need."""
