"""Names for materials, in formats where two must not share one."""

from collections.abc import Callable

from tasks.export.clip import Clip


def material_names(clip: Clip, legal: Callable[[str], str]) -> list[list[str]]:
    """For each layer, a name for each material: its own made `legal`, and numbered if that is taken."""
    taken: set[str] = set()

    def free(wanted: str) -> str:
        name, number = wanted, 0
        while name in taken:
            number += 1
            name = f"{wanted}_{number:03d}"
        taken.add(name)
        return name

    return [
        [
            free(legal(material.name.strip().encode(errors="replace").decode() or f"material_{k}"))
            for k, material in enumerate(layer.materials)
        ]
        for layer in clip.layers
    ]
