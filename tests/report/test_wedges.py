from dataclasses import replace

import numpy as np
import pytest

from tasks.geometry.colors import colors_at
from tasks.geometry.mesh import area_normals, face_areas, unit
from tasks.geometry.topology import twins
from tasks.model.appearance import FLAT, WHITE, Appearance, Material, Shading, Texture, Wrap
from tasks.model.surface import SurfaceMap, SurfacePoints
from tasks.report import display
from tasks.report.display_colors import morph_colorings
from tasks.report.pixels import albedo, wedge_normals
from tasks.report.textures import Textures, compressed
from tasks.report.wedges import Origins, split_wedges
from tests.creatures import solids
from tests.export.scenes import painted, png, textured, torus


def shown(sequence):
    return display.input_display((sequence,), 0, [sequence.vertices[0]], sequence.faces, 1000)


def normals_of(sequence):
    look = shown(sequence)
    wedges, facets = look.wedges, area_normals(sequence.vertices[0], sequence.faces)
    return unit(wedge_normals(facets, wedges.faces, wedges.groups, wedges.shares))[wedges.faces], unit(facets)


def test_edges_are_hard_only_where_the_input_says_so():
    box = solids.box()
    normals, facets = normals_of(replace(box, appearance=Appearance(shading=Shading(0 * box.faces + FLAT))))
    assert normals == pytest.approx(np.repeat(facets[:, None], 3, axis=1), abs=1e-6)
    assert abs(normals_of(box)[0] - normals).max() > 0.5
    # UV seams split wedges, but not the shading.
    ring = torus(frames=1)
    assert normals_of(textured(ring))[0] == pytest.approx(
        normals_of(replace(ring, appearance=None))[0], abs=1e-6
    )


@pytest.mark.parametrize("wrap", Wrap)
def test_a_pixel_has_the_colour_of_its_point(wrap):
    random, ring = np.random.default_rng(0), torus(frames=1)
    texture = Texture(
        np.frombuffer(png(random.integers(256, size=(256, 256, 3))), np.uint8), "png", wrap, wrap
    )
    ring = replace(ring, appearance=replace(ring.appearance, uvs=4 * ring.appearance.uvs - 1.5))
    ring = painted(ring, Material((1, 0.5, 1), texture), Material((0.2, 0.4, 0.6)))
    where = SurfacePoints(random.integers(len(ring.faces), size=500), random.dirichlet([1, 1, 1], 500))
    wedges, textures = shown(ring).wedges, Textures([ring])
    hits = np.ones(500, np.float32), where.face.astype(np.uint32), where.bary[:, 1:].astype(np.float32)
    colors = albedo(
        *hits, wedges.faces, wedges.paint.copy(), np.ones(1), textures.images(512), textures.wraps()
    )
    assert colors == pytest.approx(colors_at(ring.appearance, where), abs=1e-3)


def test_coarsening_keeps_seams_closed_and_uvs_in_place(monkeypatch):
    monkeypatch.setattr(display, "MOST_WITH_LOOK", 1500)
    ring = textured(torus(frames=1, around=60))
    look = shown(ring)
    assert look.mesh.coarser and not look.blurred and 500 < len(look.mesh.kept) <= 1500
    assert (twins(look.mesh.faces) != -1).all()
    uvs = look.wedges.paint[0, :, 3:5]
    assert face_areas(np.c_[uvs, 0 * uvs[:, 0]], look.wedges.faces).sum() == pytest.approx(0.8**2, rel=0.01)
    cells = np.rint((uvs - 0.1) / 0.8 * 60).astype(int) % 60
    assert np.array_equal(cells @ [60, 1], look.mesh.kept[look.wedges.vertex])

    monkeypatch.setattr(display, "MOST_WITH_LOOK", 300)
    look = shown(ring)
    assert look.blurred and len(look.mesh.kept) <= 300


def test_two_clips_of_one_mesh_both_keep_their_texture():
    ring = textured(torus(frames=1))
    own, rows = SurfacePoints.at_vertices(ring.faces, ring.vertices.shape[1]), np.arange(len(ring.faces))
    pair, identity = (ring, ring), SurfaceMap(ring.faces, own, own, rows, 0 * rows - 1)
    wedges = split_wedges(ring.faces, Origins.of_morph(pair, identity), morph_colorings(pair, identity))
    assert len(wedges.vertex) == 13 * 13 and (wedges.paint[..., 5] == 0).all()
    assert wedges.paint[1, wedges.faces, 3:5] == pytest.approx(ring.appearance.uvs, abs=1e-6)


def test_a_large_noisy_image_is_shrunk_and_held_once():
    noise = Texture(
        np.frombuffer(png(np.random.default_rng(0).integers(256, size=(700, 1500, 3))), np.uint8), "png"
    )
    ring = painted(torus(frames=1), Material(WHITE, noise), Material((1, 0, 0), noise))
    images = Textures([ring, ring]).images(512)
    assert images.shape == (1, 512, 512, 3) and compressed(images[0]).startswith(b"\xff\xd8")
