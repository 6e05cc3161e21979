"""Skinning decomposition: a baked result as bones, weights and shape keys."""
