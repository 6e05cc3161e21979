"""NumPy archives: the result, the map and plain sequences."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from tasks.export.ownership import SIGNATURE
from tasks.model.morph import Timeline
from tasks.model.sequence import MeshSequence
from tasks.model.surface import SurfaceMap
from tasks.runtime.files import atomic_file

FORMAT_VERSION = 1


def write_arrays(path: Path, **arrays: Any) -> None:
    """Uncompressed, since float coordinates hardly shrink."""
    with atomic_file(path) as draft:
        with draft.open("wb") as file:
            np.savez(
                file, format_version=FORMAT_VERSION, **{k: v for k, v in arrays.items() if v is not None}
            )
        with zipfile.ZipFile(draft, "a") as archive:
            archive.comment = SIGNATURE.encode()


def write_npz(path: Path, sequence: MeshSequence, timeline: Timeline | None = None) -> None:
    per_frame = ("shape_weight", "motion_weight", "source_time", "target_time") if timeline else ()
    write_arrays(
        path,
        vertices=sequence.vertices.astype(np.float32, copy=False),
        faces=sequence.faces,
        fps=float(sequence.fps),
        up_axis=sequence.up_axis,
        meters_per_unit=sequence.meters_per_unit,
        **{name: getattr(timeline, name) for name in per_frame},
    )


def write_correspondence(path: Path, surface_map: SurfaceMap) -> None:
    write_arrays(
        path,
        source_face=surface_map.on_source.face,
        source_bary=surface_map.on_source.bary,
        target_face=surface_map.on_target.face,
        target_bary=surface_map.on_target.bary,
    )
