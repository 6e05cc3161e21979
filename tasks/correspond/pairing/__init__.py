"""Which limb becomes which, and where its joints are."""
