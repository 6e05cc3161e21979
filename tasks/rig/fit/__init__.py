"""From a plan to the guide and the matching sections."""
