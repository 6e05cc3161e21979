"""Patent steps 3-1 to 3-4: blend skeletons, recover cages, rebuild and interpolate."""
