# Fixed schedule.shape and schedule.motion.
shape: 0.5
motion: 0.5
