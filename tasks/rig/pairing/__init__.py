"""Which limb becomes which, and where their joints are."""
