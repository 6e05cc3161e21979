# Frames are paired by dynamic time warping.
max_slope: 3.0  # the most that one clip may outpace the other; two loops are compared in strides
band: 48.0  # frames that the curve may stray from an even pace; 0 pairs the frames evenly
smoothing: 1.5  # frames over which the curve is smoothed
joint_weights: {head: 1.0, spine: 1.0, tail: 1.0, leg: 1.0, arm: 1.0}  # by a part of the joints' names
source_loops: null  # true or false overrides the detection of a loop
target_loops: null  # likewise
