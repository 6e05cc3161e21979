defaults:
  - command
  - _self_

source: ???  # a file, a folder of frames or a glob
clip: null  # the glTF or FBX animation, by its full name or the part after its last |
animation: null  # a separate glTF or FBX file whose clips drive the skeleton

hydra:
  job:
    name: parts
  run:
    dir: .  # it needs no folder of its own
  sweep:
    subdir: .
  output_subdir: null
  help:
    header: |
      List a character's parts. dataset.source_exclude and dataset.target_exclude take these names.

        python -m flows.parts source=knight.glb clip=Run
