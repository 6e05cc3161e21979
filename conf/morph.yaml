defaults:
  - command
  # Every default is in these files. An option, yours too, needs only the keys that it changes.
  - dataset/custom
  - schedule/morph
  - output/default
  - rig/default
  - segment/default
  - parameterize/default
  - timewarp/dtw
  - runner/threads
  - cache/default
  # The options.
  - dataset: horse_camel
  - schedule: morph
  - output: default
  - rig: default
  - segment: default
  - parameterize: default
  - timewarp: dtw
  - runner: threads
  - cache: default
  - _self_

hydra:
  job:
    name: morph
  help:
    header: |
      Turn one animated mesh into another, shape and motion together, without markers.

        python -m flows.morph dataset=horse_camel
        python -m flows.morph dataset=custom dataset.source=horse_frames/ dataset.target=camel.glb
        python -m flows.morph schedule=transfer 'output.formats=[glb,usd]' output.dir=results
        python -m flows.morph --multirun timewarp.max_slope=1.5,2,3
