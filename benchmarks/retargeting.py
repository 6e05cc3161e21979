"""The figures of docs/retargeting.md, from the written files and the bones' names.

python -m benchmarks.retargeting PAIRS.csv [--drawn 24] [--seed 0]   pairs of the table's people
"""

import argparse
import tempfile
import time
from pathlib import Path

from tasks.runtime.environment import prepare

prepare()

# ruff: noqa: E402
import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.characters import LIMBS, Clip, bone_parts, drawn_pairs, limbs_of
from tasks.export.own_rig import write_own_rig
from tasks.geometry.mesh import unit
from tasks.load.gltf.animation import Animation, choose_clip
from tasks.load.gltf.document import Document
from tasks.load.gltf.nodes import Nodes
from tasks.load.gltf.packed import read_packed
from tasks.load.parts import without_scenery
from tasks.model.arrays import Floats
from tests.blend.staging import TRANSFER, Pair

TOUCHING, SOLE = 0.015, 0.005  # of the height


def limb_directions(clip: Clip) -> Floats:
    """[T * 8, 3] of the upper and lower arms and legs."""
    document, skin = Document(clip.path), clip.read()[0].skin
    assert skin
    animation = Animation(document, choose_clip(document, clip.name), [])
    nodes, parts, lines = Nodes(document, animation), bone_parts(skin), []

    def nearest_the_body(bone: int) -> tuple[bool, int]:
        """A foot in the leg comes before a handle outside it."""
        return not parts[skin.parents[bone]].endswith(":lower") and parts[bone].endswith(":end"), len(
            nodes.lineage(int(skin.nodes[bone]))
        )

    for limb in LIMBS[2:]:
        firsts = [
            min(np.flatnonzero(parts == f"{limb}:{section}").tolist(), key=nearest_the_body)
            for section in ("upper", "lower", "end")
        ]
        lines.append(
            [
                np.broadcast_to(nodes.world(skin.nodes[bone])[:, :3, 3], (len(animation.times), 3))
                for bone in firsts
            ]
        )
    return unit(np.diff(lines, axis=1)).reshape(-1, 3)


def bone_angle(source: Clip, result: Clip) -> float:
    """The mean, in degrees, after one common turn."""
    wanted, got = limb_directions(source), limb_directions(result)
    got = Rotation.align_vectors(wanted, got)[0].apply(got)
    return float(np.degrees(np.arccos((wanted * got).sum(axis=1).clip(-1, 1))).mean())


def footwork(clip: Clip) -> tuple[float, float]:
    """The legs' sliding and their depth under the clip's own ground, in % of its height. Y is up."""
    character, parts = clip.read()
    legs = [character.vertices[:, limbs_of(parts) == limb].astype(float) for limb in LIMBS[4:]]
    lows = np.array([leg[..., 1].min(axis=1) for leg in legs])
    ground = np.percentile(lows.min(axis=0), 20)
    height = np.median(character.vertices[:, np.isin(parts, ("head", "torso")), 1].max(axis=1)) - ground
    steps = []
    for leg in legs:
        level = (leg[1:, :, 1] + leg[:-1, :, 1]) / 2
        weights = np.exp((level.min(axis=1, keepdims=True) - level) / (SOLE * height))
        steps.append(
            np.einsum("tn,tnk->tk", weights / weights.sum(axis=1)[:, None], np.diff(leg[..., ::2], axis=0))
        )
    down = lows - ground < TOUCHING * height
    held, worst = down[:, 1:] & down[:, :-1], 0.0
    slips = np.array(steps) - (np.median(np.array(steps)[held], axis=0) if held.any() else 0)
    for own, planted in zip(slips, held, strict=True):
        drift = np.zeros(2)
        for slip, stays in zip(own, planted, strict=True):
            drift = (drift + slip) * stays
            worst = max(worst, float(np.linalg.norm(drift)))
    return 100 * worst / height, 100 * (ground - lows.min()) / height


def is_a_person(clip: Clip) -> bool:
    character, parts = clip.read()
    assert character.skin
    pose = character.skin.bind_pose
    hands, (_, height, length) = pose[limbs_of(parts) == LIMBS[2], 1], np.ptp(pose[parts != "head"], axis=0)
    has_tail = (parts == "tail").any()
    return bool(
        len(hands) and hands.min() - pose[:, 1].min() > height / 6 and not (has_tail and length > height)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("--drawn", type=int, default=24)
    parser.add_argument("--seed", type=int, default=0)
    options, rows = parser.parse_args(), list[list[float]]()
    for source, target in drawn_pairs(options.table, 20 * options.drawn, options.seed):
        if len(rows) == options.drawn or not (source.name and is_a_person(source) and is_a_person(target)):
            continue
        inputs = [without_scenery(clip.read()[0]) for clip in (source, target)]
        pair = Pair.of(*inputs, source=str(source.path), source_clip=source.name)
        started = time.process_time()
        retargets, skin = pair.animate(**TRANSFER).retargets, inputs[1].skin
        assert retargets and skin
        seconds = time.process_time() - started
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "skinned.glb"
            write_own_rig(path, read_packed(target.path), skin, [retargets.clips[0].clip])
            result = Clip(path, Document(path).all("animations")[0]["name"])
            (slid, sunk), (own_slid, own_sunk) = footwork(result), footwork(source)
            rows.append([bone_angle(source, result), slid - own_slid, sunk - own_sunk])
        print(
            f"{source!s:40}{target.path.stem:12}angle {rows[-1][0]:4.1f}  "
            f"sliding {slid:4.1f} ({own_slid:4.1f})  "
            f"penetration {sunk:3.1f} ({own_sunk:3.1f})  {seconds:.1f} s",
            flush=True,
        )
    for name, values, limit in zip(
        ("angle", "added sliding", "added penetration"), np.transpose(rows), (8, 1, 1), strict=True
    ):
        print(
            f"{name}: median {np.median(values):.1f}, worst {values.max():.1f}, "
            f"{(values <= limit).sum()} within {limit}"
        )


if __name__ == "__main__":
    main()
