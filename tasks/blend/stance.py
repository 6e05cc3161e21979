"""Tell a pose from a build. A T-pose or a stride is a pose, and must not pass into borrowed motion."""

from dataclasses import replace

from tasks.blend.body import Body
from tasks.blend.references import ASTRAY
from tasks.blend.track import chained, relative
from tasks.geometry import quaternions as quat
from tasks.geometry.mesh import lengths, unit
from tasks.geometry.rotations import swing
from tasks.model.roles import Role

FOOT = 0.8  # of a leg's length: bones that begin beyond it keep their own slope


def in_one_pose(source: Body, target: Body) -> Body:
    """The target, with its motion measured from a stance in which its limbs point as the source's do.

    That holds for the arms and legs of two people. Against an animal, only a person's arm that is far off its
    partner is swung, as a whole. Whole frames of the target stay as they are.
    """
    if source.upright is None or target.upright is None or not (source.upright or target.upright):
        return target
    parents, tracks = source.skeleton.parents, (source.track, target.track)
    one, other = (chained(track.stance, parents) for track in tracks)
    stance = other.copy()
    for chain, role in zip(source.chains(), source.skeleton.roles, strict=True):
        bones, (wanted, own) = chain[:-1], (track.rest_offsets[chain[1:]] for track in tracks)
        if len(bones) and source.upright and target.upright and role in (Role.fore, Role.hind):
            aims = quat.from_matrix(swing(unit(own), unit(wanted)))
            begins = lengths(own).cumsum() - lengths(own)
            aims[(role is Role.hind) & (begins > FOOT * lengths(own).sum())] = 0, 0, 0, 1
            stance[bones] = quat.compose(one[bones], aims)
        elif len(bones) and role is Role.fore:
            chords = [
                unit(quat.rotate(side[bones], links).sum(axis=0))
                for side, links in ((other, own), (one, wanted))
            ]
            if chords[0] @ chords[1] < ASTRAY:
                stance[bones] = quat.compose(quat.from_matrix(swing(*chords)), other[bones])
        stance[chain[-1]] = quat.compose(stance[parents[chain[-1]]], target.track.stance[chain[-1]])
    moved = quat.compose(chained(target.track.changes, parents), quat.compose(other, quat.inverse(stance)))
    changes = (quat.continuous if target.track.playback.flowing else quat.shortest)(relative(moved, parents))
    return replace(
        target, track=replace(target.track, stance=quat.shortest(relative(stance, parents)), changes=changes)
    )
