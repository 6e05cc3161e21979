"""Gathers a run's figures, and says which of them call for a look."""

from collections.abc import Iterator, Mapping

from tasks.model.character import Character
from tasks.model.correspondence import PairingConfidence
from tasks.model.morph import Morph
from tasks.model.motion import Motion
from tasks.model.proxy import Binding, Proxy
from tasks.model.report import Advice, CageFacts, Findings, PartFacts
from tasks.model.rig import Rig
from tasks.model.segmentation import SegmentResult
from tasks.model.surface import SurfaceMap
from tasks.report.glossary import CHECK_PAIRING, TERMS, amount, quality_rows
from tasks.report.morph_quality import morph_figures
from tasks.report.parts import part_facts

SURE = 0.75  # a less confident pairing is worth checking


def gather_findings(
    sequences: tuple[Character, Character],
    proxies: tuple[Proxy, Proxy],
    rigs: tuple[Rig, Rig],
    pairing: PairingConfidence,
    segments: tuple[SegmentResult, ...],
    surface_map: SurfaceMap,
    map_quality: dict[str, float],
    morph: Morph,
    motion: Motion,
) -> Findings:
    cages = tuple(CageFacts(len(rig.rest.cage), rig.cage_errors, rig.outside) for rig in rigs)
    quality = {
        **map_quality,
        "cage_error": max(cage.errors[-1] for cage in cages),
        **morph_figures(sequences, motion.warp.playbacks, surface_map, morph),
        **motion.figures(),
    }
    skeleton = rigs[0].embedding.skeleton
    sizes = {
        side: {
            "frames": len(sequence.vertices),
            "vertices": sequence.vertices.shape[1],
            "faces": len(sequence.faces),
            "fps": float(sequence.fps),
        }
        for side, sequence in zip(("source", "target", "morph"), (*sequences, morph.sequence), strict=True)
    }
    parts = tuple(map(part_facts, sequences, proxies))
    notes = map(Advice, (*pairing.notes, *_attachments(parts), *surface_map.notes, *motion.notes))
    return Findings(
        {name: round(float(value), 4) for name, value in quality.items()},
        pairing,
        skeleton.limb_names,
        segments,
        cages,
        parts,
        sizes,
        (*_doubts(pairing), *_leaks(cages), *_high_figures(quality), *_exceptions(segments), *notes),
    )


def _doubts(pairing: PairingConfidence) -> Iterator[Advice]:
    if pairing.confidence < SURE:
        yield Advice(
            f"The limb pairing is only {pairing.confidence:.0%} sure. Runner-up: {pairing.runner_up}.",
            f"{CHECK_PAIRING} Or set dataset.source_forward and dataset.target_forward.",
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


def _high_figures(quality: Mapping[str, float]) -> Iterator[Advice]:
    for row in quality_rows(quality):
        term = TERMS[row["key"]]
        if row["verdict"] == "high":
            bound = amount(term.bound(quality) or 0)
            figure = f"{row['value']} {term.unit}".replace(" %", "%")
            yield Advice(f"{term.title} is high: {figure}, where the limit is {bound}.", term.remedy)


def _leaks(cages: tuple[CageFacts, ...]) -> Iterator[Advice]:
    for side, cage in zip(("source", "target"), cages, strict=True):
        if cage.outside:
            yield Advice(f"The {side}'s cage leaves out {cage.outside} vertices.", "Raise rig.cage_vertices.")


def _exceptions(segments: tuple[SegmentResult, ...]) -> Iterator[Advice]:
    return (
        Advice(f"Segment {segment.name}: {segment.exception}") for segment in segments if segment.exception
    )
