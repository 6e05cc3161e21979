"""Both rigged characters side by side, for checking a pairing at a glance."""

import numpy as np

from tasks.geometry.mesh import unit
from tasks.geometry.nearest import Surface
from tasks.model.arrays import Floats
from tasks.model.proxy import Proxy
from tasks.model.rig import Rig
from tasks.model.sequence import MeshSequence
from tasks.report.camera import Camera, aim
from tasks.report.canvas import Canvas, as_png
from tasks.report.coarsen import coarsen
from tasks.report.framing import frame_clip, view_of
from tasks.report.labels import segment_of
from tasks.report.palette import FAINT_INK, INK, linear, segment_colors
from tasks.report.rays import Caster, rays_from
from tasks.report.render import Renderer

SIZE, BORDER, VERTICES = (640, 560), 70, 60_000
TURN = np.radians(14)  # further round than the preview, to part left limbs from right ones
WHITE = (255, 255, 255)
FONT, LINE_HEIGHT, LEADER = 15, 19, 34


def rigs_png(sequences: tuple[MeshSequence, ...], proxies: tuple[Proxy, ...], rigs: tuple[Rig, ...]) -> bytes:
    view, width = view_of(rigs[0]), SIZE[0] + 2 * BORDER
    canvas = Canvas(2 * width, SIZE[1] + BORDER)
    for side, (sequence, proxy, rig) in enumerate(zip(sequences, proxies, rigs, strict=True)):
        embedding, corner = rig.embedding, (side * width + BORDER, 44)
        mesh = coarsen([sequence.vertices[embedding.frame]], proxy.outward(sequence.faces), VERTICES)
        points = sequence.vertices[embedding.frame][mesh.kept]
        framing = frame_clip(points[None], None, view.axes @ embedding.heading)
        points = framing.place(points, 0)
        camera = aim(points, view.yaw + TURN * np.sign(np.pi / 4 - view.yaw), SIZE)
        colors = linear(segment_colors(embedding.skeleton))[segment_of(proxy, embedding.sections, mesh.kept)]
        canvas.paste(Renderer(mesh.faces, len(points), camera).shoot(points, colors).rgb(), corner)
        _draw_sections(
            canvas, camera, corner, Surface.of(points, mesh.faces), framing.place(rig.sections, 0), rig
        )
        _draw_skeleton(canvas, camera.project(framing.place(rig.rest.joints, 0)) + corner, rig)
        title = f"{('Source', 'Target')[side]}, frame {embedding.frame}"
        canvas.text(((side + 0.5) * width, 26), title, 20)
    return as_png(canvas.finish())


def _draw_sections(
    canvas: Canvas, camera: Camera, corner: tuple[int, int], surface: Surface, points: Floats, rig: Rig
) -> None:
    points = surface.at(surface.nearest(points))
    seen = (
        Caster(surface.points, surface.faces).cast(rays_from(camera.eye, points - camera.eye)).distance
        > 0.997
    )
    pixels = camera.project(points) + corner
    for section in range(1, rig.embedding.skeleton.bones):
        ring = np.arange(len(points))[rig.embedding.sections.span(section)]
        for ends in np.c_[ring, np.roll(ring, -1)]:
            if seen[ends].all():
                canvas.line(pixels[ends], INK, 1.5)


def _draw_skeleton(canvas: Canvas, joints: Floats, rig: Rig) -> None:
    skeleton = rig.embedding.skeleton
    for color, width in ((INK, 4.0), (WHITE, 2.0)):
        for joint in range(1, len(joints)):
            canvas.line(joints[[skeleton.parents[joint], joint]], color, width)
        for place in joints:
            canvas.dot(place, width / 2 + 2, color)
    taken: list[tuple[Floats, float]] = []
    for tip in skeleton.bones + np.argsort(joints[skeleton.bones :, 1]):
        name = skeleton.limb_names[skeleton.limb[tip]]
        half = 0.26 * FONT * len(name) + 4
        place = joints[tip] + LEADER * unit(joints[tip] - joints[0])
        while any(
            abs(place[0] - x) < half + other and abs(place[1] - y) < LINE_HEIGHT for (x, y), other in taken
        ):
            place[1] += 2
        taken.append((place, half))
        reach = np.array([half, LINE_HEIGHT / 2])
        nearest = np.clip(joints[tip], place - reach, place + reach)
        canvas.line([joints[tip], nearest], FAINT_INK, 1)
        canvas.text(place, name, FONT)
