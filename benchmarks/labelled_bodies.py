"""Bodies whose limbs are known, for fitting the weights of the cues."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.characters import LIMBS, clips_of, limbs_of, outer_part
from tasks.geometry.geodesic import distance_from, edge_graph
from tasks.geometry.rotations import rotation_about
from tasks.model.arrays import Ints, Mask
from tasks.model.character import Character
from tests.creatures import bodies
from tests.creatures.creature import Creature

CLIPS_EACH = 6
OUTER, WHOLE = 0.1, 0.3  # how far a generated body's limb is labelled from its tip, in sqrt(area)
_TIPS = {"foreleg": "fore", "arm": "fore", "wing": "fore", "hindleg": "hind", "leg": "hind"}


class Labelled(NamedTuple):
    group: str  # bodies of one group are left out together
    name: str
    character: Character
    limb: Ints  # [n] each vertex's place in `LIMBS`, or -1
    outer: Mask  # [n] beyond the elbow, the knee or the neck


def labelled_bodies(table: Path) -> Iterator[Labelled]:
    """Each is turned to a heading of its own, so that no cue can learn which way artists' models face."""
    random = np.random.default_rng(0)
    for body in (*_characters(table), *_generated()):
        turn, character = rotation_about(np.eye(3)[1], random.uniform(0, 2 * np.pi)).T, body.character
        skin = character.skin
        skin = skin and replace(skin, joints=skin.joints @ turn, bind_pose=skin.bind_pose @ turn)
        vertices = (character.vertices @ turn).astype(np.float32)
        yield body._replace(character=replace(character, vertices=vertices, skin=skin))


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
            for form, character in (characters | ({"rigged": rigged} if number < 2 else {})).items():
                yield Labelled(path.stem, f"{clip} {form}", character, limb, outer)


def _generated() -> Iterator[Labelled]:
    builds: dict[str, list[dict[str, float]]] = {
        "quadruped": [
            {"tusks": True},
            {"antlers": True, "tail": 0, "legs": 1.3},
            {"neck": 1.5},
        ],
        "person": [{}, {"legs": 0.7, "girth": 1.4}],
        "bird": [{}, {"wings": 1.4, "neck": 0.7, "legs": 0.7}],
        "tube": [{}],
    }
    for kind, options in builds.items():
        for own in options:
            for frames in (1, 8):
                yield _from_tips(kind, f"{kind} {own} {frames}", getattr(bodies, kind)(frames=frames, **own))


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
