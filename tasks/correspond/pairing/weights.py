"""What a trial registration's misfit costs in nats, and the weights of the cues in confidence.py.

Written by `python -m benchmarks.fit_cues`.
"""

FIT_WEIGHT = 2.0
CONFIDENCE = {"bias": 0, "lead": 0.5, "lopsided": -2, "spare limbs": 0, "misfit": 0, "rigs": 0}
