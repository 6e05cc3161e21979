"""Find a character's features: gather candidates of every form, and name the likely ones."""

from dataclasses import replace

import numpy as np

from tasks.geometry.curves import curve_normal
from tasks.geometry.lids import lid_edge
from tasks.geometry.limb_rings import with_tips
from tasks.geometry.mesh import area_normals, lengths, unit
from tasks.geometry.nearest import Surface
from tasks.geometry.on_proxy import seats
from tasks.model.anatomy import Anatomy
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.features import Feature, Kind, Site
from tasks.model.roles import Slot
from tasks.model.sequence import MeshSequence
from tasks.rig.features.candidate import Candidate, Form
from tasks.rig.features.cloth import as_cloth
from tasks.rig.features.head import Head, find_head
from tasks.rig.features.holes import hole_candidates
from tasks.rig.features.naming import Named, name_ears, name_face
from tasks.rig.features.protrusions import protrusion_candidates
from tasks.rig.features.spots import spot_candidates

EYE_REACH, FACE_REACH = 3.0, 1.0  # in the head's radii
EAR_REACH, BORDER_REACH = 0.14, 0.02  # in sqrt(area), besides what its own size adds
SHEET, NEARLY = 0.4, 0.8  # the share of a sheet's area that faces one way, and a cosine
EAR_RELIEF, EAR_THINNESS = 0.7, 0.4  # a corner of a helmet has neither


def with_features(sequence: MeshSequence, anatomy: Anatomy, rims: list[Ints], cropped: Mask) -> Anatomy:
    """`cropped` marks the proxy's vertices at a large border, whose corners are no ears."""
    head, points = find_head(anatomy), anatomy.points
    holes = hole_candidates(anatomy.proxy, rims, head.axes[:, 0])
    tip, front = anatomy.plans[0].tips[Slot.head.value], points[head.skull] @ head.axes[:, 2]
    skull = np.r_[points[head.skull], [points[tip] if head.muzzled else points[head.skull][front.argmax()]]]
    ears = name_ears(_standing_out(anatomy, head, skull[-1], cropped), head, skull[-1])
    on_head = [hole for hole in holes if head.skull[anatomy.proxy.vertex_near(hole.rim)].all()]
    face = name_face(spot_candidates(sequence, anatomy, head) + on_head, ears, head, skull)
    eyes = [named for named in face if named.kind is Kind.eye]
    ears = [ear for ear in ears if all(lengths(ear.centre - eye.centre) > 1.5 * ear.radius for eye in eyes)]
    named_rims = {int(member.rim[0]) for named in face for member in named.members if len(member.rim)}
    borders = [Named(Kind.border, (hole,), 1.0) for hole in holes if hole.rim[0] not in named_rims]
    features = tuple(_feature(named, sequence, anatomy, head) for named in (*face, *ears, *borders))
    if eyes and anatomy.plans[0].face >= 0 and tip >= 0:
        plan = replace(anatomy.plans[0], face=_nose(points, head, features[0], anatomy.proxy.faces))
        anatomy = with_tips(anatomy, np.r_[anatomy.limbs.tips, np.setdiff1d(plan.face, anatomy.limbs.tips)])
        anatomy = replace(anatomy, plans=(plan, *anatomy.plans[1:]))
    return replace(anatomy, features=features)


def facing_forward(
    sequence: MeshSequence, anatomy: Anatomy, rims: list[Ints], cropped: Mask, stated: bool
) -> Anatomy:
    """As `with_features`, for a body without limbs.

    Unless its forward axis is `stated`, a sheet faces its front, and a head where its eyes are.
    """
    proxy, (left, up, usual) = anatomy.proxy, anatomy.axes.T
    front = area_normals(proxy.pose / proxy.size, proxy.outward(sequence.faces)[proxy.body]).sum(axis=0)
    if rims and lengths(front) > SHEET:
        level = unit(front) - (unit(front) @ up) * up
        forward = usual if stated or lengths(level) < 0.5 or unit(level) @ usual > NEARLY else unit(level)
        sheet = with_features(sequence, replace(anatomy, forward=forward), rims, cropped)
        return sheet if _has_eyes(sheet) else as_cloth(sheet, rims[0], unit(front))
    turned = []
    for forward in (usual,) if stated else (usual, -usual, left, -left):
        turned.append(with_features(sequence, replace(anatomy, forward=forward), rims, cropped))
        if _has_eyes(turned[-1]):
            return turned[-1]
    return turned[0]


def _standing_out(anatomy: Anatomy, head: Head, front: Floats, cropped: Mask) -> list[Candidate]:
    sharp = ((anatomy.relief > EAR_RELIEF) | (anatomy.thinness > EAR_THINNESS)) & ~cropped
    found = [one for one in protrusion_candidates(anatomy, head) if sharp[one.vertex]]
    if not (head.muzzled and anatomy.bound):
        return found
    # Feelers and fangs reach beyond the muzzle. A rig may count the ears as neck, but plates come in rows.
    found = [one for one in found if (one.centre - front) @ head.axes[:, 2] < 0]
    return [one for one in found if head.skull[one.vertex] or len(found) == 2]


def _has_eyes(anatomy: Anatomy) -> bool:
    return any(feature.kind is Kind.eye for feature in anatomy.features)


def _nose(points: Floats, head: Head, eyes: Feature, faces: Ints) -> int:
    """What meets a muzzle must lie between and under the eyes, or the two would pull against each other."""
    left, right = head.local(np.concatenate([eye.on_proxy.interpolate(faces, points) for eye in eyes.sites]))
    wanted = (left + right) / 2 - [0, min(0.3 * lengths(left - right), 0.2), 0]
    aside, up, ahead = (head.local(points) - wanted).T
    return int(np.where(head.skull, ahead - 3 * np.hypot(aside, up), -np.inf).argmax())


def _feature(named: Named, sequence: MeshSequence, anatomy: Anatomy, head: Head) -> Feature:
    reach = {
        Kind.eye: EYE_REACH * head.radius,
        Kind.ear: EAR_REACH + 4 * named.radius,
        Kind.horn: EAR_REACH + 2 * named.radius,
        Kind.border: BORDER_REACH + named.radius,
    }.get(named.kind, FACE_REACH * head.radius)
    sites = tuple(_site(member, named.kind, sequence, anatomy) for member in named.members)
    return Feature(named.kind, sites, named.radius, reach)


def _site(found: Candidate, kind: Kind, sequence: MeshSequence, anatomy: Anatomy) -> Site:
    proxy, rim, none = anatomy.proxy, found.rim, np.arange(0)
    if found.seen is not None:
        return Site(seats(proxy, sequence.faces, found.seen), found.seen, none, none)
    surface = Surface.of(anatomy.points, proxy.faces)
    if found.form is Form.protrusion:
        return Site(
            surface.walk(surface.face_at(np.array([found.vertex])), found.centre[None]), None, none, none
        )
    points, faces = proxy.pose.astype(float) / proxy.size, proxy.welded[sequence.faces[proxy.body]]
    middle = surface.nearest(found.centre[None], -curve_normal(points[rim])[None], found.radius)
    return Site(middle, None, rim, none if kind is Kind.border else lid_edge(points, faces, rim))
