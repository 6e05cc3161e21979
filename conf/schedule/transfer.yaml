# The target's shape with the source's motion, frame for frame.
shape: 1
motion: 0
frame_for_frame: true
