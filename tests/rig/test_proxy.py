"""Any soup becomes one closed, outward-facing sphere that follows it."""

import numpy as np
import pytest

from tasks.geometry.limb_rings import as_depth
from tasks.model.character import Character
from tasks.model.errors import GeometryError
from tasks.rig.proxy.build import build_proxy
from tasks.rig.proxy.repair import close_surface, distinct_faces, genus, inward_faces, short_handle_loop
from tests.creatures import damage, measures
from tests.creatures.bodies import tube_faces
from tests.rig.mapping import lanky


def torus(rings=24, sides=8):
    around, across = np.meshgrid(*(np.arange(n) * 2 * np.pi / n for n in (rings, sides)), indexing="ij")
    radius = 1 + 0.2 * np.cos(across)
    points = np.stack([radius * np.cos(around), radius * np.sin(around), 0.2 * np.sin(across)], -1)
    grid = np.arange(rings * sides).reshape(rings, sides)
    return points.reshape(-1, 3), tube_faces(np.r_[grid, grid[:1]])


@pytest.mark.parametrize(
    "change",
    [
        damage.inverted,
        damage.mixed_winding,
        damage.with_holes,
        damage.with_handle,
        damage.with_fins,
        damage.with_slivers,
        damage.with_unused_vertices,
        damage.with_shells,
        damage.in_patches,
    ],
)
def test_the_proxy_is_a_sphere_on_the_body_in_every_frame(change):
    clean = lanky(frames=6).sequence
    clip = change(clean).sequence
    proxy, _ = build_proxy(Character.of(clip), 1, 800)
    assert measures.topology(proxy.faces) == measures.SPHERE
    assert len(proxy.handles) == (change is damage.with_handle)
    assert proxy.wrapped == (change is damage.in_patches)
    for frame in (1, 4):
        points = proxy.points(clip.vertices[frame]) * proxy.size
        volume = measures.volume(clean.vertices[frame], clean.faces)
        assert measures.volume(points, proxy.faces) == pytest.approx(volume, rel=0.12)
        assert np.percentile(measures.distance_to(clean, frame, points), 95) < 0.005 * proxy.size


def test_a_mesh_without_area_is_refused():
    with pytest.raises(GeometryError, match="no area"):
        build_proxy(Character(np.zeros((1, 3, 3), np.float32), np.array([[0, 1, 2]])), 0, 500)


@pytest.mark.parametrize("share", [0, 0.3, 0.8, 1])
def test_exactly_the_reversed_triangles_are_found(share):
    clean = lanky().sequence
    faces = damage.mixed_winding(clean, share=share).sequence.faces
    assert np.array_equal(inward_faces(clean.vertices[0].astype(float), faces), (faces != clean.faces).any(1))


def test_repeated_and_degenerate_triangles_are_dropped():
    faces = np.array([[0, 1, 2], [2, 1, 0], [1, 1, 3], [1, 3, 2]])
    assert distinct_faces(faces).tolist() == [True, False, False, True]


def test_a_torus_is_cut_the_short_way_round():
    points, faces = torus()
    loop = short_handle_loop(points, faces)
    assert genus(faces) == 1 and len(loop) == 8
    assert measures.topology(close_surface(points, np.delete(faces, loop // 3, 0)).faces) == measures.SPHERE


def test_a_plateau_beyond_a_limb_has_the_depth_of_its_edge():
    distance = np.linspace(0, 1, 101)
    field, flux = distance.clip(max=0.3), np.where(distance < 0.305, 1, 1e-12)
    assert as_depth(field, distance, flux) == pytest.approx(field)
