"""What to do about a figure that is too high. That depends on how the run was made."""

from tasks.model.morph import Timeline

CHECK_PAIRING = (
    "Look at the Segments and Checker layers in report.html, which output.report=true writes. If parts are "
    "mismatched, pick a few markers there and rerun with dataset.markers."
)
SETTLE_PAIRING = (
    f"{CHECK_PAIRING} dataset.source_forward and dataset.target_forward rule out a turned body. To settle "
    "every limb, write a rig file with flows.rig, check it, and give it as dataset.rig."
)
BOTH_LAYERS = "Set parameterize.layers=2 and parameterize.refine=true, which carry both inputs whole."
LEAVE_OUT = (
    "Play the morph to see where. If it is on a prop or a piece of clothing, leave that out with "
    "dataset.source_exclude or dataset.target_exclude."
)
PLANT_FEET = "Set schedule.plant_feet=true."
SHORTER_CHANGE = "Shorten the change, as with schedule.duration=0.2, so that fewer steps fall inside it."
OWN_MOTION = (
    "Each body squeezes where it takes the other's motion. Raise rig.cage_vertices to lessen that, or avoid "
    "it with schedule=morph."
)


def remedies(layered: bool, plant_feet: bool, timeline: Timeline) -> dict[str, str]:
    """By figure. It is empty where no setting is known to help."""
    together = (timeline.shape_weight == timeline.motion_weight).all()
    changing = together and timeline.shape_weight[0] != timeline.shape_weight[-1]
    fit = LEAVE_OUT if layered else BOTH_LAYERS
    return {
        **dict.fromkeys(("source_end_pixels", "target_end_pixels", "cracks"), fit),
        **dict.fromkeys(("source_gap_p99", "target_gap_p99", "target_gap_max", "flipped"), fit),
        "anisotropy_median": f"{CHECK_PAIRING} If they match, the bodies differ this much.",
        "cage_error": "Raise rig.cage_vertices or rig.cage_refinements.",
        "collapsed": CHECK_PAIRING if together else OWN_MOTION,
        "foot_sliding": PLANT_FEET if not plant_feet else SHORTER_CHANGE if changing else "",
        "ground_penetration": "" if plant_feet else PLANT_FEET,
    }
