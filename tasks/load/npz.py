"""NumPy archives with `vertices`, `faces` and optionally `fps`."""

import math
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError

import numpy as np

from tasks.load.checks import bad_file, check_size, cut_off
from tasks.model.sequence import DEFAULT_FPS, MeshSequence

REMEDY = "Save it with numpy.savez(path, vertices=[frames, n, 3], faces=[m, 3])."


def read_npz(path: Path) -> MeshSequence:
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(path, archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, TokenError) as error:
        raise cut_off(path, f"it is not a whole NPZ archive ({error})") from error


def _read(path: Path, archive: zipfile.ZipFile) -> MeshSequence:
    names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
    for name in ("vertices", "faces"):
        if name not in names:
            raise bad_file(path, f"it has no array '{name}', only: {', '.join(names) or 'none'}", REMEDY)

    def shape(name: str, kinds: str = "fiu") -> tuple[int, ...]:
        """From the header alone, so that sizes are checked before any memory is taken."""
        with archive.open(f"{name}.npy") as stream:
            first_version = np.lib.format.read_magic(stream) == (1, 0)
            read = (
                np.lib.format.read_array_header_1_0 if first_version else np.lib.format.read_array_header_2_0
            )
            claimed, _, dtype = read(stream)
        if dtype.kind not in kinds:
            raise bad_file(path, f"'{name}' has the wrong type, {dtype}", REMEDY)
        if math.prod(claimed) * dtype.itemsize > archive.getinfo(f"{name}.npy").file_size:
            raise cut_off(path, f"the header of '{name}' claims {list(claimed)}, more than the file holds")
        return claimed

    def array(name: str) -> np.ndarray:
        with archive.open(f"{name}.npy") as stream:
            return np.lib.format.read_array(stream, allow_pickle=False)

    def scalar(name: str, kinds: str) -> np.ndarray | None:
        if name not in names:
            return None
        if math.prod(shape(name, kinds)) != 1:
            raise bad_file(path, f"'{name}' is not a single value", "Save one value, or leave it out.")
        return array(name).ravel()[0]

    vertex_shape, face_shape = shape("vertices"), shape("faces")
    if len(vertex_shape) not in (2, 3) or vertex_shape[-1] != 3:
        raise bad_file(path, f"'vertices' has shape {list(vertex_shape)}", REMEDY)
    if math.prod(face_shape) and face_shape[1:] != (3,):
        raise bad_file(path, f"'faces' has shape {list(face_shape)}", REMEDY)
    frames, count, _ = (1, *vertex_shape)[-3:]
    check_size(path, frames, count, math.prod(face_shape) // 3)

    faces = array("faces").reshape(-1, 3)
    if faces.dtype.kind == "f" and not (np.isfinite(faces) & (faces == np.rint(faces))).all():
        raise bad_file(path, "'faces' holds numbers that are not whole", REMEDY)
    fps, up_axis, unit = scalar("fps", "fiu"), scalar("up_axis", "U"), scalar("meters_per_unit", "fiu")
    if up_axis not in (None, "y", "z") or not (unit is None or 0 < unit < np.inf):
        raise bad_file(path, "'up_axis' must be y or z, and 'meters_per_unit' positive", "Or leave them out.")
    return MeshSequence(
        np.ascontiguousarray(array("vertices"), np.float32).reshape(frames, count, 3),
        np.ascontiguousarray(faces, np.int64),
        DEFAULT_FPS if fps is None else float(fps),
        up_axis=None if up_axis is None else str(up_axis),
        meters_per_unit=None if unit is None else float(unit),
    )
