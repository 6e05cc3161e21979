"""Bodies whose limbs are known, for fitting the weights of the cues."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from benchmarks.characters import LIMBS, clips_of, limbs_of, outer_part
from tasks.geometry.geodesic import distance_from, edge_graph
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.character import Character
from tests.creatures import bodies, solids
from tests.creatures.creature import Creature

CLIPS_EACH = 6
VARIETY = 0.5  # of the logarithm of a limb's size
OUTER, WHOLE = 0.1, 0.3  # how far a generated body's limb is labelled from its tip, in sqrt(area)
_TIPS = {"foreleg": "fore", "arm": "fore", "wing": "fore", "hindleg": "hind", "leg": "hind"}


class Labelled(NamedTuple):
    group: str  # bodies of one group are left out together
    name: str
    character: Character
    limb: Ints  # [n] each vertex's place in `LIMBS`, or -1
    outer: Mask  # [n] beyond the elbow, the knee or the neck


def labelled_bodies(table: Path) -> Iterator[Labelled]:
    whole = [*_characters(table), *_generated()]
    poses = [body for body in whole if body.name.endswith("bind pose")]
    standing = [body for body in poses if _is_on_all_fours(body.character.vertices[0], body.limb)]
    yield from (*whole, *_limbless(), *map(_front_half, standing))


def _is_on_all_fours(pose: Floats, limb: Ints) -> bool:
    heights = pose[:, 1] - pose[:, 1].min()
    return bool(heights[limb == 2].min() < heights.max() / 10)


def _characters(table: Path) -> Iterator[Labelled]:
    """With nameless bones; baked in their clips; and as stills, in the bind pose and in mid-stride."""
    random = np.random.default_rng(0)
    for path, clips in clips_of(table).items():
        for number, place in enumerate(random.permutation(len(clips))[:CLIPS_EACH]):
            clip = clips[place]
            rigged, parts = clip.read("renamed")
            assert rigged.skin is not None
            forms = {"baked": rigged.vertices}
            if number == 0 and len(rigged.vertices) > 1:
                forms |= {"bind pose": rigged.skin.bind_pose[None], "still": rigged.vertices[:1]}
            characters = {form: Character(frames, rigged.faces) for form, frames in forms.items()}
            limb = (limbs_of(parts)[:, None] == np.array(LIMBS)) @ np.arange(1, len(LIMBS) + 1) - 1
            outer = np.any([outer_part(parts, name) for name in LIMBS], axis=0)
            if number < 3 or len(clips) == 1:
                for draw in range(1 if len(clips) > 1 else 3):
                    varied = _reproportioned(rigged, limb, random)
                    characters[f"varied {draw}"] = Character(varied.vertices, varied.faces)
                characters["varied rig"] = varied
            for form, character in (
                characters | ({"rigged": rigged, "named": clip.read()[0]} if number < 2 else {})
            ).items():
                yield Labelled(path.stem, f"{clip} {form}", character, limb, outer)


def _reproportioned(character: Character, limb: Ints, random: np.random.Generator) -> Character:
    """Another creature of the same plan: head, tail, arms and legs are scaled about where they begin."""
    skin = character.skin
    assert skin is not None
    head, tail, arms, legs = np.exp(random.uniform(-VARIETY, VARIETY, 4))
    arms = legs if _is_on_all_fours(skin.bind_pose, limb) else arms
    poses = np.r_[skin.bind_pose[None], character.vertices]
    joints, bone_limb = skin.joints.copy(), limb[np.asarray(skin.weights.argmax(axis=0)).ravel()]
    for number, factor in enumerate((head, tail, arms, arms, legs, legs)):
        if (own := np.flatnonzero(limb == number)).size:
            base = own[np.argsort(KDTree(skin.bind_pose[limb < 0]).query(skin.bind_pose[own])[0])[:20]]
            pivot = poses[:, base].mean(axis=1, keepdims=True)
            poses = poses + (factor - 1) * (skin.weights @ (bone_limb == number))[:, None] * (poses - pivot)
            joints[bone_limb == number] += (factor - 1) * (joints[bone_limb == number] - pivot[0])
    return replace(character, vertices=poses[1:], skin=replace(skin, joints=joints, bind_pose=poses[0]))


def _generated() -> Iterator[Labelled]:
    builds: dict[str, list[dict[str, float]]] = {
        "quadruped": [
            {"tusks": True},
            {"antlers": True, "tail": 0, "legs": 1.3},
            {"neck": 1.5},
        ],
        "person": [{}, {"legs": 0.7, "girth": 1.4}],
        "bird": [{}, {"wings": 1.4, "neck": 0.7, "legs": 0.7}],
        "tube": [{}, {"length": 1.0}],
        "fish": [{}, {"depth": 1.4, "fins": 1.4}, {"depth": 0.7, "fins": 0.7}],
    }
    for kind, options in builds.items():
        for own in options:
            for frames in (1, 8):
                yield _from_tips(kind, f"{kind} {own} {frames}", getattr(bodies, kind)(frames=frames, **own))


def _limbless() -> Iterator[Labelled]:
    person = bodies.person().sequence
    bust = _cropped(Character.of(person), person.vertices[0, :, 1] > 0.76 * person.vertices[0, :, 1].max())
    shapes = [solids.box(), solids.box(0.4), solids.box(2), solids.cone(), bust]
    for number, shape in enumerate([*shapes, *(bodies.blob(lumps=lumps).sequence for lumps in (3, 6))]):
        limb = np.full(shape.vertices.shape[1], -1)
        yield Labelled(f"solid {number % 2}", f"solid {number}", Character.of(shape), limb, limb > 0)


def _cropped(character: Character, kept: Mask) -> Character:
    return Character(character.vertices, character.faces[kept[character.faces].all(axis=1)])


def _front_half(body: Labelled) -> Labelled:
    """Of a quadruped that faces +Z."""
    along = body.character.vertices[0, :, 2]
    kept = along > np.mean([along[body.outer & (body.limb == limb)].mean() for limb in (2, 4)])
    half = _cropped(body.character, kept)
    return Labelled(body.group, f"{body.name} halved", half, np.where(kept, body.limb, -1), body.outer & kept)


def _from_tips(group: str, name: str, creature: Creature) -> Labelled:
    character = Character.of(creature.sequence)
    graph, limb = edge_graph(character.vertices[0], character.faces), np.full(character.vertices.shape[1], -1)
    size, outer = np.ptp(character.vertices[0], axis=0).max(), np.zeros(len(limb), bool)
    for tip, vertex in creature.tips.items():
        side, _, part = tip.rpartition("_")
        if (called := f"{side}-{_TIPS.get(part)}" if side else part) in LIMBS:
            distance = distance_from(graph, np.array([vertex])) / size
            limb[distance < WHOLE], outer = LIMBS.index(called), outer | (distance < OUTER)
    return Labelled(group, name, character, limb, outer)
