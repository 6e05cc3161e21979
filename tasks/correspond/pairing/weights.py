"""What a trial registration's misfit costs in nats, and the weights of the cues in confidence.py.

Written by `python -m benchmarks.fit_cues`.
"""

FIT_WEIGHT = 0.76
CONFIDENCE = {
    "bias": 4.82,
    "limbs on one side only": -3.21,
    "spare limbs": -0.55,
    "unlike twins": -0.74,
    "misfit": 0.08,
    "rigs": -0.11,
    "pieces without a rig": -1.46,
}
