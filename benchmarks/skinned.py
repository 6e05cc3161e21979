"""skinned.glb as our glTF reader plays it, against the baked frames, with Open3D's exact nearest points.

python -m benchmarks.skinned SOURCE[:CLIP] TARGET[:CLIP]
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from flows.skinned import skin_result
from tasks.export.settings import Colors
from tasks.geometry.mesh import diagonal
from tasks.geometry.nearest import Surface
from tasks.load.gltf.document import Document
from tasks.load.sequence import read_sequence
from tasks.model.sequence import MeshSequence
from tasks.report.rays import NearestPoints

FRAMES, EVERY = 240, 5


def gaps(one: MeshSequence, other: MeshSequence, every: int = 1) -> list[float]:
    """For some frames, the two-sided 99th percentile in % of the diagonal."""
    assert len(one.vertices) == len(other.vertices)
    meshes = [(own, Surface.of(own.vertices[0], own.faces), np.unique(own.faces)) for own in (one, other)]
    found = []
    for frame in sorted({*range(0, len(one.vertices), every), len(one.vertices) - 1}):
        distances = []
        for (near, _, used), (far, surface, corners) in (meshes, meshes[::-1]):
            points, goal = near.vertices[frame, used].astype(float), far.vertices[frame].astype(float)
            # Open3D is not given triangles that have shrunk to a point.
            to_corners = KDTree(goal[corners]).query(points)[0]
            distances.append(np.minimum(NearestPoints(surface.moved(goal)).to(points)[1], to_corners))
        size = diagonal(other.vertices[frame])
        found.append(100 * max(float(np.percentile(own, 99)) for own in distances) / size)
    return found


def size_without_images(path: Path) -> int:
    document = Document(path)
    views = (document.item("bufferViews", image["bufferView"]) for image in document.all("images"))
    return path.stat().st_size - sum(view["byteLength"] for view in views)


def measure(pair: Any, path: Path, every: int = EVERY, **schedule: Any) -> dict[str, float]:
    animated = pair.animate(**schedule)
    started, baked = time.process_time(), animated.delivered[0].sequence
    skinned = skin_result(pair.dataset, Colors.fade, pair.rigged, animated)
    skinned.write(path)
    seconds, first = time.process_time() - started, Document(path).item("animations", 0)["name"]
    return {
        "gap": max(gaps(read_sequence(path, first), baked, every)),
        "reported": skinned.figures["skinned_gap_p99"],
        "size": size_without_images(path) / baked.vertices.nbytes,
        "cpu_seconds": seconds,
    }


if __name__ == "__main__":
    from tests.blend.staging import Pair

    inputs = (
        read_sequence(Path(file), clip or None) for file, _, clip in (a.partition(":") for a in sys.argv[1:])
    )
    with tempfile.TemporaryDirectory() as folder:
        print(measure(Pair.of(*inputs), Path(folder) / "skinned.glb", frames=FRAMES))
