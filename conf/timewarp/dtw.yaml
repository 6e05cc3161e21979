# Frames are paired by dynamic time warping.
