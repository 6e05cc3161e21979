"""What a trial registration's misfit costs in nats, and the weights of the cues in confidence.py.

Written by `python -m benchmarks.fit_cues`.
"""

FIT_WEIGHT = 0.75
CONFIDENCE = {
    "bias": 5.33,
    "limbs on one side only": -3.19,
    "spare limbs": -0.53,
    "unlike twins": -1.62,
    "misfit": 0.08,
    "rigs": -0.1,
    "pieces without a rig": -1.57,
}
