"""Two layers: each end is that input, nothing opens in between, and the look changes gradually."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.spatial import KDTree

from tasks.geometry.mesh import area_normals, diagonal, face_areas, lengths, unit
from tasks.model.appearance import Appearance, Material
from tasks.model.errors import MeshmorphError
from tasks.remesh.tuck import cut_loose
from tasks.report.rays import Caster, rays_from
from tests.blend.staging import Pair, misfit
from tests.creatures import resample
from tests.creatures.puppets import beast, equipped, person, write_puppet
from tests.rig.mapping import Mapping, lanky, stocky, usual

CASES = "props to beast", "low-poly", "props to props", "recoloured"


def in_color(sequence, color):
    return replace(sequence, appearance=Appearance((Material(color),), np.zeros(len(sequence.faces), int)))


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    def puppet(body, **options):
        return write_puppet(tmp_path_factory.mktemp("puppet") / "puppet.glb", body, **options)[0]

    @cache
    def stage(case):
        if case == "low-poly":
            inputs = (resample.decimated(body).sequence for body in (lanky(frames=6), stocky(frames=5)))
        elif case == "recoloured":
            inputs = (in_color(puppet(equipped(person(legs=legs))), (legs, 0, 0)) for legs in (1.0, 0.7))
        else:
            other = beast() if case == "props to beast" else equipped(person(legs=0.6, head=1.6, fingers=2))
            inputs = puppet(equipped(person())), puppet(other, one_skin=case == "props to beast")
        pair = Pair.of(*inputs)
        return pair, pair.animate().morph

    return stage


def rays_at(points):
    """Through random places in the box round the points, from all sides."""
    random = np.random.default_rng(0)
    through, ahead = (
        random.uniform(points.min(0), points.max(0), (60_000, 3)),
        unit(random.normal(size=(60_000, 3))),
    )
    return rays_from(through - 2 * diagonal(points) * ahead, ahead)


def seen(points, faces):
    """The triangle that each ray hits, and whether it shows its back."""
    rays = rays_at(points)
    face = Caster(points, faces).cast(rays).face
    hit = face < len(faces)
    return face[hit], (area_normals(points, faces)[face[hit]] * rays[hit, 3:]).sum(axis=1) > 0


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("side", [0, 1])
def test_each_end_is_that_input_and_nothing_else(staged, case, side):
    pair, morph = staged(case)
    clip, surface, timeline = pair.rigged.sequences[side], pair.surface, morph.timeline
    truth = clip.vertices[round((timeline.source_time, timeline.target_time)[side][-side])].astype(float)
    places = pair.compatible(side, [truth])[0]
    assert misfit(morph.sequence.vertices[-side].astype(float), places).max() < 1e-3
    own = surface.subdivision(side, clip.faces)
    covered = np.bincount(own.parent, face_areas(places, surface.faces[own.rows]), len(clip.faces))
    np.testing.assert_allclose(covered, face_areas(truth, clip.faces), atol=1e-7 * diagonal(truth) ** 2)
    rays = rays_at(truth)
    wanted, got = (
        Caster(*mesh).cast(rays).distance for mesh in ((truth, clip.faces), (places, surface.faces))
    )
    either = np.isfinite(wanted) | np.isfinite(got)
    assert np.mean(np.abs(wanted[either] - got[either]) > 0.005 * diagonal(truth)) < 0.002


@pytest.mark.parametrize("case", CASES)
def test_no_inside_shows_and_the_targets_layer_comes_out_gradually(staged, case):
    pair, morph = staged(case)
    shares = []
    for weight in (0.1, 0.3, 0.5, 0.7, 0.9):
        frame = np.abs(morph.timeline.shape_weight - weight).argmin()
        face, back = seen(morph.sequence.vertices[frame], pair.surface.faces)
        assert back.mean() < 0.003
        shares.append((pair.surface.target_parent[face] >= 0).mean())
    assert shares[0] < 0.03 and shares[-1] > 0.97 and 0.25 < shares[2] < 0.75 and (np.diff(shares) > 0).all()
    assert morph.shown[0].tolist() == [True, False] and morph.shown[-1].tolist() == [False, True]
    assert morph.shown.any(axis=1).all()


def on_prop(pair, side, name):
    """The vertices of the layer's triangles on that part."""
    clip, surface = pair.rigged.sequences[side], pair.surface
    own = surface.subdivision(side, clip.faces)
    return np.unique(surface.faces[own.rows[clip.face_part[own.parent] == clip.parts.index(name)]])


