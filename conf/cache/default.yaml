# Where Prefect keeps the tasks' results.
dir: outputs/cache  # `meshmorph cache clear` empties it
max_gb: 5.0  # after each run, the results unused for longest go until the rest fit
