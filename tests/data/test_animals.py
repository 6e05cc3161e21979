"""The committed files have the properties that data/README.md states."""

from pathlib import Path

import igl
import numpy as np
import pytest

from data import camel, generate, horse
from data.remesh import area_vectors, diamonds
from tests.creatures.measures import SPHERE, topology, volume

ANIMALS = {"horse": horse, "camel": camel}
each_animal = pytest.mark.parametrize("name", ANIMALS)


def load(name):
    with np.load(Path(generate.__file__).with_name(f"{name}.npz")) as file:
        assert set(file) == {"vertices", "faces", "fps"} and file["fps"] == 24
        assert file["vertices"].dtype == np.float32
        return file["vertices"].astype(float), file["faces"].astype(np.int64)


def footfalls(vertices):
    """[frames] masks of contact for the left hind, right hind, left fore and right fore foot."""
    down = vertices[..., 1] == 0
    x, _, z = vertices.mean(0).T
    return [down[:, (end * z > 0) & (side * x > 0)].any(1) for end in (-1, 1) for side in (1, -1)]


@pytest.mark.parametrize(("name", "frames"), [("horse", 14), ("camel", 28)])
def test_one_closed_well_meshed_surface(name, frames):
    vertices, faces = load(name)
    assert len(vertices) == frames and 5000 <= vertices.shape[1] == len(np.unique(faces)) <= 10_000
    assert topology(faces) == SPHERE
    volumes = [volume(frame, faces) for frame in vertices]
    assert 0 < max(volumes) < 1.08 * min(volumes)
    smallest = np.degrees([igl.internal_angles(frame, faces).min(1) for frame in vertices])
    assert smallest.min() > 3 and np.quantile(smallest, 0.01) > 25


@each_animal
def test_the_loop_closes_with_an_ordinary_step(name):
    vertices, _ = load(name)
    steps = np.linalg.norm(np.roll(vertices, -1, 0) - vertices, axis=2).mean(1)
    assert 0.9 * steps[:-1].min() < steps[-1] < 1.1 * steps[:-1].max()


@each_animal
def test_planted_feet_move_back_at_one_speed(name):
    vertices, _ = load(name)
    following, gait = np.roll(vertices, -1, 0), ANIMALS[name].GAIT
    assert vertices[..., 1].min() == 0
    planted = (vertices[..., 1] == 0) & (following[..., 1] == 0)
    assert planted.sum() > 40 * gait.frames
    assert abs((following - vertices)[planted] - [0, 0, -gait.stride / gait.frames]).max() < 1e-4


def test_the_horse_gallops_in_four_beats_and_a_leap():
    feet = np.array(footfalls(load("horse")[0]))
    landings = (feet & ~np.roll(feet, 1, 1)).argmax(1)
    assert landings[1] < landings[0] < landings[3] < landings[2]
    assert feet.sum(1).tolist() == [4] * 4 and (~feet.any(0)).sum() == 3


def test_the_camel_moves_the_legs_of_one_side_together():
    left_hind, right_hind, left_fore, right_fore = footfalls(load("camel")[0])
    assert np.array_equal(left_hind, left_fore) and np.array_equal(right_hind, right_fore)
    assert np.array_equal(left_hind, np.roll(right_hind, 14)) and (left_hind | right_hind).all()


@each_animal
def test_the_skin_neither_folds_nor_passes_through_itself(name):
    vertices, faces = load(name)
    neighbours, folds = diamonds(faces)[:, 4:], []
    for frame in vertices:
        normals = area_vectors(frame, faces)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        folds.append(np.degrees(np.arccos(normals[neighbours].prod(1).sum(1).clip(-1, 1))))
        just_outside = (frame[faces].mean(1) + 5e-4 * normals)[::8]
        assert igl.fast_winding_number(frame, faces, np.ascontiguousarray(just_outside)).max() < 0.5
    assert (folds - np.median(folds, axis=0)).max() < 55
