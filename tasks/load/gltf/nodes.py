"""The node hierarchy, posed by an animation."""

from collections.abc import Container

import numpy as np

from tasks.load.checks import bad_file
from tasks.load.gltf.animation import Animation
from tasks.load.gltf.document import VISIBILITY, Document
from tasks.model.arrays import Floats, Mask

IDENTITY = np.eye(4)[None]


class Nodes:
    def __init__(
        self, document: Document, animation: Animation, pinned: dict[int, Floats] | None = None
    ) -> None:
        """`pinned` holds the world matrices of nodes that do not follow their parents."""
        self.document, self.animation = document, animation
        nodes = document.all("nodes")
        self.parent = {child: index for index, node in enumerate(nodes) for child in node.get("children", ())}
        # A node's world matrix is the product of these two. Only animated nodes add a matrix for each frame.
        self._world: dict[int | None, tuple[Floats, Floats]] = {None: (IDENTITY, IDENTITY)}
        self._world.update((node, (world, IDENTITY)) for node, world in (pinned or {}).items())
        self._shown: dict[int | None, Mask] = {None: np.ones(1, bool)}

    def with_meshes(self) -> list[int]:
        """The nodes of the default scene that hold a mesh, in file order."""
        document = self.document
        if document.all("scenes"):
            waiting = list(document.item("scenes", document.json.get("scene", 0)).get("nodes", ()))
        else:
            waiting = list(range(len(document.all("nodes"))))
        seen = set()
        while waiting:
            if (index := waiting.pop()) not in seen:
                seen.add(index)
                waiting += document.item("nodes", index).get("children", ())
        return [index for index in sorted(seen) if "mesh" in document.item("nodes", index)]

    def lineage(self, node: int, until: Container[int | None] = (None,)) -> list[int]:
        """The node, its parent and so on, short of the first that is in `until`."""
        chain, above = [], node
        while above not in until:
            chain.append(above)
            if len(chain) > len(self.parent) + 1:
                raise bad_file(self.document.path, f"node {above} is its own ancestor")
            above = self.parent.get(above)  # type: ignore[assignment]
        return chain

    def world(self, node: int) -> Floats:
        """[T, 4, 4], or [1, 4, 4] for a node that never moves."""
        for index in reversed(self.lineage(node, self._world)):
            (moving, fixed), local = self._world[self.parent.get(index)], self.local(index)
            self._world[index] = (
                (moving, fixed @ local) if len(local) == 1 else (moving @ (fixed @ local), IDENTITY)
            )
        return np.matmul(*self._world[node])

    def shown(self, node: int) -> Mask:
        """[T] or [1]. A hidden node hides all that is under it."""
        for index in reversed(self.lineage(node, self._shown)):
            stated = self.document.item("nodes", index).get("extensions", {}).get(VISIBILITY, {})
            own = self.animation.values(index, "visible", [stated.get("visible", True)])[:, 0] > 0
            above = self._shown[self.parent.get(index)]
            self._shown[index] = above if own.all() else above & own
        return self._shown[node]

    def local(self, index: int) -> Floats:
        node = self.document.item("nodes", index)
        rest = {"translation": [0.0] * 3, "rotation": [0.0, 0, 0, 1], "scale": [1.0] * 3}
        if "matrix" in node and not any((index, path) in self.animation.samplers for path in rest):
            return np.array(node["matrix"], float).reshape(4, 4).T[None]
        shift, turn, scale = (self.animation.values(index, path, node.get(path, rest[path])) for path in rest)
        local = np.tile(np.eye(4), (max(len(shift), len(turn), len(scale)), 1, 1))
        local[:, :3, :3] = _rotation_matrices(turn) * scale[:, None]
        local[:, :3, 3] = shift
        return local


def _rotation_matrices(quaternions: Floats) -> Floats:
    unit = quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)
    cross = np.cross(np.eye(3), unit[:, None, :3])
    return np.eye(3) + 2 * (unit[:, 3, None, None] * cross + cross @ cross)
