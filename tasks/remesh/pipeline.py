"""Patent step 2-4: the compatible mesh, with every vertex located on both of the user's meshes."""

from dataclasses import replace

import numpy as np

from tasks.geometry.mesh import face_areas
from tasks.geometry.parallel import side_by_side
from tasks.model.anatomy import Anatomy
from tasks.model.correspondence import DigitPair
from tasks.model.markers import Landmarks
from tasks.model.sequence import MeshSequence
from tasks.model.surface import CoarseMap, SurfaceMap, SurfacePoints
from tasks.remesh.assemble import assemble
from tasks.remesh.carrier import Carrier
from tasks.remesh.fine_surface import FineSurface
from tasks.remesh.layer import fitted, lay
from tasks.remesh.layers import Finished, finish, stack

LEAST_SPARE = 5000  # vertices that a layer may gain, however coarse the inputs
LOW_POLY = 5e-4  # of the area: the size of the triangle at a typical point


def compatible_mesh(
    sequences: tuple[MeshSequence, ...],
    anatomies: tuple[Anatomy, ...],
    coarse: CoarseMap | None,
    landmarks: Landmarks | None,
    digits: tuple[DigitPair, ...],
    may_add: bool,
    tolerance: float,
    layers: int | None,
) -> SurfaceMap:
    """Unless it `may_add` vertices, it has the source's. `tolerance` is in % of the target's diagonal."""
    if coarse is None:
        return _identity(sequences[0], anatomies[0])
    reason = _need_for_layers(sequences, anatomies) if may_add and layers is None else ""
    if not reason and layers != 2:
        source, target = side_by_side(
            FineSurface, sequences, anatomies, [tolerance] * 2, (False, True), [digits, ()]
        )
        carrier, spare = (
            Carrier(coarse, source.proxy, target.proxy),
            _spare_vertices(source, target) * may_add,
        )
        return assemble(fitted(carrier, source, target, landmarks, digits, spare), source, target, may_add)

    def layer(side: int) -> tuple[Finished, Carrier]:
        pairs = (
            tuple(DigitPair(pair.target, pair.source, pair.rotation.T) for pair in digits) if side else digits
        )
        source = FineSurface(sequences[side], anatomies[side], tolerance, False, pairs)
        target = FineSurface(sequences[1 - side], anatomies[1 - side], tolerance, True, ())
        carrier = Carrier(coarse.swapped() if side else coarse, source.proxy, target.proxy)
        marked = landmarks.swapped() if landmarks and side else landmarks
        spare = max(_spare_vertices(source, target), LEAST_SPARE)
        return finish(lay(carrier, source, target, marked, pairs, spare), carrier, source, target), carrier

    (one, carrier), (other, _) = side_by_side(layer, (0, 1))
    notes = (f"The result holds both inputs as two layers, since {reason}.",) if reason else ()
    return replace(stack(one, other, carrier, anatomies[0]), notes=notes)


def _need_for_layers(sequences: tuple[MeshSequence, ...], anatomies: tuple[Anatomy, ...]) -> str:
    """Why the source's triangles alone cannot become the target. Empty if they can."""
    proxies = [anatomy.proxy for anatomy in anatomies]
    for side, sequence, proxy in zip(("source", "target"), sequences, proxies, strict=True):
        if proxy.wrapped:
            return f"the {side} is in pieces"
        if sequence.appearance and sequence.appearance.has_color:
            return f"the {side} has a look of its own"
    if all(proxy.loose.any() for proxy in proxies):
        return "both have loose shells"
    areas = face_areas(proxies[1].pose, sequences[1].faces)
    return "the target is low-poly" if areas[areas > LOW_POLY * areas.sum()].sum() > areas.sum() / 2 else ""


def _identity(mesh: MeshSequence, anatomy: Anatomy) -> SurfaceMap:
    corners = SurfacePoints.at_vertices(mesh.faces, mesh.vertices.shape[1])
    note = "Both clips have the same mesh, so each vertex maps to itself."
    own = np.arange(len(mesh.faces))
    return SurfaceMap(
        anatomy.proxy.outward(mesh.faces), corners, corners, own, np.full(len(own), -1), (note,)
    )


def _spare_vertices(source: FineSurface, target: FineSurface) -> int:
    """So many that the result has at most twice the vertices of both inputs, with all parts and seams."""
    has_seams = (source.proxy.welded != np.arange(len(source.points))).any()
    in_pieces = source.proxy.wrapped or target.proxy.wrapped
    spare = len(source.points) + len(target.points) + len(target.vertices) * 2 // 3
    return spare // (2 if has_seams or in_pieces else 1)
