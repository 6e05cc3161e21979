defaults:
  - parts_schema
  - _self_
