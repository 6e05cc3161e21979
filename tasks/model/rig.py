"""A skeleton with a cross-section at each joint, and the cage that it drives."""

from dataclasses import dataclass

import scipy.sparse as sp

from tasks.model.arrays import Floats, Ints
from tasks.model.roles import Role


@dataclass(frozen=True, eq=False)
class Skeleton:
    """One tree for both characters. Parents come before their children.

    Joint 0 is the middle of the root segment. Joint b, for 0 < b < `bones`, is the centre of the section
    where segment b begins, and bone b is that segment. The remaining joints are the limbs' tips.
    """

    names: tuple[str, ...]  # [J]
    parents: Ints  # [J] -1 for the root
    limb: Ints  # [J] the number of the limb that holds each joint, or -1 in the torso
    bones: int
    limb_names: tuple[str, ...]  # [L]
    roles: tuple[Role, ...]  # [L]


@dataclass(frozen=True, eq=False)
class Sections:
    """Closed curves on a proxy, as points on its edges. Section b starts segment b; section 0 is empty."""

    labels: Ints  # [P] the segment of each proxy vertex
    starts: Ints  # [bones + 1] section b is the points starts[b]:starts[b + 1], with segment b on its left
    edges: Ints  # [Q, 2] the proxy vertex inside the section, then the one outside
    shares: Floats  # [Q] how far each point is along its edge

    def span(self, section: int) -> slice:
        return slice(self.starts[section], self.starts[section + 1])

    def interpolate(self, values: Floats) -> Floats:
        """Values [P, d] on the proxy's vertices, at the sections' points."""
        inside, outside = values[self.edges[:, 0]], values[self.edges[:, 1]]
        return inside + self.shares[:, None] * (outside - inside)


@dataclass(frozen=True, eq=False)
class SkeletonEmbedding:
    """One character's share of the common skeleton, in its rest frame."""

    skeleton: Skeleton
    frame: int
    sections: Sections
    splits: Floats  # [bones, 4] where each section is split into arcs, as shares of its length from its start
    tips: Ints  # [J - bones] proxy vertices
    frames: Floats  # [J, 3, 3] each bone's local axes as columns. They match those of the other character.
    up: Floats  # [3]
    heading: Floats  # [3, 3] the rotation about the origin that makes the clip stand and face like the source


@dataclass(frozen=True, eq=False)
class Pose:
    """A rig in one frame, in the input's own units and axes."""

    joints: Floats  # [J, 3]
    rotations: Floats  # [J, 3, 3] how each bone has turned since the rest frame; a tip turns with its parent
    cage: Floats  # [C, 3]


@dataclass(frozen=True, eq=False)
class CageFit:
    """What is computed once so that carrying the rig to a frame is a few matrix products."""

    sources: Ints  # [k] the input's vertices that the proxy follows
    carrier: sp.csr_matrix  # [P, k] proxy vertices from those
    points: Floats  # [P, 3] the proxy at rest
    joint_weights: sp.csr_matrix  # [J, P]
    moments: sp.csr_matrix  # [3 J, P] gives each bone's covariance with its rest shape
    hanging: sp.csr_matrix  # [C, 3 J] the bones' share of the right-hand side, from their rotations
    gather: sp.csr_matrix  # [C, P] the proxy's share of it
    inverse: Floats  # [C, C] of the regularised normal equations


@dataclass(frozen=True, eq=False)
class Rig:
    embedding: SkeletonEmbedding
    size: float  # sqrt(area), in the input's units
    rest: Pose
    sections: Floats  # [Q, 3] their curves in the rest frame
    cage_faces: Ints  # [c, 3] a closed surface round the rest frame
    skin: sp.csr_matrix  # [C, J] the bones that each cage vertex follows; rows sum to 1
    coordinates: sp.csr_matrix  # [n, C] float32; `coordinates @ pose.cage` rebuilds the input's vertices
    fit: CageFit
    cage_errors: tuple[float, ...]  # worst sampled frame's RMS in % of the diagonal, after each refinement
    outside: int  # vertices of the rest frame that the cage fails to enclose
