"""Pose one body like another, limb by limb. Every fit starts from this."""

from typing import NamedTuple

import numpy as np

from tasks.correspond.limb_samples import LimbSamples, as_points, directions, torso_weights
from tasks.geometry.laplacian import ScreenedSolver, cotangent_weights, laplacian
from tasks.geometry.mesh import face_areas, lengths, vertex_areas
from tasks.geometry.registration import Shape
from tasks.geometry.rotations import best_rotation, swing
from tasks.geometry.topology import half_edges
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints
from tasks.model.markers import PointPairs

TAG_DISTANCE, JOINT_DISTANCE = 0.12, 0.5
RELIEF_DISTANCE, RELIEF_EMPHASIS = 0.08, 10.0
THIN_DISTANCE = 0.05
THIN_LIMB = 0.02
TORSO_STIFFNESS = 0.015
MARKER_SAY, AXES_SAY = 0.05, np.array([2e-5, 0.005, 2e-5])  # in the rotation, where the base of a limb has 1
OUTVOTED = 0.003  # what is left to the axes beside landmarks, which may all lie on the axis of a roll


class PosedProxy(NamedTuple):
    """One frame of a proxy or of its coarse version, with samples."""

    points: Floats
    faces: Ints
    relief: Floats  # [n]
    thinness: Floats  # [n]
    along: Floats  # [L, n] each vertex's sample number: negative inside the torso
    centre: Floats  # [L, S, 3]
    radius: Floats  # [L, S]
    axes: Floats  # see `Anatomy.axes`
    bound: bool  # its samples follow an artist's rig

    @staticmethod
    def of(anatomy: Anatomy, rings: LimbSamples, pose: int, coarse: bool) -> "PosedProxy":
        chosen = anatomy.coarse_vertices if coarse else slice(None)
        numbers = np.arange(rings.depth.shape[1])
        along = [
            np.interp(-depth[chosen], -depths, numbers, left=-1)
            for depth, depths in zip(anatomy.limbs.depth, rings.depth, strict=True)
        ]
        faces = anatomy.coarse_faces if coarse else anatomy.proxy.faces
        return PosedProxy(
            anatomy.poses[pose, chosen],
            faces,
            anatomy.relief[chosen],
            anatomy.thinness[chosen],
            np.array(along),
            rings.centre[pose],
            rings.radius,
            anatomy.axes,
            anatomy.bound,
        )

    def stretch(self, points: Floats) -> float:
        """The mean logarithm of the factor by which its edges change, if its vertices go to these points."""
        tail, head = half_edges(self.faces)
        ratio = lengths(points[tail] - points[head]) / (lengths(self.points[tail] - self.points[head]) + 1e-9)
        return float(
            np.average(
                np.abs(np.log(ratio + 1e-9)), weights=np.repeat(face_areas(self.points, self.faces), 3)
            )
        )

    def shape(self, points: Floats | None = None) -> Shape:
        """Tagged by relief, and so that each limb lies well away from the others."""
        count = len(self.along)
        height, turn = 1 - (2 * np.arange(count) + 1) / count, np.arange(count) * np.pi * (3 - np.sqrt(5))
        ring = np.sqrt(1 - height**2)
        spokes = np.c_[ring * np.cos(turn), ring * np.sin(turn), height]
        inside = (2 * self.along / self.centre.shape[1]).clip(0, 1)
        tags = np.c_[
            TAG_DISTANCE * inside.T @ spokes, RELIEF_DISTANCE * self.relief, THIN_DISTANCE * self.thinness
        ]
        if self.bound:  # the joints are known, so nothing may slide along a limb
            tags = np.c_[tags, JOINT_DISTANCE * self.along.max(axis=0) / self.centre.shape[1]]
        emphasis = 1 + RELIEF_EMPHASIS * self.relief**2
        return Shape(self.points if points is None else points, self.faces, tags, emphasis)


def comparable(one: PosedProxy, other: PosedProxy) -> tuple[PosedProxy, PosedProxy]:
    """Thinness marks a sheet on a limb, and says nothing where the whole limb is thin on either body."""
    girth = np.minimum(*(np.median(body.radius, axis=1) for body in (one, other)))
    slender = (2 - girth / THIN_LIMB).clip(0, 1)
    bound = one.bound and other.bound
    one, other = (
        body._replace(thinness=body.thinness * (1 - slender @ (body.along >= 0)).clip(0), bound=bound)
        for body in (one, other)
    )
    return one, other


def first_turn(body: PosedProxy, goal: PosedProxy, marked: PointPairs | None = None) -> Floats:
    """The rotation between the torsos. Landmarks settle what they leave open, such as a tube's roll.

    Two ends leave that to the axes, and above all to up.
    """
    marked = marked or PointPairs()
    say = np.tile(AXES_SAY, 2)[: 6 * (len(body.centre) == 2)] * (OUTVOTED if marked.size else 1)
    one, other = (
        np.r_[
            as_points(side.centre),
            side.centre[:, 0].mean(axis=0) + np.r_[side.axes.T, -side.axes.T][: len(say)],
            where.interpolate(side.faces, side.points),
        ]
        for side, where in zip((body, goal), marked, strict=True)
    )
    votes = np.full(marked.size, MARKER_SAY / max(marked.size, 1))
    return best_rotation(one, other, np.r_[torso_weights(body.centre), say, votes])


def warp(body: PosedProxy, goal: PosedProxy, rotation: Floats) -> Floats:
    """The body with each limb laid along the goal's, untwisted, and the torso stretched between."""
    points, centre = body.points @ rotation.T, body.centre @ rotation.T
    own, wanted = directions(centre, body.radius), directions(goal.centre, goal.radius)
    turns = np.empty((*own.shape, 3))
    turn = np.broadcast_to(np.eye(3), turns[:, 0].shape)
    for sample in range(own.shape[1]):
        carried = np.einsum("lij,lj->li", turn, own[:, sample])
        turn = turns[:, sample] = swing(carried, wanted[:, sample]) @ turn
    # One thickness ratio for a whole limb, nudged locally: a ring may hold an ear on one side only.
    ratio = np.log(goal.radius / body.radius)
    girth = np.exp((ratio + np.median(ratio, axis=1, keepdims=True)) / 2)

    limb, along = body.along.argmax(axis=0), body.along.max(axis=0)
    low = along.clip(0, own.shape[1] - 1.001).astype(int)
    moved = np.zeros_like(points)
    for sample, share in ((low, low + 1 - along.clip(0)), (low + 1, along.clip(0) - low)):
        arm = np.einsum("nij,nj->ni", turns[limb, sample], points - centre[limb, sample])
        moved += share[:, None] * (goal.centre[limb, sample] + girth[limb, sample, None] * arm)
    hold = vertex_areas(points, body.faces) * (10 * (along / 3).clip(0, 1) ** 2 + 1e-6)
    solver = ScreenedSolver(laplacian(cotangent_weights(points, body.faces)))
    return points + solver.solve(hold[:, None] * (moved - points), hold, TORSO_STIFFNESS)
