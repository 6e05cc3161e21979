"""Keep each limb's bones from moving another limb through a cage vertex that lies between them."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from tasks.geometry.laplacian import averaging
from tasks.geometry.sampling import smoothstep
from tasks.model.arrays import Floats, Ints, Mask
from tasks.model.rig import SkeletonEmbedding

REACH_WORTH = 3.0  # what a share of a cage vertex's reach is worth against the same share of its skin
OWNING_SHARE = 0.6  # of the skin weight: a limb has the torso to itself where it has this much


class Territories(NamedTuple):
    skin: Floats  # [P, J]
    member: Mask  # [J, L] the limb of each bone
    inside: Mask  # [P, L] the limb of each proxy vertex
    welcome: Floats  # [P, L] 0 in the other limbs, rising to 1 away from them

    @staticmethod
    def of(embedding: SkeletonEmbedding, skin: Floats) -> "Territories":
        limb = embedding.skeleton.limb
        member = limb[:, None] == np.arange(limb.max() + 1)
        inside = member[embedding.sections.labels]
        claims = np.maximum(skin @ member / OWNING_SHARE, inside)
        rivals = claims.sum(axis=1, keepdims=True) - claims
        return Territories(skin, member, inside, smoothstep((1 - rivals).clip(0, 1)))

    def settle(self, seats: Ints, weights: sp.csr_matrix) -> tuple[sp.csr_matrix, sp.csr_matrix]:
        """The cage's skin [C, J] and its weights on the proxy [C, P], without any pull across limbs.

        A cage vertex that follows one limb and reaches another lets go of the first or fades out before the
        second, whichever costs less.
        """
        skin, reached = self.skin[seats], weights @ self.inside > 0
        shares = skin @ self.member
        contested = (shares > 0) & (reached.sum(axis=1, keepdims=True) > reached)
        loyal = contested & (shares > REACH_WORTH * (1 - averaging(weights) @ self.welcome))
        skin = np.where((contested & ~loyal) @ self.member.T, 0, skin)
        skin[skin.sum(axis=1) == 0, 0] = 1  # the root takes those that have no bone left
        weights = weights.copy()
        for vertex, limb in np.argwhere(loyal):
            span = slice(*weights.indptr[vertex : vertex + 2])
            # Not quite zero, for surface that nothing else reaches.
            weights.data[span] *= self.welcome[weights.indices[span], limb] + 1e-12
        return sp.csr_matrix(skin / skin.sum(axis=1, keepdims=True)), weights
