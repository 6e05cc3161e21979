"""What a trial registration's misfit costs in nats, and the weights of the cues in confidence.py.

Written by `python -m benchmarks.fit_cues`.
"""

FIT_WEIGHT = 0.81
CONFIDENCE = {
    "bias": 5.67,
    "limbs on one side only": -3.04,
    "spare limbs": -0.66,
    "unlike twins": -1.7,
    "misfit": -0.11,
    "rigs": -0.12,
    "pieces without a rig": -1.34,
}
