# Patent steps 2-3 and 2-4.
class1: quad_domain  # how terminals and junctions are mapped: quad_domain or template_fit
class2: template_fit  # how the other segments are mapped, likewise
registration_weight: 1.0  # how firmly the merged map leans on the registration; 0 leaves it to the segments' maps
refine: true  # false keeps the source's exact connectivity, as the patent does
layers: null  # 2 carries both inputs whole, 1 lays the source on the target; by default 1 only for plain scans
tolerance: 0.12  # % of the target's diagonal; triangles that miss it by more are split
max_triangles: null  # the most that the result may have; below the inputs' own count, they are simplified
