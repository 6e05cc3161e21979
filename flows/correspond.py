"""Patent steps 1 and 2, wired: from two sequences to their rigs and the compatible mesh."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from prefect import unmapped
from prefect.futures import PrefectFuture

from tasks.correspond.registration.match import Match
from tasks.correspond.rig_file.draft import SIDES
from tasks.correspond.rig_file.read import MOST_BYTES, RigFile, parse_rig, signed_axis
from tasks.correspond.task import draw_sections, pair_limbs, read_edited_rig
from tasks.load.checks import bad_file, check_file
from tasks.load.locate import user_path
from tasks.load.mesh_file import read_text
from tasks.load.sequence import explained_os_errors
from tasks.load.settings import DatasetSettings
from tasks.model.anatomy import Anatomy
from tasks.model.character import Character
from tasks.model.correspondence import LimbCorrespondence, PairingConfidence
from tasks.model.errors import require
from tasks.model.markers import Landmarks, Markers
from tasks.model.proxy import Proxy
from tasks.model.rig import Pose, Rig
from tasks.model.rig_settings import RigSettings
from tasks.model.segmentation import Segmentation, SegmentResult
from tasks.model.sequence import MeshSequence
from tasks.model.surface import CoarseMap, SurfaceMap
from tasks.parameterize.segment_map import SegmentMap
from tasks.parameterize.settings import ParameterizeSettings
from tasks.parameterize.task import cross_parameterize, merge_segments
from tasks.remesh.task import refine_mesh
from tasks.rig.task import build_cage, carry_to_frames, survey_body
from tasks.runtime.settings import RunnerSettings
from tasks.runtime.shared import shared
from tasks.runtime.submit import Pending, by_frames, gather, named, result_of
from tasks.runtime.task import Output
from tasks.runtime.telling import tell_user
from tasks.segment.settings import SegmentSettings
from tasks.segment.task import cut_and_classify

Carried = tuple[list[PrefectFuture[Output[tuple[Pose, ...]]]], ...]  # for each side, its batches of frames


@dataclass(frozen=True)
class Rigged:
    """Each pair holds the source's, then the target's."""

    sequences: tuple[Character, Character]
    anatomies: tuple[Anatomy, ...]
    correspondence: LimbCorrespondence
    pairing: PairingConfidence
    landmarks: Landmarks | None
    match: Match
    rigs: tuple[Rig, ...]
    registered: PrefectFuture[Output[Match]]  # for the graph, which loses sight of a result's fields

    @property
    def proxies(self) -> tuple[Proxy, ...]:
        return tuple(anatomy.proxy for anatomy in self.anatomies)


@dataclass(frozen=True)
class Mapped:
    """The compatible mesh is still being made, beside the tasks that are submitted next."""

    segments: tuple[SegmentResult, ...]
    merged: Pending[CoarseMap | None]
    refined: Pending[SurfaceMap]

    @cached_property
    def surface_map(self) -> SurfaceMap:
        result_of(self.merged)
        return result_of(self.refined)


def rig(
    source: MeshSequence,
    target: MeshSequence,
    markers: Markers | None,
    dataset: DatasetSettings,
    settings: RigSettings,
) -> Rigged:
    """Step 1-1: one skeleton for both, with sections and a cage on each."""
    sequences = Character.of(source), Character.of(target)
    file = _read_rig(dataset, sequences) if dataset.rig else None
    rests = dataset.source_rest, dataset.target_rest
    ups, forwards = (dataset.source_up, dataset.target_up), (dataset.source_forward, dataset.target_forward)
    skins = dataset.source_skin, dataset.target_skin
    if file:
        rests, ups, skins = file.rest, file.up, file.skin
    anatomies = gather(
        named(survey_body, f"survey-{side}").submit(shared(sequence), skin, settings, *hints)
        for side, sequence, skin, *hints in zip(SIDES, sequences, skins, rests, ups, forwards, strict=True)
    )
    edited = file and result_of(
        read_edited_rig.submit(anatomies, file.limbs, file.spines, file.rest, settings.bone_length)
    )
    paired = pair_limbs.submit(shared(sequences), anatomies, markers, rests, edited, settings)
    correspondence, pairing, landmarks = result_of(paired)
    fixed = dataset.source_rest is not None, dataset.target_rest is not None
    registered = draw_sections.submit(anatomies, correspondence, landmarks, fixed, wait_for=[paired])
    match = result_of(registered)
    rigs = gather(
        named(build_cage, f"cage-{side}").submit(shared(sequence), *body, settings, wait_for=[registered])
        for side, sequence, *body in zip(SIDES, sequences, anatomies, match.embeddings, strict=True)
    )
    return Rigged(sequences, anatomies, correspondence, pairing, match.landmarks, match, rigs, registered)


def _read_rig(dataset: DatasetSettings, sequences: tuple[Character, Character]) -> RigFile:
    path = user_path(str(dataset.rig))
    with explained_os_errors(path):
        check_file(path)
        if path.stat().st_size > MOST_BYTES:
            raise bad_file(path, f"it is past the limit of {MOST_BYTES:,} bytes for a rig", "Check the path.")
        file = parse_rig(read_text(path), str(path), sequences)
    for side, rest, up, skin in zip(SIDES, file.rest, file.up, file.skin, strict=True):
        require(
            getattr(dataset, f"{side}_skin") or not skin,
            f"dataset.{side}_skin is false, but {path} was made with it. Run flows.rig again.",
        )
        for key, written in (("rest", rest), ("up", up)):
            given = getattr(dataset, f"{side}_{key}")
            require(
                given is None or written == (signed_axis(given) if key == "up" else given),
                f"dataset.{side}_{key} is {given}, but {path} has {side}.{key}: {written}. "
                "Leave the key out, or edit the file.",
            )
        if getattr(dataset, f"{side}_forward"):
            tell_user(f"Note: dataset.{side}_forward is not used, since the rig file pairs the limbs.")
    return file


def carry(rigged: Rigged, runner: RunnerSettings) -> Carried:
    """Step 1-2: each rig in every frame of its sequence."""
    return tuple(
        named(carry_to_frames, by_frames(f"{side}-frame")).map(
            runner.batches(len(sequence.vertices)), unmapped(shared(sequence)), unmapped(shared(rest))
        )
        for side, sequence, rest in zip(SIDES, rigged.sequences, rigged.rigs, strict=True)
    )


def segment(rigged: Rigged, settings: SegmentSettings) -> PrefectFuture[Output[Segmentation]]:
    """Steps 2-1 and 2-2: matching segments, each in one of two classes."""
    match = rigged.match
    return cut_and_classify.submit(
        rigged.proxies,
        match.embeddings,
        match.registration,
        match.landmarks,
        settings,
        wait_for=[rigged.registered],
    )


def parameterize(
    rigged: Rigged, cut: PrefectFuture[Output[Segmentation]], settings: ParameterizeSettings
) -> Mapped:
    """Steps 2-3 and 2-4: a map for each segment, merged and refined."""
    segmentation, anatomies, landmarks = result_of(cut), rigged.anatomies, rigged.landmarks
    methods = [settings.method_for(piece.kind) for piece in segmentation.segments]
    each_segment: Any = named(cross_parameterize, lambda parameters: parameters["segment"].name)
    maps: tuple[SegmentMap, ...] = gather(each_segment.map(segmentation.segments, methods, wait_for=[cut]))
    merged = merge_segments.submit(
        segmentation, maps, rigged.match.registration, anatomies, landmarks, settings.registration_weight
    )
    refined = refine_mesh.submit(
        shared(rigged.sequences),
        anatomies,
        merged,
        landmarks,
        rigged.match.digits,
        settings.refine,
        settings.tolerance,
        settings.layers,
        settings.max_triangles,
    )
    return Mapped(tuple(one.result for one in maps), merged, refined)
