# Your own files: give dataset.source=PATH and dataset.target=PATH.
name: custom