def test_a_prop_without_a_partner_shrinks_into_the_hand_that_holds_it(staged):
    pair, morph = staged("props to beast")
    sword, frames = on_prop(pair, 0, "Cube.001"), morph.sequence.vertices
    body = np.unique(pair.surface.faces[pair.surface.target_parent >= 0])
    sizes = np.array([lengths(frame[sword] - frame[sword].mean(axis=0)).max() for frame in frames])
    assert np.diff(sizes).max() < 0.01 * sizes[0] and sizes[-1] < 1e-5 * sizes[0]
    # Its corners are at its ends, and the nearest is a fifth of its length from the hand.
    for frame, size in zip(frames, sizes, strict=True):
        assert KDTree(frame[body]).query(frame[sword])[0].min() < 0.25 * size + 0.02


@pytest.mark.parametrize("name", ["Cube.001", "Cone", "Cape"])
def test_props_at_like_places_become_each_other(staged, name):
    pair, _ = staged("props to props")
    for side, places in enumerate((pair.surface.on_target, pair.surface.on_source)):
        other = pair.rigged.sequences[1 - side]
        assert (other.face_part[places.face[on_prop(pair, side, name)]] == other.parts.index(name)).all()


def test_a_sweep_keeps_the_patches_of_a_layer_joined_while_it_is_on_top(staged):
    pair, _ = staged("props to beast")
    run = pair.play(sweep=0.5)
    start, handover = run.vertices[0], pair.surface.handover
    twins = KDTree(start).query_pairs(1e-9, output_type="ndarray")
    twins = twins[(handover.layer[twins] == 0).all(axis=1)]
    frame = run.vertices[np.abs(run.timeline.shape_weight - 0.15).argmin()]
    assert len(twins) > 100 and lengths(frame[twins[:, 0]] - frame[twins[:, 1]]).max() < 1e-5


def test_plain_dense_meshes_need_one_layer_and_a_colour_needs_two():
    assert not usual().surface.layered
    surface = Mapping(usual().source, in_color(usual().target.sequence, (1, 0, 0))).surface
    assert surface.layered and "the target has a look of its own" in surface.notes[0]


def test_one_mesh_in_two_looks_maps_each_vertex_of_both_layers_to_itself(staged):
    pair, _ = staged("recoloured")
    frames = pair.rigged.sequences[1].vertices[:1]
    np.testing.assert_allclose(pair.compatible(1, frames), np.tile(frames, (2, 1)), atol=1e-6)


def test_the_settings_overrule_the_choice_of_layers():
    assert usual().remapped(parameterize={"layers": 2}).surface.layered
    coarse = Mapping(lanky(), resample.decimated(stocky()), parameterize={"layers": 1})
    assert not coarse.surface.layered
    exact = coarse.remapped(parameterize={"refine": False}).surface
    assert len(exact.faces) == len(lanky().sequence.faces) and not exact.layered
    with pytest.raises(MeshmorphError, match="rules out"):
        coarse.remapped(parameterize={"refine": False, "layers": 2})


@pytest.mark.parametrize("seed", range(5))
def test_cutting_patches_loose_moves_no_triangle_and_shrinks_only_theirs(seed):
    random, faces = np.random.default_rng(seed), lanky().sequence.faces
    count = faces.max() + 1
    ends = np.where(random.random(len(faces)) < 0.3, random.integers(0, 9, len(faces)), -1)
    cut, original, final = cut_loose(faces, ends, count)
    assert (original[cut] == faces).all() and (original[:count] == np.arange(count)).all()
    assert (final[cut] == np.where(ends[:, None] < 0, cut, ends[:, None])).all()
