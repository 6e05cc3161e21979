defaults:
  - rig_schema
  - dataset: horse_camel
  - runner: threads
  - _self_
