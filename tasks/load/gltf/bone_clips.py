"""The clips of a rigged glTF as motions of its bones, which is far quicker than reading its vertices."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from tasks.geometry.mesh import diagonal, lengths
from tasks.geometry.skinning import skinned
from tasks.load.checks import bad_file
from tasks.load.gltf.animation import Animation, choose_clip, clip_names
from tasks.load.gltf.document import Document
from tasks.load.gltf.movers import Movers
from tasks.load.gltf.nodes import Nodes
from tasks.load.gltf.opening import explained, open_document
from tasks.model.armature import BoneClip
from tasks.model.character import Character, Skin

PROBES = 300
MOST_POSES = 10_000_000  # frames times bones: 1.3 GB
UNEXPLAINED = 0.01  # of the diagonal


def read_bone_clips(
    path: Path, character: Character, first: str | None, patterns: Sequence[str], animation: Path | None
) -> tuple[BoneClip, ...]:
    """The clip that the run plays, and then the others that these names or wildcards match.

    There are none if the character's motion is not that of its bones, as where morph targets carry it.
    """
    skin = character.skin
    assert skin
    with explained(path):
        document = open_document(path, animation)
        main, movers = choose_clip(document, first), Movers(document)
        names = dict(zip(map(id, document.all("animations")), clip_names(document), strict=True))
        clips = {
            id(clip): clip
            for clip in [main, *(choose_clip(document, name) for name in matching(document, patterns))]
        }
        found = tuple(
            _sampled(document, skin, names.get(key, "pose"), movers.animation(clip, []))
            for key, clip in clips.items()
        )
    few = np.unique(character.faces)[:: len(skin.bind_pose) // PROBES + 1]
    frames = character.vertices[:, few]
    misses = lengths(skinned(skin.bind_pose[few], skin.weights[few], found[0].moves) - frames)
    return found if misses.mean() < UNEXPLAINED * diagonal(skin.bind_pose) else ()


def matching(document: Document, patterns: Sequence[str]) -> list[str]:
    """A pattern that matches no clip is kept, so that it is refused with the choices."""
    names, found = clip_names(document), []
    for pattern in patterns:
        wild = [
            name
            for name in names
            if any(fnmatchcase(own, pattern) for own in (name, name.rpartition("|")[2]))
        ]
        found += wild if wild and pattern not in names else [pattern]
    return found


def _sampled(document: Document, skin: Skin, name: str, animation: Animation) -> BoneClip:
    nodes, shape = Nodes(document, animation), (len(animation.times), 4, 4)
    if (poses := shape[0] * len(skin.nodes)) > MOST_POSES:
        cause = f"{poses:,} poses (frames times bones) is past the limit of {MOST_POSES:,}"
        raise bad_file(document.clips_path, cause, "Shorten the clip.")
    worlds = np.stack([np.broadcast_to(nodes.world(node), shape) for node in skin.nodes.tolist()], axis=1)
    return BoneClip(name, animation.fps, worlds @ np.linalg.pinv(skin.binds))
