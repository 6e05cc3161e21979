"""Patent steps 1 and 2, wired: from two sequences to their rigs and the compatible mesh."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from tasks.correspond.rig_file.draft import SIDES, complete_draft
from tasks.correspond.rig_file.read import MOST_BYTES, RigFile, parse_rig, signed_axis
from tasks.correspond.task import draw_sections, pair_limbs
from tasks.load.checks import bad_file, check_file
from tasks.load.locate import user_path
from tasks.load.mesh_file import read_text
from tasks.load.sequence import explained_os_errors
from tasks.load.settings import DatasetSettings
from tasks.model.anatomy import Anatomy
from tasks.model.character import Character
from tasks.model.correspondence import DigitPair, LimbCorrespondence, PairingConfidence, Registration
from tasks.model.errors import require
from tasks.model.markers import Landmarks, Markers
from tasks.model.proxy import Proxy
from tasks.model.rig import Pose, Rig, SkeletonEmbedding
from tasks.model.rig_settings import RigSettings
from tasks.model.segmentation import Segmentation, SegmentResult
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.parameterize.settings import ParameterizeSettings
from tasks.parameterize.task import cross_parameterize, merge_segments
from tasks.remesh.task import refine_mesh
from tasks.rig.task import build_cage, carry_to_frame, survey_body
from tasks.runtime.futures import when_done
from tasks.runtime.task import tell_user
from tasks.segment.settings import SegmentSettings
from tasks.segment.task import cut_and_classify

Part = TypeVar("Part")


def part(whole: Future[Any], pick: Callable[..., Part]) -> Future[Part]:
    return when_done([whole], lambda: pick(whole.result()))


@dataclass(frozen=True)
class Rigged:
    """Each pair holds the source's, then the target's."""

    sequences: tuple[Character, Character]
    anatomies: tuple[Future[Anatomy], ...]
    correspondence: Future[LimbCorrespondence]
    pairing: Future[PairingConfidence]
    landmarks: Future[Landmarks | None]
    registration: Future[Registration]
    digits: Future[tuple[DigitPair, ...]]
    embeddings: tuple[Future[SkeletonEmbedding], ...]
    rigs: tuple[Future[Rig], ...]
    notes: Future[tuple[str, ...]]

    @property
    def proxies(self) -> tuple[Future[Proxy], ...]:
        return tuple(part(anatomy, lambda body: body.proxy) for anatomy in self.anatomies)


@dataclass(frozen=True)
class Mapped:
    surface_map: Future[SurfaceMap]
    segments: Future[tuple[SegmentResult, ...]]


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
    anatomies = tuple(
        survey_body.named(f"survey-{side}").submit(sequence, skin, settings, *hints)
        for side, sequence, skin, *hints in zip(SIDES, sequences, skins, rests, ups, forwards, strict=True)
    )
    edited = file and complete_draft.named("edited-rig").submit(
        anatomies, file.limbs, file.spines, file.rest, settings.bone_length
    )
    paired = pair_limbs.named("pair-limbs").submit(sequences, anatomies, markers, rests, edited, settings)
    correspondence, landmarks = part(paired, lambda result: result[0]), part(paired, lambda result: result[2])
    named = dataset.source_rest is not None, dataset.target_rest is not None
    match = draw_sections.named("sections").submit(anatomies, correspondence, landmarks, named)
    embeddings = part(match, lambda m: m.embeddings[0]), part(match, lambda m: m.embeddings[1])
    rigs = tuple(
        build_cage.named(f"cage-{side}").submit(sequence, anatomy, embedding, settings)
        for side, sequence, anatomy, embedding in zip(SIDES, sequences, anatomies, embeddings, strict=True)
    )
    pairing, registration = part(paired, lambda result: result[1]), part(match, lambda m: m.registration)
    return Rigged(
        sequences,
        anatomies,
        correspondence,
        pairing,
        landmarks,
        registration,
        part(match, lambda m: m.digits),
        embeddings,
        rigs,
        part(match, lambda m: m.notes),
    )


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


def carry(rigged: Rigged) -> tuple[Future[tuple[Pose, ...]], ...]:
    """Step 1-2: each rig in every frame of its sequence."""
    return tuple(
        carry_to_frame.named(f"{side}-frame").map(range(len(sequence.vertices)), sequence, rest)
        for side, sequence, rest in zip(SIDES, rigged.sequences, rigged.rigs, strict=True)
    )


def segment(rigged: Rigged, settings: SegmentSettings) -> Future[Segmentation]:
    """Steps 2-1 and 2-2: matching segments, each in one of two classes."""
    return cut_and_classify.named("cut").submit(
        rigged.proxies, rigged.embeddings, rigged.registration, settings
    )


def parameterize(
    rigged: Rigged, segmentation: Future[Segmentation], settings: ParameterizeSettings
) -> Mapped:
    """Steps 2-3 and 2-4: a map for each segment, merged. Waits for the segments, which name the tasks."""
    maps = tuple(
        cross_parameterize.named(piece.name).submit(
            part(segmentation, lambda s, n=number: s.segments[n]), settings.method_for(piece.kind)
        )
        for number, piece in enumerate(segmentation.result().segments)
    )
    merged = merge_segments.named("merge").submit(
        segmentation, maps, rigged.registration, rigged.anatomies, rigged.landmarks
    )
    refined = refine_mesh.named("refine").submit(
        rigged.sequences,
        rigged.anatomies,
        merged,
        rigged.landmarks,
        rigged.digits,
        settings.refine,
        settings.tolerance,
    )
    return Mapped(refined, when_done(maps, lambda: tuple(one.result().result for one in maps)))
