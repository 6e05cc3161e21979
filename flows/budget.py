"""`parameterize.max_triangles`, wired. Subdivision gives way first, and only then the inputs themselves."""

from dataclasses import dataclass, replace

from flows.animate import Animated
from flows.correspond import SIDES, Rigged
from flows.morph_settings import MorphSettings
from flows.retarget import has_nodes
from tasks.geometry.topology import shells
from tasks.load.dataset import Inputs
from tasks.model.character import Character
from tasks.model.errors import require
from tasks.model.surface import SurfaceMap
from tasks.remesh.simplify import Simplified, on_input
from tasks.remesh.task import simplify_inputs
from tasks.runtime.shared import shared
from tasks.runtime.submit import result_of

OWN_SHARE = 0.7  # of the budget, for inputs that must be simplified; the rest lets them bend into each other


@dataclass(frozen=True, eq=False)
class SimplifiedInputs(Inputs):
    originals: dict[int, tuple[Simplified, Character]]  # by side


def within_budget(inputs: Inputs, settings: MorphSettings) -> tuple[Inputs, MorphSettings]:
    """The inputs to morph, and the settings to map them with."""
    mapping, pair = settings.parameterize, [inputs.source, inputs.target]
    budget, sides, share = mapping.max_triangles, [0, 1], OWN_SHARE
    if budget is None:
        return inputs, settings
    if settings.schedule.shape == 1 and mapping.refine:  # the result is the target's own mesh
        sides, share, mapping = [1], 1.0, replace(mapping, max_triangles=None)
    elif not mapping.refine:
        sides, share = [0], 1.0
    elif mapping.layers == 1 or (mapping.layers is None and all(map(_is_plain, pair))):
        crowded = sum(len(own.faces) for own in pair) > budget
        sides, mapping = [0], replace(mapping, layers=1) if crowded else mapping
    settings = replace(settings, parameterize=mapping)
    if sum(len(pair[side].faces) for side in sides) <= budget:
        return inputs, settings

    require(
        not settings.dataset.rig,
        f"parameterize.max_triangles={budget} simplifies the inputs, which dataset.rig then no longer fits. "
        "Raise the budget, or leave the rig file out.",
    )
    found = result_of(
        simplify_inputs.submit(shared(tuple(pair[side] for side in sides)), int(share * budget))
    )
    require(
        (least := sum(len(own.character.faces) for own in found)) <= budget,
        f"The inputs' pieces cannot be simplified below {least:,} triangles. Raise "
        "parameterize.max_triangles, or leave parts out with dataset.source_exclude or target_exclude.",
    )
    originals, notes = {}, list(inputs.notes)
    for side, simple in zip(sides, found, strict=True):
        notes.append(
            f"To meet parameterize.max_triangles, the {SIDES[side]} was simplified from "
            f"{len(pair[side].faces):,} to {len(simple.parent):,} triangles. 99% of its vertices are within "
            f"{simple.gap:.2f}% of the diagonal of that mesh, which the other figures are measured against."
        )
        originals[side], pair[side] = (simple, pair[side]), simple.character
    return SimplifiedInputs(pair[0], pair[1], inputs.markers, tuple(notes), originals), settings


def _is_plain(character: Character) -> bool:
    """One piece with no look of its own, as a scan is."""
    has_look = character.appearance and character.appearance.has_color
    return not has_look and shells(character.vertices.shape[1], character.faces).max() == 0


def check_own_file(inputs: Inputs, rigged: Rigged, animated: Animated) -> None:
    require(
        not (isinstance(inputs, SimplifiedInputs) and animated.retargets and has_nodes(rigged, 1)),
        "skinned.glb would be the target's own file, which is over parameterize.max_triangles. Raise the "
        "budget, or add dataset.target_skin=false for a simplified mesh on the common skeleton.",
    )


def on_the_files(surface: SurfaceMap, inputs: Inputs) -> SurfaceMap:
    """For correspondence.npz, whose triangles are those of the user's own meshes."""
    places = [surface.on_source, surface.on_target]
    for side, meshes in inputs.originals.items() if isinstance(inputs, SimplifiedInputs) else ():
        places[side] = on_input(places[side], *meshes)
    return replace(surface, on_source=places[0], on_target=places[1])
