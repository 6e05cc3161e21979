# Patent step 1. Lengths are in units of sqrt(surface area).
proxy_vertices: 2500  # resolution of the stand-in on which a character is analysed
limb_prominence: 0.1  # how far a tusk or a horn must stick out to be a limb
pairings_fitted: 5  # the most limb pairings that are tried by fitting
bone_length: 0.11  # the usual distance between joints
cage_vertices: 200  # besides four at each joint, and before refinement
cage_tolerance: 0.3  # % of the diagonal; the cage is refined where it misses by more
cage_refinements: 1  # the most rounds of refinement
