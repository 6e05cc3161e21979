"""Survey one character: its proxy, its limbs, what each of them is, and which way is up."""

from dataclasses import replace

import numpy as np

from tasks.geometry.decimate import decimate
from tasks.geometry.frames import first_of_least, sampled_frames, strain
from tasks.geometry.full_size import full_size_frames
from tasks.geometry.geodesic import distance_from, saddle_levels
from tasks.geometry.laplacian import cotangent_weights
from tasks.geometry.level import axis_named
from tasks.geometry.limb_rings import describe_limbs
from tasks.geometry.rotations import swing
from tasks.model.anatomy import Anatomy, BodyPlan
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.character import Character
from tasks.model.errors import require
from tasks.model.proxy import Proxy
from tasks.model.rig_settings import RigSettings
from tasks.model.roles import Slot
from tasks.rig.features.find import facing_forward, with_features
from tasks.rig.features.holes import at_crop, find_rims
from tasks.rig.limbs.body_plan import Reading, body_plan, hands_of, likeliest_readings, torso_core
from tasks.rig.limbs.extremities import centre_tips, find_tips, is_elongated
from tasks.rig.limbs.survey import Survey, survey_branches
from tasks.rig.limbs.traits import Posed
from tasks.rig.mirror import find_mirror
from tasks.rig.proxy.build import build_proxy
from tasks.rig.relief import surface_traits
from tasks.rig.skin.bone_tree import BoneTree

COARSE_VERTICES = 450
MOST_LIMBS = 12
SLIGHTEST_PEAK = 0.008  # in sqrt(area)


def posed_proxy(
    character: Character, vertex_count: int, rest: int | None = None
) -> tuple[Proxy, BoneTree | None, Posed, Ints, Floats]:
    """With its bones, the frames that sample the clip, and their `strain`. Those include the `rest` frame."""
    count, shown = len(character.vertices), full_size_frames(character)
    require(
        rest is None or 0 <= rest < count,
        f"Rest frame {rest} is not in its clip, whose frames are 0 to {count - 1}.",
    )
    require(
        rest is None or rest in shown, f"In rest frame {rest} the character is scaled down. Choose another."
    )
    frames = np.union1d(shown[sampled_frames(len(shown))], shown[:0] if rest is None else [rest])
    strains = strain(character, frames)
    proxy, bones = build_proxy(character, int(frames[first_of_least(strains)]), vertex_count)
    poses = np.stack([proxy.points(character.vertices[frame]) for frame in frames])
    return proxy, bones, Posed.of(proxy, poses, frames), frames, strains


def survey(
    character: Character,
    settings: RigSettings,
    rest: int | None = None,
    up: Floats | None = None,
    forward: Floats | None = None,
) -> Anatomy:
    """The axes are the user's hints. They overrule the file's."""
    proxy, bones, body, frames, strains = posed_proxy(character, settings.proxy_vertices, rest)
    points, faces, graph, areas, core, poses, *_ = body
    stated = axis_named(character.up_axis)
    if up is None and stated is not None and (forward is None or not forward @ stated):
        up = stated
    surveyed, readings, notes = _read(body, bones, proxy, up, forward)

    weights = cotangent_weights(points, faces)
    relief, thinness = surface_traits(points, faces, weights, areas)
    tips = find_tips(graph, core, thinness, settings.limb_prominence)[:MOST_LIMBS]
    tips = centre_tips(points, graph, weights, areas, core, tips) if len(tips) > 1 else tips
    plans = [body_plan(body, surveyed, reading, tips) for reading in readings]
    rims = find_rims(proxy, character.faces)
    cropped = at_crop(proxy, points, rims)
    plans = plans if bones else [_without_corners(plan, cropped) for plan in plans]
    if not plans[0].has_limbs and (cropped.any() or not is_elongated(points, faces, graph, areas, core)):
        plans = [replace(plans[0], tips=np.full(len(Slot), -1), others=tips[:0], cost=0.0)]
    height, typical = distance_from(graph, core), first_of_least(strains)
    core = torso_core(body, surveyed, plans[0]) if surveyed.bones else core
    ends = np.concatenate([np.r_[plan.tips, plan.face, plan.others] for plan in plans])
    ends = np.r_[tips[np.isin(tips, ends)], np.setdiff1d(ends[ends >= 0], tips)]

    symmetric = [points] if bones else [poses[pose] for pose in sorted({0, typical})]
    coarse = decimate(points, faces, COARSE_VERTICES)
    anatomy = Anatomy(
        proxy=proxy,
        points=points,
        frames=frames,
        poses=poses,
        strain=strains,
        typical=typical,
        bound=bones is not None,
        plans=tuple(plans),
        limbs=describe_limbs(
            points, graph, weights, areas, core, ends if len(ends) else np.array([height.argmax()])
        ),
        hands=hands_of(body, surveyed, plans[0], proxy, character.faces),
        peaks=np.flatnonzero(height - saddle_levels(graph, height) > SLIGHTEST_PEAK),
        relief=relief,
        thinness=thinness,
        mirror=next(filter(None, (find_mirror(pose, faces) for pose in symmetric)), None),
        core=core,
        coarse_faces=coarse.faces,
        coarse_vertices=coarse.kept,
        up=surveyed.ups[readings[0].up],
        forward=_usual_forward(surveyed.ups[readings[0].up]) if forward is None else forward,
        notes=notes,
    )
    if anatomy.is_compact:
        return facing_forward(character, anatomy, rims, cropped, stated=forward is not None)
    return with_features(character, anatomy, rims, cropped)


def _without_corners(plan: BodyPlan, cropped: Mask) -> BodyPlan:
    """The corners of a border stick out, but are no limbs. Nor is the twin of one."""
    false = (plan.tips >= 0) & cropped[plan.tips]
    false[2:] = np.repeat(false[2:].reshape(2, 2).any(axis=1), 2)
    return replace(plan, tips=np.where(false, -1, plan.tips), others=plan.others[~cropped[plan.others]])


def _usual_forward(up: Floats) -> Floats:
    """+Z where Y is up, and -Y where Z is."""
    return swing(np.eye(3)[1], up) @ np.eye(3)[2]


def _read(
    body: Posed, bones: BoneTree | None, proxy: Proxy, up: Floats | None, forward: Floats | None
) -> tuple[Survey, list[Reading], tuple[str, ...]]:
    surveyed = survey_branches(body, bones, True, proxy.carrier, up, forward)
    readings = likeliest_readings(surveyed)
    if bones is None or (readings[0].branches[2:] >= 0).any():
        return surveyed, readings, ()
    surveyed = survey_branches(body, bones, False, proxy.carrier, up, forward)
    return (
        surveyed,
        likeliest_readings(surveyed),
        ("has a rig without arms or legs, so its limbs were found by their shape.",),
    )
