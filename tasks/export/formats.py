"""Writing one sequence in the format that its file name asks for."""

from importlib.util import find_spec
from pathlib import Path

from tasks.export.clip import Clip
from tasks.export.npz import write_npz
from tasks.export.settings import Format
from tasks.model.errors import OutputError
from tasks.runtime.files import atomic_folder, write_bytes

SUFFIXES = {f".{kind.value}": kind for kind in Format if kind is not Format.skinned} | {
    ".usda": Format.usd,
    ".usdc": Format.usd,
}
FRAME_FORMATS = (Format.obj, Format.ply)
CACHE_FORMATS = (Format.pc2, Format.mdd)
EXTRAS = {Format.usd: ("USD", "pxr", "usd-core"), Format.abc: ("Alembic", "alembic3d", "alembic3d")}


def format_of(path: Path) -> Format:
    """Refuses a format that cannot be written here."""
    kind = SUFFIXES.get(path.suffix.lower())
    if kind is None:
        raise OutputError(
            f"{path}: this file type cannot be written. End the name in one of {' '.join(SUFFIXES)}."
        )
    if kind in EXTRAS:
        name, module, package = EXTRAS[kind]
        if not find_spec(module):
            raise OutputError(
                f"{path}: {name} needs the {kind.value} extra. Install it with: pip install {package}"
            )
    return kind


def frame_folder(path: Path) -> Path:
    """The frames of walk.obj go to walk_obj/."""
    return path.with_name(path.name.replace(".", "_"))


def destinations(path: Path, single_file: bool = False) -> list[Path]:
    """What `write_clip` may create or replace, the main file or folder first."""
    kind = format_of(path)
    if kind in FRAME_FORMATS and not single_file:
        return [frame_folder(path)]
    if kind not in (Format.obj, *CACHE_FORMATS):
        return [path]
    from tasks.export.obj import material_file

    return [path, *[path.with_suffix(".obj")] * (kind in CACHE_FORMATS), material_file(path)]


def write_clip(path: Path, clip: Clip, single_file: bool = False) -> list[str]:
    """Returns notes for the user. With `single_file`, OBJ and PLY hold the first frame and get no folder."""
    kind = format_of(path)
    if kind is Format.npz:
        write_npz(path, clip.sequence)
        return []
    # The other writers load scipy and numba, which a run that writes only NPZ is spared.
    from tasks.export.glb import write_glb
    from tasks.export.point_cache import write_point_cache
    from tasks.export.winding import evenly_wound

    clip, turned = evenly_wound(clip)
    notes = [f"For smooth shading, {turned:,} triangles were turned to face like their neighbours."] * bool(
        turned
    )
    if kind is Format.glb:
        notes += write_glb(path, clip)
    elif kind is Format.usd:
        from tasks.export.usd import write_usd

        notes += write_usd(path, clip)
    elif kind is Format.abc:
        from tasks.export.alembic import write_alembic

        notes += write_alembic(path, clip)
    elif kind in CACHE_FORMATS:
        notes += write_point_cache(path, clip)
    elif kind in FRAME_FORMATS:
        notes += _write_frames(path, clip, single_file)
    else:
        raise ValueError(f"{kind.value} holds pictures, not meshes")
    return notes


def _write_frames(path: Path, clip: Clip, single_file: bool) -> list[str]:
    from tasks.export.obj import ObjFrames
    from tasks.export.ply import PlyFrames

    def writer(mesh: Path) -> ObjFrames | PlyFrames:
        return ObjFrames(clip, mesh) if format_of(path) is Format.obj else PlyFrames(clip)

    if single_file:
        write_bytes(path, (frames := writer(path)).frame(0))
        return frames.notes
    count = len(clip.sequence.vertices)
    digits = max(4, len(str(count - 1)))
    with atomic_folder(frame_folder(path)) as draft:
        frames = writer(draft / path.name)
        for frame in range(count):
            (draft / f"{path.stem}_{frame:0{digits}d}{path.suffix}").write_bytes(frames.frame(frame))
    return frames.notes
