# The patent's classes: terminals and junctions are class 1, and the tubes between them class 2.
junction_branches: 3  # the fewest neighbours that make a segment class 1, terminals aside
terminal_class: 1  # the class of segments with one neighbour
