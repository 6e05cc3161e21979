"""Texture images. A mesh whose texture cannot be read is still a good mesh, so failures become notes."""

import io
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from tasks.geometry.colors import pixels_of, with_pixels
from tasks.model.appearance import Texture, UvTransform

UDIM = "<UDIM>"  # in a name, it stands for the number of each tile
FIRST_TILE, TILES_A_ROW, TILE_COUNT = 1001, 10, 100
WIDEST_ATLAS = 8192  # pixels


def decode_texture(data: bytes | None, name: str, notes: list[str]) -> Texture | None:
    """`data` is None for a file that was not found."""
    from PIL import Image

    if data is None:
        notes.append(f"Texture {name} is missing, and is left out.")
        return None

    try:
        image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "TGA", "BMP", "TIFF"))
        image.load()
        if image.format not in ("PNG", "JPEG"):  # the two that every output format accepts
            image.convert("RGBA" if image.has_transparency_data else "RGB").save(
                converted := io.BytesIO(), "PNG"
            )
            data = converted.getvalue()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        notes.append(f"Texture {name} is damaged, too large or of an unknown type, and is left out.")
        return None
    kind = "jpeg" if image.format == "JPEG" else "png"
    return Texture(np.frombuffer(data, np.uint8), kind, name=PureWindowsPath(name).stem)


def decode_tiles(
    tiles: dict[int, bytes | None], name: str, notes: list[str], square: bool = False
) -> Texture | None:
    """UDIM tiles by number as one image, with the transform that fits the UVs to it. Gaps are grey."""
    from PIL import Image

    if not tiles:
        return decode_texture(None, name, notes)
    images = {
        divmod(number - FIRST_TILE, TILES_A_ROW): image
        for number, data in tiles.items()
        if (image := decode_texture(data, name.replace(UDIM, str(number)), notes))
    }
    if set(images) <= {(0, 0)}:
        return images.get((0, 0))
    grid = np.max(list(images), axis=0) + 1
    rows, columns = np.maximum(grid, square * grid.max()).tolist()
    largest = np.max([Image.open(io.BytesIO(tile.image.tobytes())).size for tile in images.values()], axis=0)
    width, height = np.minimum(largest, [WIDEST_ATLAS // columns, WIDEST_ATLAS // rows]).tolist()
    if (largest > [width, height]).any():
        notes.append(f"To fit one image, the tiles of {name} are reduced to {width} by {height} pixels.")
    atlas = Image.new("RGBA", (columns * width, rows * height), "grey")
    for (row, column), tile in images.items():
        pixels = Image.fromarray(pixels_of(tile)).resize((width, height))
        atlas.paste(pixels, (column * width, (rows - 1 - row) * height))
    whole = with_pixels(next(iter(images.values())), np.asarray(atlas))
    return replace(whole, transform=UvTransform(scale=(1 / columns, 1 / rows)))


def placed(texture: Texture, transform: UvTransform) -> Texture:
    """With a file's transform before that of an atlas, which must be square if the first one turns."""
    if fit := texture.transform:
        offset, scale = (
            tuple(np.multiply(own, fit.scale).tolist()) for own in (transform.offset, transform.scale)
        )
        transform = UvTransform(offset, transform.rotation, scale)
    return replace(texture, transform=None if transform == UvTransform() else transform)


def find_beside(owner: Path, name: str) -> Path | None:
    """A file that `owner` names. Exporters often write a path from another machine, so try its end too."""
    relative = Path(name.strip().strip('"').replace("\\", "/").replace("\0", ""))
    for candidate in (owner.parent / relative, owner.parent / relative.name):
        try:
            if candidate.is_file():
                return candidate
        except OSError:
            continue
    return None


def texture_files(owner: Path, name: str) -> dict[int, Path]:
    """By tile. A plain image is the first."""
    numbers = range(FIRST_TILE, FIRST_TILE + (TILE_COUNT if UDIM in name else 1))
    return {
        number: path for number in numbers if (path := find_beside(owner, name.replace(UDIM, str(number))))
    }


def read_texture(owner: Path, name: str, notes: list[str]) -> Texture | None:
    return decode_tiles({k: path.read_bytes() for k, path in texture_files(owner, name).items()}, name, notes)
