# Each default value is in its step's settings.py. The groups' files hold only what differs.
defaults:
  - morph_schema
  - dataset: horse_camel
  - timewarp: dtw
  - schedule: morph
  - output: default
  - runner: threads
  - _self_
