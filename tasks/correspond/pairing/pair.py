"""Pair the limbs of two characters and place their joints."""

import numpy as np

from tasks.correspond.pairing.alignment import align_limbs
from tasks.correspond.pairing.joints import choose_joints
from tasks.correspond.pairing.naming import name_limbs
from tasks.correspond.pairing.ranking import Candidate, rank_pairings
from tasks.correspond.pairing.side import Side
from tasks.correspond.spines import Torso, limb_groups, spine_joints
from tasks.model.arrays import Floats, Ints
from tasks.model.correspondence import LimbCorrespondence, LimbPair, PairingConfidence, Spine
from tasks.model.rig_settings import RigSettings

COST_SCALE = 0.15  # a lead of this much in cost makes the odds e to 1


def pair_up(
    source: Side, target: Side, votes: Floats | None, settings: RigSettings
) -> tuple[LimbCorrespondence, PairingConfidence]:
    ranked = rank_pairings(source, target, votes, settings.pairings_fitted)
    best = ranked[0]._replace(target=align_limbs(source, target, *ranked[0][:3]))
    names = name_limbs(source)
    tips = [
        side.anatomy.proxy.input_near(side.anatomy.limbs.tips[rings.limbs]).tolist()
        for side, rings in ((source, best.source), (target, best.target))
    ]
    limbs = []
    for row, limb in enumerate(best.source.limbs):
        chosen = [0, *choose_joints(best.source, best.target, row, settings.bone_length)]
        depths = np.c_[best.source.depth[row, chosen], best.target.depth[row, chosen]].round(4).tolist()
        limbs.append(
            LimbPair(
                names[limb], (tips[0][row], tips[1][row]), tuple(depths[0]), tuple(map(tuple, depths[1:]))
            )
        )
    rest = int(source.anatomy.frames[best.poses[0]]), int(target.anatomy.frames[best.poses[1]])
    correspondence = LimbCorrespondence(
        tuple(limbs), _spines(source, best, limbs, settings.bone_length), rest
    )
    unpaired = len(source.bulk) - len(limbs), len(target.bulk) - len(limbs)
    if len(ranked) == 1:
        return correspondence, PairingConfidence(1.0, "none", unpaired)
    confidence = 1 / (1 + np.exp((best.cost - ranked[1].cost) / COST_SCALE))
    return correspondence, PairingConfidence(float(confidence), _difference(best, ranked[1], names), unpaired)


def _spines(source: Side, best: Candidate, limbs: list[LimbPair], bone_length: float) -> tuple[Spine, ...]:
    anatomy, names = source.anatomy, [limb.name for limb in limbs]
    depth = anatomy.limbs.depth[best.source.limbs]
    torso = Torso(anatomy.points, anatomy.proxy.faces, depth, best.source.depth[:, 0])
    bases = best.source.centre[anatomy.typical, :, 0]
    groups = limb_groups(bases, names.index("head") if "head" in names else None)
    spines = (
        Spine(tuple(names[limb] for limb in g), spine_joints(torso.field(g).length, bone_length))
        for g in groups
    )
    return tuple(spine for spine in spines if spine.joints)


def _difference(best: Candidate, second: Candidate, names: list[str]) -> str:
    def partners(one: Ints, other: Ints) -> dict[int, int]:
        return dict(zip(one.tolist(), other.tolist(), strict=True))

    chosen, other = (
        partners(best.source.limbs, best.target.limbs),
        partners(second.source.limbs, second.target.limbs),
    )
    called = {partner: f"the target's {names[limb]}" for limb, partner in chosen.items()}
    return ", ".join(
        f"{names[limb]} to {called.get(other[limb], 'a limb now unpaired')}"
        if limb in other
        else f"{names[limb]} unpaired"
        for limb in range(len(names))
        if chosen.get(limb) != other.get(limb)
    )
