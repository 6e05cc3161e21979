# The arrays, a GLB, a preview and the report page.
dir: null  # the run's folder; hydra.run.dir if not given, which is a new one under outputs/
formats: [npz, glb]  # any of npz, glb, skinned, usd, abc, obj, ply, pc2, mdd and mp4
report: true  # false skips report.html and preview.gif
extras: false  # also the compatible pair, the skeleton and the cages
colors: fade  # fade from the source's look to the target's, or keep that of the source or the target throughout
