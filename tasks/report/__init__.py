"""Measure, render and explain a run."""
