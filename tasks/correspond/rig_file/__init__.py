"""The rig as a YAML file to edit."""
