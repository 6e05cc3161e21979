"""skinned.glb, wired: the result as bones and curves."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from flows.animate import Animated
from flows.correspond import SIDES, Rigged
from flows.retarget import has_nodes, source_clips
from tasks.export.outputs import SkinnedWriter
from tasks.export.own_rig import write_own_rig
from tasks.export.settings import Colors
from tasks.export.skinned import CHANGE, count_keys, write_skinned
from tasks.load.settings import DatasetSettings
from tasks.load.task import load_target_file
from tasks.model.report import Advice
from tasks.model.skinned import MOST_GAP, FittedSkin
from tasks.rig.task import sort_bones
from tasks.runtime.shared import shared
from tasks.runtime.submit import gather, named, result_of, submit_here
from tasks.skinning.task import fit_clip, fit_skin, measure_skin


@dataclass(frozen=True)
class Skinned:
    write: SkinnedWriter
    figures: dict[str, float] = field(default_factory=dict)
    advice: tuple[Advice, ...] = ()


def skin_result(dataset: DatasetSettings, colors: Colors, rigged: Rigged, animated: Animated) -> Skinned:
    own_skin = rigged.sequences[1].skin
    if animated.retargets and own_skin and has_nodes(rigged, 1):
        file = result_of(submit_here(load_target_file, dataset))
        clips = [own.clip for own in animated.retargets.clips]
        return Skinned(partial(write_own_rig, file=file, skin=own_skin, clips=clips))

    (morph, surface), motion, pair = animated.delivered, animated.motion, rigged.sequences
    armatures = gather(
        named(sort_bones, f"common-bones-{side}").submit(shared(character), anatomy, rig, False)
        for side, character, anatomy, rig in zip(SIDES, pair, rigged.anatomies, rigged.rigs, strict=True)
    )
    keys = result_of(
        count_keys.submit(morph.sequence.vertices[[0, -1]], shared(surface), shared(pair), colors)
    )
    examples, faces = (
        shared(result_of(animated.examples(morph, keys))),
        shared(tuple(own.faces for own in pair)),
    )
    skeleton, result = rigged.rigs[0].embedding.skeleton, (shared(morph), shared(surface))
    skin, curves = result_of(
        fit_skin.submit(examples, *result, faces, shared(armatures), skeleton, motion.up, motion.ground)
    )
    measured = measure_skin.submit(shared(skin), curves, *result)
    further = gather(
        named(fit_clip, f"clip-{name}").submit(
            name, shared(played), side, placement, pair[side].faces, shared(skin), result[1]
        )
        for name, played, side, placement in _further_clips(dataset, rigged, animated, skin)
    )
    write = partial(
        write_skinned, skin=skin, clips=[curves, *further], surface=surface, inputs=pair, colors=colors
    )
    gap = round(result_of(measured), 4)
    return Skinned(write, {"skinned_gap_p99": gap}, _advice(skin, gap))


def _further_clips(
    dataset: DatasetSettings, rigged: Rigged, animated: Animated, skin: FittedSkin
) -> list[tuple[str, Any, int, Any]]:
    """Each one's name, its motion, the input that it moves, and that input's placement."""
    source, clips = rigged.sequences[0], list[tuple[str, Any, int, Any]]()
    if len(skin.levels) > 1:
        for side, placement in enumerate((np.eye(4), animated.motion.target_placement)):
            if len(rigged.sequences[side].vertices) > 1:
                clips.append((SIDES[side], rigged.sequences[side], side, placement))
    if not dataset.source_clips:
        return clips
    if skin.levels[0] == 0:
        played = source_clips(rigged, dataset)[1:]
        assert source.skin
        return clips + [
            (one.name, (source.skin.bind_pose, source.skin.weights, one), 0, np.eye(4)) for one in played
        ]
    retargets = animated.retargets or animated.retarget()
    bones = retargets.casting.armatures[1]
    for one in retargets.clips[1:]:
        # The armature is placed already, and the clip is in the target's own coordinates.
        placement = retargets.casting.placement
        moves = placement @ one.clip.moves[:, bones.filed] @ np.linalg.inv(placement)
        clips.append(
            (one.clip.name, (bones.points, bones.weights, replace(one.clip, moves=moves)), 1, np.eye(4))
        )
    return clips


def _advice(skin: FittedSkin, gap: float) -> tuple[Advice, ...]:
    text = (
        f"skinned.glb has the common skeleton and {len(skin.names) - skin.named} helper bones. In every "
        f"frame, 99% of it is within {gap:.2f}% of the diagonal of the baked result"
    )
    told = Advice(f"{text}.")
    if gap > MOST_GAP:
        told = Advice(f"{text}, which misses the limit of {MOST_GAP}%.", "The formats glb and usd are exact.")
    change = Advice(f"In skinned.glb, the time of the clip '{CHANGE}' is the shape weight.")
    return (told, change) if len(skin.levels) > 1 else (told,)
