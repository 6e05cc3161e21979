"""The source's proxy bent onto the target's, limb onto limb."""
