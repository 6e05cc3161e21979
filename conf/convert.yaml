defaults:
  - command
  - _self_

source: ???  # a file, a folder of frames or a glob
clip: null  # the glTF or FBX animation, by its full name or the part after its last |
animation: null  # a separate glTF or FBX file whose clips drive the skeleton
exclude: []  # parts to leave out, by the names that flows.parts lists
to: ???  # a file ending in .npz .glb .usd .usda .usdc .abc .obj .ply .pc2 .mdd or .mp4

hydra:
  job:
    name: convert
  run:
    dir: .  # it needs no folder of its own
  sweep:
    subdir: .
  output_subdir: null
  help:
    header: |
      Convert a mesh sequence to another format. An NPZ holds it exactly as the morph reads it.

        python -m flows.convert source=horse.glb clip=Gallop to=horse.npz
        python -m flows.convert source='frames/walk_*.obj' to=walk.glb
