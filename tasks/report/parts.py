"""What becomes of each of an input's parts."""

import numpy as np

from tasks.model.character import Character
from tasks.model.proxy import Binding, Proxy
from tasks.model.report import PartFacts


def part_facts(character: Character, proxy: Proxy) -> tuple[PartFacts, ...]:
    """A part whose shells are bound in several ways has an entry for each."""
    part = np.zeros(len(character.faces), np.int64) if character.face_part is None else character.face_part
    rows, counts = np.unique(part * len(Binding) + proxy.binding, return_counts=True)
    names = character.parts or ("mesh",)
    return tuple(
        PartFacts(names[row // len(Binding)], Binding(row % len(Binding)), count)
        for row, count in zip(rows.tolist(), counts.tolist(), strict=True)
    )
