# Frames are paired at an even pace. Loops are still matched in phase.
band: 0
