# Hydra's basic sweeper. Its params start empty, not null, so that the command line can add to them.
defaults:
  - basic

params: {}
