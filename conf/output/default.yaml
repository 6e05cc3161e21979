# The defaults are those of OutputSettings in tasks/export/settings.py.
