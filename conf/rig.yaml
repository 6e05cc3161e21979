defaults:
  - command
  - dataset/custom
  - rig/default
  - runner/threads
  - cache/default
  - dataset: horse_camel
  - rig: default
  - runner: threads
  - cache: default
  - _self_

output:
  dir: null  # the folder for rig.yaml and rig.png; a new one under outputs/ if not given

hydra:
  job:
    name: rig
  help:
    header: |
      Stop after rigging, and write the joints and the pairing as a file to edit, with a picture.

        python -m flows.rig dataset=custom dataset.source=horse.npz dataset.target=camel.npz output.dir=my-rig
        python -m flows.rig dataset=horse_camel dataset.rig=my-rig/rig.yaml output.dir=my-rig
