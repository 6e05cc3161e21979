"""Alembic archives. The library crashes on some damaged files, so this runs in a process of its own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from alembic3d import Abc, AbcGeom

from tasks.load.alembic_mesh import AlembicMesh
from tasks.load.alembic_samples import Samples, visibility
from tasks.load.checks import bad_file, cut_off
from tasks.load.scene_clip import SceneClip
from tasks.load.visibility import SHOWN, Switch
from tasks.model.character import Character

OTHER_SHAPES = {"Points": AbcGeom.IPoints, "Curves": AbcGeom.ICurves, "NuPatch": AbcGeom.INuPatch}


def read_alembic(path: Path) -> Character:
    archive, notes = _open(path), list[str]()
    meshes, others = [], set()
    for parent, child, transforms, shown in _objects(path, archive.getTop(), (), SHOWN):
        header = child.getHeader()
        others |= {name for name, kind in OTHER_SHAPES.items() if kind.matches(header) and shown.values.any()}
        for kind in (AbcGeom.IPolyMesh, AbcGeom.ISubD):
            if kind.matches(header):
                # Maya and Blender give the name that the artist chose to the transform above a shape.
                is_only_shape = transforms and parent.getNumChildren() == 1
                name = (parent if is_only_shape else child).getName()
                mesh = AlembicMesh(path, kind(parent, child.getName()), name, transforms, shown, notes)
                if mesh.has_faces:
                    meshes.append(mesh)
                else:
                    others.add("Mesh without faces")
    return SceneClip(path, meshes, others, notes).character()


def _open(path: Path) -> Any:
    with path.open("rb") as file:
        start = file.read(6)
    if start.startswith(b"\x89HDF"):
        raise bad_file(path, "it is in Alembic's old HDF5 form", "Export it again as Ogawa.")
    if start != b"Ogawa\xff":
        raise cut_off(path, "it does not begin as a finished Alembic file does")
    return Abc.IArchive(str(path))


def _objects(
    path: Path, parent: Any, transforms: tuple[Samples, ...], shown: Switch
) -> Iterator[tuple[Any, Any, tuple[Samples, ...], Switch]]:
    """Every object below, with its parent, the transforms from the root down to it, and its visibility."""
    for child in map(parent.getChild, range(parent.getNumChildren())):
        above, own = transforms, visibility(path, child, shown)
        if AbcGeom.IXform.matches(child.getHeader()):
            above += (Samples(path, AbcGeom.IXform(parent, child.getName()).getSchema()),)
        yield parent, child, above, own
        yield from _objects(path, child, above, own)
