defaults:
  - convert_schema
  - _self_
