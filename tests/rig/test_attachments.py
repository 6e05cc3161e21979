"""Which shells of a character without a rig are carried."""

import numpy as np
import pytest

from tasks.geometry.mesh import face_areas
from tasks.model.character import Character
from tasks.rig.proxy.attachments import find_attachments
from tests.creatures import solids


@pytest.mark.parametrize(("radius", "is_carried"), [(0.45, False), (0.15, True)], ids=["a head", "a bead"])
def test_a_rigid_piece_on_the_end_of_a_swaying_body(radius, is_carried):
    body, ball = solids.lathed(np.c_[np.r_[0, [0.3] * 80, 0], np.linspace(-4, 0, 82)]), solids.sphere()
    piece = radius * ball.vertices[0] / np.abs(ball.vertices).max() + (0, radius, 0)
    points, faces = np.r_[body.vertices[0], piece], np.r_[body.faces, ball.faces + body.vertices.shape[1]]
    below = (-0.1 - points[:, 1]).clip(0)
    frames = np.array([points + np.outer(sway * below, (1, 0, 0)) for sway in (0, 0.5, -0.5)])
    frames /= np.sqrt(face_areas(points, faces).sum())
    shell = np.repeat([0, 1], [len(body.faces), len(ball.faces)])
    found = find_attachments(Character(frames, faces), frames[0], frames, shell)
    assert found.tolist() == [False, is_carried]
