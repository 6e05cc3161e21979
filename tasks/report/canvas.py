"""Smooth lines and text over pictures. Pillow's lines are jagged, so they are drawn large and reduced."""

import functools
import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tasks.model.arrays import Floats, Ints
from tasks.report.palette import INK, PAPER

ZOOM = 2
Point = tuple[float, float] | Floats
_font = functools.cache(ImageFont.load_default)


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self._picture = Image.new("RGB", (width, height), PAPER)
        self._texts: list[tuple[Point, str, int, tuple, str]] = []

    @functools.cached_property
    def _overlay(self) -> Image.Image:
        return Image.new("RGBA", (ZOOM * self._picture.width, ZOOM * self._picture.height))

    def paste(self, picture: Ints, corner: tuple[int, int]) -> None:
        self._picture.paste(Image.fromarray(picture), corner)

    def line(self, points: Floats | list, color: tuple, width: float) -> None:
        flat = (ZOOM * np.asarray(points, float)).ravel().tolist()
        ImageDraw.Draw(self._overlay).line(flat, color, round(ZOOM * width), "curve")

    def dot(self, centre: Point, radius: float, color: tuple) -> None:
        ImageDraw.Draw(self._overlay).circle((ZOOM * centre[0], ZOOM * centre[1]), ZOOM * radius, color)

    def text(self, place: Point, text: str, size: int, color: tuple = INK, anchor: str = "mm") -> None:
        self._texts.append((place, " ".join(text.split()), size, color, anchor))

    def finish(self) -> Image.Image:
        if "_overlay" in vars(self):
            overlay = self._overlay.reduce(ZOOM)
            self._picture.paste(overlay, mask=overlay)
        pen = ImageDraw.Draw(self._picture)
        for (x, y), text, size, color, anchor in self._texts:
            pen.text((x, y), text, color, _font(size), anchor, stroke_width=2, stroke_fill=PAPER)
        return self._picture


def as_png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=3)
    return file.getvalue()
