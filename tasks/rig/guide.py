"""Fit the source's proxy to the target's, limb onto limb. The fit places sections and guides the maps."""

import numpy as np

from tasks.geometry.mesh import lengths, vertex_normals
from tasks.geometry.registration import Pins, register
from tasks.model.plan import Guide
from tasks.rig.limb_warp import Body, warp
from tasks.rig.stations import torso_rotation

STIFFNESS = np.geomspace(0.02, 0.0002, 15)
TRUST_DISTANCE = 0.008


def fit_guide(source: Body, target: Body, pins: Pins | None) -> Guide:
    start = warp(source, target, torso_rotation(source.centre, target.centre))
    fit = register(source.shape(start), target.shape(), STIFFNESS, pins)
    gaps = lengths(fit.backward.interpolate(source.faces, fit.points) - target.points)
    normals = fit.backward.interpolate(source.faces, vertex_normals(fit.points, source.faces))
    facing = (normals * vertex_normals(target.points, target.faces)).sum(axis=1).clip(0)
    unlike = fit.backward.interpolate(source.faces, source.thinness) - target.thinness
    trust = facing * np.exp(-((unlike / 0.3) ** 2)) / (1 + (gaps / TRUST_DISTANCE) ** 4)
    return Guide(source.points, target.points, fit.points, fit.forward, fit.backward, trust)
