"""Where results go, and in which formats."""

from dataclasses import dataclass
from enum import Enum

from tasks.model.errors import require


class Format(Enum):
    npz = "npz"
    glb = "glb"
    usd = "usd"
    abc = "abc"
    obj = "obj"
    ply = "ply"
    pc2 = "pc2"
    mdd = "mdd"
    mp4 = "mp4"
    skinned = "skinned"


class Colors(Enum):
    fade = "fade"  # from the source's look to the target's, with the shape
    source = "source"  # the source's materials and textures throughout
    target = "target"  # the target's, with the target's UVs


@dataclass
class OutputSettings:
    dir: str | None
    formats: list[Format]
    report: bool
    extras: bool
    colors: Colors

    def __post_init__(self) -> None:
        require(self.dir != "", "output.dir is empty. Name a folder, or leave the key out for a new one.")
        names = [str(getattr(kind, "name", kind)) for kind in self.formats]
        for name in names:
            require(
                name in Format.__members__,
                f"output.formats holds {name!r}. Choose from {', '.join(Format.__members__)}.",
            )
        self.formats = [Format[name] for name in dict.fromkeys(names)]
