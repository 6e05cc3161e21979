"""Which nodes a clip must key to change how the character looks."""

import numpy as np

from tasks.load.gltf.animation import Animation
from tasks.load.gltf.deform import influence, is_skinned
from tasks.load.gltf.document import Document, Item
from tasks.load.gltf.nodes import Nodes


class Movers:
    def __init__(self, document: Document) -> None:
        self.document, self.scene = document, Nodes(document, Animation(document, None, []))
        self._of_mesh = {node: self._nodes(node) for node in self.scene.with_meshes()}

    def animation(self, clip: Item | None, notes: list[str]) -> Animation:
        """The clip, timed by the keys that move a mesh which it shows."""
        whole = Animation(self.document, clip, [], set().union(*self._of_mesh.values()))
        nodes = Nodes(self.document, whole)
        shown = [own for node, own in self._of_mesh.items() if nodes.shown(node).any()]
        return Animation(self.document, clip, notes, set().union(*shown))

    def _nodes(self, node: int) -> set[int]:
        document, held = self.document, {node}
        stated = document.item("nodes", node)
        for primitive in document.item("meshes", stated["mesh"])["primitives"]:
            if is_skinned(document, node, primitive):
                joints = document.item("skins", stated["skin"])["joints"]
                weighted = np.unique(influence(document, primitive["attributes"], len(joints)).indices)
                held.update(joints[joint] for joint in weighted)
        found: set[int | None] = {None}
        for own in held:
            found.update(self.scene.lineage(own, found))
        return {own for own in found if own is not None}
