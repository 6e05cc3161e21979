"""The bundled example and its generator."""
