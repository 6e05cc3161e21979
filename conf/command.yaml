# What Hydra does in every command.
defaults:
  - _self_
  - override hydra/hydra_logging: none  # a run's log is in the Prefect UI
  - override hydra/job_logging: none
  - override hydra/sweeper: grid

hydra:
  run:
    dir: ${meshmorph.folder:run}  # output.dir, or else a new folder under outputs/
  sweep:
    dir: ${meshmorph.folder:sweep}
  # It becomes .hydra when the job succeeds, so that a failed job leaves an earlier one's whole.
  output_subdir: ${meshmorph.draft:}
  callbacks:
    folders:
      _target_: flows.resolvers.Folders
    comparison:
      _target_: flows.multirun.Comparison
  help:
    footer: |
      Hydra's flags:
        -m, --multirun    run every combination of the values given as key=a,b
        -c, --cfg job     print the settings as YAML, and run nothing
        --config-dir DIR  also look in DIR for your own options, such as DIR/dataset/mine.yaml
        --hydra-help      list the others
    template: |-
      ${hydra.help.header}
      ${meshmorph.settings:}

      ${hydra.help.footer}
