"""What a writer is given: an animated mesh, in layers that each have a look of their own."""

from dataclasses import dataclass

import numpy as np

from tasks.model.appearance import NEUTRAL_GREY, WHITE, Appearance, Material, Shading
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.sequence import MeshSequence


@dataclass(frozen=True, eq=False)
class Fade:
    """The colours pass from those of the layer's look to `colors`."""

    colors: Floats  # [N, 3]
    weight: Floats  # [T]


@dataclass(frozen=True, eq=False)
class Parents:
    """The input's triangles that a layer subdivides, wound as the layer is. It is shaded as they are."""

    faces: Ints  # [m, 3] in the clip's vertices
    shading: Shading | None
    parent: Ints  # [k] of each of the layer's triangles
    bary: Floats  # [k, 3, 3] each corner, in its parent
    likeness: Floats  # [T] 1 where the layer has the input's shape, and 0 where it has the other's


@dataclass(frozen=True, eq=False)
class Layer:
    faces: Ints  # [k, 3] in the clip's vertices
    look: Appearance
    shown: Mask  # [T]
    name: str = ""  # none for a clip's only layer
    parents: Parents | None = None
    fade: Fade | None = None

    @property
    def materials(self) -> tuple[Material, ...]:
        """At least one."""
        return self.look.materials or (Material(NEUTRAL_GREY if self.look.colors is None else WHITE),)

    @property
    def face_material(self) -> Ints:
        return np.zeros(len(self.faces), int) if self.look.face_material is None else self.look.face_material

    @property
    def frames(self) -> Ints:
        """Those that an animated file needs. A layer comes and goes halfway between two frames."""
        return np.flatnonzero(np.convolve(self.shown, np.ones(3))[1:-1])

    @property
    def switches(self) -> Ints:
        """The frames in which it has just come or gone."""
        return 1 + np.flatnonzero(np.diff(self.shown))


@dataclass(frozen=True, eq=False)
class Clip:
    sequence: MeshSequence
    layers: tuple[Layer, ...] = ()  # which share no vertex; by default, the sequence as it is

    def __post_init__(self) -> None:
        if not self.layers:
            mesh = self.sequence
            whole = Layer(mesh.faces, mesh.appearance or Appearance(), np.ones(len(mesh.vertices), bool))
            object.__setattr__(self, "layers", (whole,))

    @property
    def faces(self) -> Ints:
        return np.concatenate([layer.faces for layer in self.layers])

    @property
    def uvs(self) -> Floats | None:
        """The base colours' UVs at the corners of `faces`."""
        if all(layer.look.uvs is None for layer in self.layers):
            return None
        return np.concatenate(
            [
                np.zeros((len(layer.faces), 3, 2), np.float32) if layer.look.uvs is None else layer.look.uvs
                for layer in self.layers
            ]
        )

    def points(self, frame: int) -> Floats:
        """For formats that cannot hide a layer: one that is not shown is a point on the other."""
        points = self.sequence.vertices[frame]
        for layer, other in zip(self.layers, self.layers[::-1], strict=True):
            if not layer.shown[frame]:
                points = points.copy()
                points[layer.faces] = points[other.faces[0, 0]]
        return points

    def faded(self, frame: int, start: Floats) -> Floats:
        """The vertex colours that begin as `start`. Only a clip of one layer has a fade."""
        fade = self.layers[0].fade
        return start + np.float32(fade.weight[frame]) * (fade.colors - start) if fade else start
