"""What every input must satisfy, and the limits on its size."""

from pathlib import Path

import numpy as np

from tasks.model.arrays import Floats, Ints
from tasks.model.errors import InputError
from tasks.model.sequence import MeshSequence

MAX_VERTICES = 2_000_000
MAX_TRIANGLES = 4_000_000
MAX_FRAMES = 50_000
MAX_POSITIONS = 250_000_000  # frames times vertices: 3 GB as float32
MAX_FILE_BYTES = 2**32


def bad_file(path: Path, cause: str, remedy: str = "Export it again.") -> InputError:
    return InputError(f"{path}: {cause}. {remedy}")


def cut_off(path: Path, detail: str) -> InputError:
    return bad_file(path, f"the file is cut off or damaged: {detail}", "Copy or export it again.")


def check_file(path: Path) -> None:
    if not path.is_file():
        raise bad_file(path, "no such file", "Check the path.")
    size = path.stat().st_size
    if size == 0:
        raise bad_file(path, "the file is empty", "Copy or export it again.")
    if size > MAX_FILE_BYTES:
        raise bad_file(path, f"{size:,} bytes is past the limit of {MAX_FILE_BYTES:,}", "Shorten the clip.")


def check_size(path: Path, frames: int, vertices: int, triangles: int = 0, held: int = 0) -> None:
    """Readers call this before they allocate. `held` is the number of vertices before welding."""
    for count, limit, what, remedy in (
        (vertices, MAX_VERTICES, "vertices", "Decimate the mesh."),
        (triangles, MAX_TRIANGLES, "triangles", "Decimate the mesh."),
        (frames, MAX_FRAMES, "frames", "Shorten the clip."),
        (
            frames * max(vertices, held),
            MAX_POSITIONS,
            "positions (frames times vertices)",
            "Shorten the clip.",
        ),
    ):
        if count > limit:
            raise bad_file(path, f"{count:,} {what} is past the limit of {limit:,}", remedy)


def check_finite(path: Path, vertices: Floats) -> None:
    """`vertices` is [frames, n, 3]."""
    if vertices.size and not np.isfinite([vertices.min(), vertices.max()]).all():
        frame = next(k for k, points in enumerate(vertices) if not np.isfinite(points).all())
        vertex = np.argmin(np.isfinite(vertices[frame]).all(axis=1))
        where = f" of frame {frame}" if len(vertices) > 1 else ""
        raise bad_file(
            path, f"vertex {vertex}{where} (counted from 0) is NaN or infinite", "Repair it and export again."
        )


def check_faces(path: Path, faces: Ints, vertex_count: int) -> None:
    if vertex_count == 0:
        raise bad_file(path, "it holds no vertices", "Export a mesh.")
    if len(faces) == 0:
        raise bad_file(
            path, "it has no faces, so it is a point cloud or is cut off", "Export a surface with its faces."
        )
    if faces.min() < 0 or faces.max() >= vertex_count:
        triangle, corner = np.argwhere((faces < 0) | (faces >= vertex_count))[0]
        raise bad_file(
            path,
            f"triangle {triangle} uses vertex index {faces[triangle, corner]}, "
            f"which is out of range (0 to {vertex_count - 1})",
        )


def check_sequence(path: Path, sequence: MeshSequence) -> None:
    frames, count, _ = sequence.vertices.shape
    if frames == 0:
        raise bad_file(path, "it holds no frames")
    check_size(path, frames, count, len(sequence.faces))
    check_faces(path, sequence.faces, count)
    check_finite(path, sequence.vertices)
    if not 0 < sequence.fps < np.inf:
        raise bad_file(path, f"its frame rate is {sequence.fps}", "Give it a positive rate.")
