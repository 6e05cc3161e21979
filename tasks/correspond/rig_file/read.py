"""Read rig.yaml, which users edit and keep. Every later release must still read version 1."""

import re
import zlib
from dataclasses import dataclass
from itertools import pairwise

from tasks.correspond.rig_file.draft import SHORTEST_LIMB, SIDES, LimbDraft
from tasks.correspond.rig_file.entries import Entry
from tasks.model.character import Character
from tasks.model.correspondence import Spine

VERSION = 1
MOST_BYTES, MOST_LIMBS, MOST_JOINTS = 100_000, 32, 64


@dataclass(frozen=True)
class RigFile:
    limbs: tuple[LimbDraft, ...]
    spines: tuple[Spine, ...]
    rest: tuple[int, int]
    up: tuple[str, str]
    skin: tuple[bool, bool]  # the lengths were measured in the bind pose


def mesh_stamp(character: Character) -> dict[str, int]:
    """What vertex numbers depend on. Moving or scaling the mesh, or leaving parts out, does not change it."""
    faces = character.faces if character.file_faces is None else character.file_faces
    checksum = zlib.crc32(faces.astype("<u4", order="C").data)
    return {"vertices": character.vertices.shape[1], "checksum": checksum}


def signed_axis(axis: str) -> str:
    return f"+{axis}"[-2:].lower()


def parse_rig(text: str, file: str, sequences: tuple[Character, Character]) -> RigFile:
    root = Entry.parse(text, file)
    versions = [value for key, value in root.pairs() if key.text() == "version"]
    root.require(versions, "it has no version, so it is not a rig file. Write one with flows.rig")
    version = versions[0].whole()
    versions[0].require(version == VERSION, f"this release reads {VERSION}, not {version}. Update meshmorph")
    top = root.fields(("version", *SIDES, "limbs"), ["spines"])
    rest, up, skin = zip(*(_clip(top[name], side, sequences) for side, name in enumerate(SIDES)), strict=True)
    limbs = _limbs(top["limbs"], sequences)
    spines = _spines(top["spines"], [limb.name for limb in limbs]) if "spines" in top else ()
    return RigFile(limbs, spines, rest, up, skin)


def _clip(entry: Entry, side: int, sequences: tuple[Character, ...]) -> tuple[int, str, bool]:
    fields, count = entry.fields(("mesh", "frames", "rest", "up"), ["skin"]), len(sequences[side].vertices)
    actual = mesh_stamp(sequences[side])
    stamp = {name: value.whole() for name, value in fields["mesh"].fields(actual).items()}
    if stamp != actual:
        fields["mesh"].require(
            stamp != mesh_stamp(sequences[1 - side]),
            "the file was made with source and target the other way round. Swap them, or run flows.rig again",
        )
        other = "other triangles" if stamp["vertices"] == actual["vertices"] else f"{actual['vertices']:,}"
        fields["mesh"].require(
            False,
            f"the file was made for another mesh, of {stamp['vertices']:,} vertices; this one has {other}. "
            "Run flows.rig on these inputs",
        )
    fields["frames"].require(
        fields["frames"].whole() == count,
        f"the file was made for another clip. To use it here, set frames to {count} and choose rest anew",
    )
    rest, up = fields["rest"].whole(), fields["up"].text()
    fields["rest"].require(0 <= rest < count, f"{rest} is not among the frames, 0 to {count - 1}")
    fields["up"].require(re.fullmatch("[+-]?[xyzXYZ]", up), f"{up!r} is not an axis such as +y or -z")
    skin = fields["skin"].text() if "skin" in fields else "false"
    entry.require(skin in ("true", "false"), f"skin is {skin!r}. Write true or false")
    return rest, signed_axis(up), skin == "true"


def _limbs(entry: Entry, sequences: tuple[Character, ...]) -> tuple[LimbDraft, ...]:
    pairs, limbs = entry.pairs(), list[LimbDraft]()
    entry.require(
        2 <= len(pairs) <= MOST_LIMBS, f"a rig needs from 2 to {MOST_LIMBS} limbs, not {len(pairs)}"
    )
    for key, value in pairs:
        name = key.text()
        key.require(
            re.fullmatch("[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name),
            f"{name!r} cannot name a limb. Use up to 40 letters from a to z, digits, - and _",
        )
        key.require(
            not re.fullmatch("root|spine[0-9]*", name), f"{name} names a part of the torso. Rename it"
        )
        fields = value.fields(SIDES, ["joints"])
        ends = (
            _end(fields[called], sequences[side], {limb.tips[side]: limb.name for limb in limbs})
            for side, called in enumerate(SIDES)
        )
        tips, lengths = zip(*ends, strict=True)
        limbs.append(
            LimbDraft(name, tips, lengths, _joints(fields["joints"]) if "joints" in fields else None)
        )
    return tuple(limbs)


def _end(entry: Entry, sequence: Character, taken: dict[int, str]) -> tuple[int, float | None]:
    fields, count = entry.fields(["tip"], ["length"]), sequence.vertices.shape[1]
    tip = fields["tip"].whole()
    fields["tip"].require(0 <= tip < count, f"vertex {tip} is out of range (0 to {count - 1})")
    fields["tip"].require(tip in sequence.faces, f"vertex {tip} is in no face. Choose one on the surface")
    fields["tip"].require(tip not in taken, f"vertex {tip} already ends {taken.get(tip)}. A tip has one limb")
    if "length" not in fields:
        return tip, None
    length = fields["length"].number()
    fields["length"].require(length >= SHORTEST_LIMB, f"it must be at least {SHORTEST_LIMB}")
    return tip, length


def _joints(entry: Entry) -> tuple[tuple[float, float], ...]:
    joints = []
    for joint in entry.items():
        shares = joint.items() if joint.is_list else [joint, joint]
        joint.require(len(shares) == 2, "a joint is one number, or two as [source, target]")
        joints.append(shares)
    one, other = (_rising(entry, [shares[side] for shares in joints]) for side in (0, 1))
    return tuple(zip(one, other, strict=True))


def _rising(entry: Entry, joints: list[Entry]) -> tuple[float, ...]:
    entry.require(1 <= len(joints) <= MOST_JOINTS, f"give from 1 to {MOST_JOINTS} joints, not {len(joints)}")
    for joint in joints:
        joint.require(0 < joint.number() < 1, f"{joint.text()} must lie between 0 and 1")
    for before, joint in pairwise(joints):
        joint.require(
            joint.number() > before.number(),
            f"{joint.text()} comes after {before.text()}, which is out of order. List joints from 0 toward 1",
        )
    return tuple(joint.number() for joint in joints)


def _spines(entry: Entry, names: list[str]) -> tuple[Spine, ...]:
    spines: list[Spine] = []
    for item in entry.items():
        fields = item.fields(("limbs", "joints"))
        for limb in fields["limbs"].items():
            limb.require(
                limb.text() in names, f"there is no limb {limb.text()!r}. Choose from {', '.join(names)}"
            )
        group = dict.fromkeys(names.index(limb.text()) for limb in fields["limbs"].items()).keys()
        fields["limbs"].require(
            2 <= len(group) < len(names),
            "a spine leads to at least two limbs, and not to all. Else delete it",
        )
        for other in (set(spine.limbs) for spine in spines):
            fields["limbs"].require(
                group < other or group > other or group.isdisjoint(other),
                f"an earlier spine leads to {', '.join(sorted(names[limb] for limb in other))}. "
                "Two spines share no limb, or one leads to only some of the other's",
            )
        spines.append(Spine(tuple(group), _rising(fields["joints"], fields["joints"].items())))
    return tuple(spines)
