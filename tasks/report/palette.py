"""The colours of the pictures and the page, as sRGB from 0 to 255."""

import colorsys

import numpy as np

from tasks.model.appearance import to_linear
from tasks.model.arrays import Floats, Ints
from tasks.model.rig import Skeleton

PAPER = (247, 245, 241)
SHADOW = (128, 121, 116)
INK = (38, 35, 33)
FAINT_INK = (112, 105, 98)
ACCENT = (214, 72, 40)
SIDES = (160, 88, 52), (224, 182, 120)  # of a source and a target that bring no colours of their own
TORSO = (176, 182, 190)
COST = ((28, 48, 82), (58, 118, 152), (158, 198, 204), (240, 238, 226))
HEAT = ((38, 70, 120), (52, 140, 160), (150, 205, 160), (250, 232, 160), (240, 140, 60), (190, 30, 45))


def linear(color: Ints | tuple) -> Floats:
    return to_linear(np.asarray(color) / 255)


def segment_colors(skeleton: Skeleton) -> Ints:
    """[bones, 3] a hue for each limb, with its segments by turns dark and light."""
    colors, depth = np.empty((skeleton.bones, 3)), np.zeros(skeleton.bones, int)
    for bone in range(skeleton.bones):
        depth[bone] = depth[skeleton.parents[bone]] + 1 if bone else 0
        light, limb = depth[bone] % 2, skeleton.limb[bone]
        if limb < 0:
            colors[bone] = np.array(TORSO) / 255 * (0.8 + 0.35 * light)
        else:
            hue = (0.02 + limb * 0.382) % 1  # golden steps keep any number of limbs apart
            colors[bone] = colorsys.hls_to_rgb(hue, 0.5 + 0.22 * light, 0.52 + 0.1 * light)
    return (255 * colors).round().astype(np.uint8)


def ramp(stops: tuple, values: Floats) -> Ints:
    """Colours [..., 3] for values from 0 to 1."""
    places = np.linspace(0, 1, len(stops))
    channels = [np.interp(values, places, channel) for channel in zip(*stops, strict=True)]
    return np.stack(channels, axis=-1).round().astype(np.uint8)
