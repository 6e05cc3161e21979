"""Rigged characters with their truth: the artists' skin weights, under model-written rules for bone names."""

import csv
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tasks.load.gltf.document import Document
from tasks.load.sequence import read_sequence
from tasks.model.arrays import Ints
from tasks.model.character import Character, Skin

LIMBS = "head", "tail", "left-fore", "right-fore", "left-hind", "right-hind"  # in the order of `Slot`
FORMS = "published", "renamed", "baked"
_FINGERS = "hand|palm|fist|wrist|finger|thumb|index|middle|ring|pinky"
_LYING = re.compile("death|roll|sleep|lay|lie|sit|pose|spin", re.IGNORECASE)


@dataclass(frozen=True)
class Clip:
    path: Path
    name: str | None

    def __str__(self) -> str:
        return f"{self.path.stem}:{self.name or ''}"

    def read(self, form: str = "published") -> tuple[Character, Ints]:
        """The character in one of the `FORMS`, and the part of each vertex, as in `left-fore:lower`."""
        character = read_sequence(self.path, self.name)
        skin = character.skin
        assert skin is not None, f"{self.path} has no rig"
        parts = vertex_parts(character)
        if form == "renamed":
            names = tuple(f"Bone.{number:03}" for number in range(len(skin.names)))
            return replace(character, skin=replace(skin, names=names)), parts
        if form == "baked":
            return Character(character.vertices, character.faces, character.fps, up_axis="y"), parts
        return character, parts


def vertex_parts(character: Character) -> Ints:
    skin = character.skin
    assert skin is not None
    return bone_parts(skin)[np.asarray(skin.weights.argmax(axis=1)).ravel()]


def bone_parts(skin: Skin) -> Ints:
    def part(bone: int) -> str:
        return "torso" if bone < 0 else _bone_part(skin.names[bone].lower(), part(skin.parents[bone]))

    return np.array([part(bone) for bone in range(len(skin.names))])


def _bone_part(name: str, above: str) -> str:
    name = name.rpartition(":")[2]
    if above == "head" or above.endswith(":end"):
        return above
    for part, pattern in (("head", r"head|^ear|hair"), ("neck", "neck"), ("tail", "tail")):
        if re.search(pattern, name):
            return part
    side = next((side for side in ("left", "right") if re.search(rf"{side}|[._]{side[0]}\b", name)), None)
    if not side or not re.search(rf"arm|leg|foot|toe|thigh|calf|shin|^ffb?\.|{_FINGERS}", name):
        return "torso"
    limb, _, section = above.partition(":")
    if section != "lower":  # below the knee the parent decides, as sides are misnamed
        limb = side + ("-fore" if re.search(rf"front|arm|^ff\.|{_FINGERS}", name) else "-hind")
    if re.search(rf"foot|toe|^ik|^ff|{_FINGERS}", name):
        return f"{limb}:end"
    is_lower = section == "lower" or re.search("low|forearm|calf|shin|leg02|^(left|right)leg$", name)
    return f"{limb}:{'lower' if is_lower else 'upper'}"


def limbs_of(parts: Ints) -> Ints:
    return np.char.partition(np.where(parts == "neck", "head", parts), ":")[:, 0]


def outer_part(parts: Ints, limb: str) -> Ints:
    return np.isin(parts, [limb, f"{limb}:lower", f"{limb}:end"])


def listed_pairs(table: Path) -> list[tuple[Clip, Clip]]:
    """From a CSV of source, source_clip, target and target_clip, with paths from the folder above its own."""
    with table.open(encoding="utf-8", newline="") as file:
        return [
            (Clip(table.parents[1] / row[0], row[1] or None), Clip(table.parents[1] / row[2], row[3] or None))
            for row in list(csv.reader(file))[1:]
        ]


def clips_of(table: Path) -> dict[Path, list[Clip]]:
    """For each character of the table, the clips in which it stays on its feet."""
    found = {}
    for path in sorted({clip.path for pair in listed_pairs(table) for clip in pair}):
        names = [clip["name"].rpartition("|")[2] for clip in Document(path).all("animations")]
        found[path] = [Clip(path, name) for name in names if not _LYING.search(name)] or [Clip(path, None)]
    return found


def drawn_pairs(table: Path, count: int, seed: int) -> list[tuple[Clip, Clip]]:
    """Other pairs of the table's characters, in any direction and with any clips."""
    random, clips = np.random.default_rng(seed), list(clips_of(table).values())
    drawn = (random.choice(len(clips), 2, replace=False) for _ in range(count))
    return [
        (clips[a][random.integers(len(clips[a]))], clips[b][random.integers(len(clips[b]))]) for a, b in drawn
    ]
