"""Write rig.yaml, with the comments that explain how to edit it."""

import zlib

import numpy as np

from tasks.correspond.rig_file.draft import SIDES, share_at
from tasks.correspond.rig_file.read import VERSION, mesh_stamp
from tasks.model.anatomy import Anatomy
from tasks.model.character import Character
from tasks.model.correspondence import LimbCorrespondence, PairingConfidence

HEAD = "# The rig of two characters, as rig.png shows it. Edit it, and pass it as dataset.rig=FILE."
CLIPS = """\
# mesh and frames tell which clip the file is for. rest is the frame in which both stand alike.
# skin: true says that the lengths were measured in the bind pose of the input's own rig."""
LIMBS = """\
# Each limb joins a part of the source to a part of the target. To change partners, swap two `target` lines.
#   tip     the vertex at the limb's end, counted from 0
#   length  from there to the torso, in units of sqrt(surface area); measured if left out
#   joints  [source, target], rising from 0 at the torso to 1 at the tip; spaced evenly if left out"""
SPINES = """\
# Joints across the torso, rising from 0 on the root's side to 1 where the listed limbs branch."""


def rig_text(
    correspondence: LimbCorrespondence,
    pairing: PairingConfidence,
    sequences: tuple[Character, ...],
    anatomies: tuple[Anatomy, ...],
) -> str:
    lines = [HEAD, f"version: {VERSION}", "", CLIPS]
    for name, sequence, anatomy, rest in zip(SIDES, sequences, anatomies, correspondence.rest, strict=True):
        stamp = ", ".join(f"{key}: {value}" for key, value in mesh_stamp(sequence).items())
        up = "+-"[int(anatomy.up.sum() < 0)] + "xyz"[np.abs(anatomy.up).argmax()]
        lines += [f"{name}:", f"  mesh: {{{stamp}}}", f"  frames: {len(sequence.vertices)}"]
        lines += [f"  rest: {rest}", f"  up: {up}", *["  skin: true"] * anatomy.bound]
    lines += ["", LIMBS, "limbs:"]
    for limb in correspondence.limbs:
        lines.append(f"  {limb.name}:")
        for name, tip, length in zip(SIDES, limb.tips, limb.base, strict=True):
            lines.append(f"    {name}: {{tip: {tip}, length: {length}}}")
        lines.append(f"    joints: {[list(map(share_at, joint, limb.base)) for joint in limb.joints]}")
    for name, unpaired in zip(SIDES, pairing.unpaired, strict=True):
        for spare in unpaired:
            place = ", ".join(f"{value:.4g}" for value in spare.place)
            lines.append(
                f"  # Unpaired {spare.name}, at ({place}) in the rest frame:  {name}: {{tip: {spare.vertex}}}"
            )
    lines += ["", SPINES, "spines:"]
    for spine in correspondence.spines:
        lines += [
            f"  - limbs: [{', '.join(correspondence.limbs[limb].name for limb in spine.limbs)}]",
            f"    joints: {list(spine.joints)}",
        ]
    return _sealed("\n".join([*lines, "", ""]))


def is_unedited(text: str) -> bool:
    """Whether this is exactly as `rig_text` wrote it, so that replacing it loses nobody's work."""
    return text == _sealed(text.rpartition("#")[0])


def _sealed(text: str) -> str:
    seal = zlib.crc32(text.encode(errors="replace"))
    return f"{text}# Seal {seal:08x}: once edited, this file is never overwritten.\n"
