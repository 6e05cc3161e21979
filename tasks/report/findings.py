"""Gathers a run's figures, and says which of them call for a look."""

from collections.abc import Iterator, Mapping

import numpy as np

from tasks.model.character import Character
from tasks.model.correspondence import PairingConfidence
from tasks.model.morph import Morph
from tasks.model.motion import Motion
from tasks.model.proxy import Binding, Proxy
from tasks.model.report import Advice, CageFacts, Findings, Measured, PartFacts
from tasks.model.rig import Rig
from tasks.model.segmentation import SegmentResult
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.report.glossary import TERMS, amount, quality_rows
from tasks.report.morph_quality import morph_figures
from tasks.report.parts import part_facts
from tasks.report.remedies import SETTLE_PAIRING, remedies

# One layer that is this near to a dense target differs from it only in the slope of its finest facets.
CLOSE_FIT, FINE_GRAIN = 0.15, 2.0
SURE = 0.75  # a less confident pairing is worth checking


def gather_findings(
    sequences: tuple[Character, Character],
    proxies: tuple[Proxy, Proxy],
    rigs: tuple[Rig, Rig],
    pairing: PairingConfidence,
    segments: tuple[SegmentResult, ...],
    surface_map: SurfaceMap,
    map_quality: Measured,
    look_quality: dict[str, float],
    morph: Morph,
    motion: Motion,
    plant_feet: bool,
) -> Findings:
    cages = tuple(CageFacts(len(rig.rest.cage), rig.cage_errors, rig.outside) for rig in rigs)
    quality = {
        **look_quality,
        **map_quality.figures,
        "cage_error": max(cage.errors[-1] for cage in cages),
        **morph_figures(sequences, motion.warp.playbacks, surface_map, morph),
        **motion.figures(),
    }
    skeleton = rigs[0].embedding.skeleton
    sizes = dict(zip(("source", "target", "morph"), map(sizes_of, (*sequences, morph.sequence)), strict=True))
    parts = tuple(map(part_facts, sequences, proxies))
    notes = map(Advice, (*pairing.notes, *_attachments(parts), *surface_map.notes, *motion.notes))
    waived = tuple(key for key in _waived(quality, proxies, surface_map, motion) if key in quality)
    missing = [map_quality.missing] if map_quality.missing else []
    high = _high_figures(quality, waived, remedies(surface_map.layered, plant_feet, morph.timeline))
    return Findings(
        {name: round(float(value), 4) for name, value in quality.items()},
        waived,
        pairing,
        skeleton.limb_names,
        segments,
        cages,
        parts,
        sizes,
        (
            *missing,
            *_doubts(pairing),
            *high,
            *_grain(quality, waived),
            *_leaks(cages),
            *_exceptions(segments),
            *notes,
        ),
    )


def sizes_of(sequence: MeshSequence) -> dict[str, float]:
    frames, vertices, _ = sequence.vertices.shape
    return {"frames": frames, "vertices": vertices, "faces": len(sequence.faces), "fps": float(sequence.fps)}


def _doubts(pairing: PairingConfidence) -> Iterator[Advice]:
    if pairing.confidence < SURE:
        yield Advice(
            f"The limb pairing is only {pairing.confidence:.0%} sure. Runner-up: {pairing.runner_up}.",
            SETTLE_PAIRING,
        )
    for side, limbs in zip(("source", "target"), pairing.unpaired, strict=True):
        if limbs:
            listed = "; ".join(
                f"{limb.name}, at vertex {limb.vertex} ({', '.join(f'{value:.3g}' for value in limb.place)})"
                for limb in limbs
            )
            parts = "1 limb" if len(limbs) == 1 else f"{len(limbs)} limbs"
            yield Advice(
                f"The {side} has {parts} without a partner, which the morph grows or shrinks: {listed}.",
                "That suits a tusk or a tail that only one side has. Otherwise put a marker on both tips.",
            )


def _attachments(parts: tuple[tuple[PartFacts, ...], ...]) -> Iterator[str]:
    for side, own in zip(("source", "target"), parts, strict=True):
        whole = {part.name for part in own if part.binding is Binding.surface}
        if held := [part.name for part in own if part.binding is Binding.attachment]:
            listed = ", ".join(f"shells of {name}" if name in whole else name for name in held)
            yield f"The {side} carries props, which follow their bones and are no limbs: {listed}."


def _waived(
    quality: Mapping[str, float], proxies: tuple[Proxy, Proxy], surface_map: SurfaceMap, motion: Motion
) -> Iterator[str]:
    """The figures that here count what nobody sees, or what is not the morph's doing."""
    if surface_map.layered:  # half of the mesh is under the other half
        yield from ("source_gap_p99", "target_gap_p99", "target_gap_max", "collapsed")
    if surface_map.layered or any(proxy.wrapped for proxy in proxies):
        yield "flipped"
    if not surface_map.layered and quality.get("target_gap_p99", np.inf) < CLOSE_FIT:
        yield from ["target_end_pixels"] * (quality.get("target_end_pixels", 0) < FINE_GRAIN)
    if motion.added_sliding <= (TERMS["foot_sliding"].bound(quality) or 0) < quality["foot_sliding"]:
        yield "foot_sliding"


def _high_figures(
    quality: Mapping[str, float], waived: tuple[str, ...], remedy: Mapping[str, str]
) -> Iterator[Advice]:
    for row in quality_rows(quality, waived):
        term = TERMS[row["key"]]
        if row["verdict"] == "high":
            bound = amount(term.bound(quality) or 0)
            figure = f"{row['value']} {term.unit}".replace(" %", "%")
            yield Advice(f"{term.title} is high: {figure}, where the limit is {bound}.", remedy[row["key"]])


def _grain(quality: Mapping[str, float], waived: tuple[str, ...]) -> Iterator[Advice]:
    name = "target_end_pixels"
    if name in waived and quality[name] > (TERMS[name].limit or 0):
        yield Advice(
            f"One layer misses the target's finest facets, in {quality[name]:.1f}% of its pixels. "
            "parameterize.layers=2 has them all, with about three times the vertices."
        )


def _leaks(cages: tuple[CageFacts, ...]) -> Iterator[Advice]:
    for side, cage in zip(("source", "target"), cages, strict=True):
        if cage.outside:
            yield Advice(f"The {side}'s cage leaves out {cage.outside} vertices.")


def _exceptions(segments: tuple[SegmentResult, ...]) -> Iterator[Advice]:
    return (
        Advice(f"Segment {segment.name}: {segment.exception}") for segment in segments if segment.exception
    )
