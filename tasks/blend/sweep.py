"""Weights that run through the body as a front."""

from dataclasses import dataclass, replace

import numpy as np

from tasks.blend.body import Body
from tasks.geometry.sampling import smoothstep
from tasks.model.arrays import Floats, Ints
from tasks.model.errors import require
from tasks.model.roles import Role
from tasks.model.schedule import ScheduleSettings
from tasks.model.sequence import MeshSequence


@dataclass(frozen=True, eq=False)
class Sweep:
    """Delays are shares of the change. Without a sweep, one zero stands for all the vertices."""

    last: float  # the delay of the far end
    joints: Floats  # [J]
    vertices: Floats  # [N]
    carrier: Floats  # [C] for two layers

    def local(self, weight: Floats | float, delays: Floats) -> Floats:
        """The weight [...] where the delays [k] apply: [..., k]."""
        progress = (np.asarray(weight)[..., None] - delays) / (1 - self.last)
        return smoothstep(progress) if self.last else progress

    def at_vertices(self, vertices: Ints) -> "Sweep":
        return (
            replace(self, vertices=self.vertices[vertices], carrier=self.carrier[:0]) if self.last else self
        )


def make_sweep(source: Body, sequence: MeshSequence, schedule: ScheduleSettings) -> tuple[Sweep, list[str]]:
    """Along the line from the first limb's tip to the other end of the body, in the source's rest pose."""
    joints, names = source.rest_joints, source.skeleton.limb_names
    if not schedule.sweep:
        return Sweep(0.0, np.zeros(len(joints)), np.zeros(1), np.zeros(0)), []
    tips = {name: joints[chain[-1]] for name, chain in zip(names, source.chains(), strict=True)}
    named = dict(zip(source.skeleton.roles, names, strict=True))
    head, tail = named.get(Role.head), named.get(Role.tail)
    first = schedule.sweep_from or head or max(tips, key=lambda name: tips[name] @ source.up)
    require(first in tips, f"schedule.sweep_from: there is no limb {first!r}. There are {', '.join(tips)}.")
    opposite = tips.get({head: tail, tail: head}.get(first) or "")
    axis = (joints[0] if opposite is None else opposite) - tips[first]
    reach = axis @ axis if opposite is not None else ((joints - tips[first]) @ axis).max()
    rest, layers = sequence.vertices[source.rest_frame], source.layers
    # By the carrier, two layers are delayed alike, and a prop like the hand that holds it.
    carrier = layers.of(rest)[2 * len(source.binding.bary) :] if layers else rest[:0]
    handover = source.handover
    places = handover.on_carrier.interpolate(handover.faces, carrier) if handover else source.binding.of(rest)
    delays = [
        schedule.sweep * ((points - tips[first]) @ axis / reach).clip(0, 1)
        for points in (joints, places, carrier)
    ]
    note = f"No head was found, so the sweep starts at {first}. Choose a limb with schedule.sweep_from."
    return Sweep(schedule.sweep, *delays), [] if schedule.sweep_from or first == head else [note]
