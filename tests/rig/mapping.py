"""Rig and map two bodies as the flow does, and judge the map."""

from functools import cache, cached_property

import numpy as np

import tests.inline  # noqa: F401
from benchmarks.map_score import Mesh, Overlay
from flows import correspond
from flows.compose import defaults
from tasks.geometry.mesh import lengths
from tasks.load.settings import DatasetSettings
from tasks.model.character import Character
from tasks.model.markers import Markers
from tasks.model.rig_settings import RigSettings
from tasks.parameterize.settings import ParameterizeSettings
from tasks.remesh.pipeline import LEAST_SPARE
from tasks.remesh.tuck import UNDER_PIECES
from tasks.runtime.submit import result_of
from tasks.segment.settings import SegmentSettings
from tests.creatures import bodies
from tests.creatures.creature import as_creature


@cache
def body(kind="quadruped", **options):
    return getattr(bodies, kind)(**options)


def lanky(**options):
    return body(legs=1.25, neck=1.3, girth=0.85, **options)


def stocky(**options):
    return body(legs=0.85, length=1.15, girth=1.2, tail=0.7, seed=1, **options)


class Mapping:
    """Each stage is computed when it is first asked for."""

    def __init__(
        self, source, target, markers=None, *, segment=None, parameterize=None, rigged=None, **dataset
    ):
        self.source, self.target = as_creature(source), as_creature(target)
        self._settings = (
            defaults(SegmentSettings, **segment or {}),
            defaults(ParameterizeSettings, **parameterize or {}),
        )
        self.sequences = Character.of(self.source.sequence), Character.of(self.target.sequence)
        self.rigged = rigged or correspond.rig(
            *self.sequences, markers, defaults(DatasetSettings, **dataset), defaults(RigSettings)
        )
        self.correspondence, self.pairing = self.rigged.correspondence, self.rigged.pairing

    def remapped(self, segment=None, parameterize=None):
        """The same rigs under other settings."""
        return Mapping(
            self.source, self.target, segment=segment, parameterize=parameterize, rigged=self.rigged
        )

    @cached_property
    def _cut(self):
        return correspond.segment(self.rigged, self._settings[0])

    @property
    def segmentation(self):
        return result_of(self._cut)

    @cached_property
    def mapped(self):
        return correspond.parameterize(self.rigged, self._cut, self._settings[1])

    @property
    def surface(self):
        return self.mapped.surface_map

    @cached_property
    def overlay(self):
        source, target = (
            Mesh.of(sequence)._replace(faces=proxy.outward(sequence.faces))
            for sequence, proxy in zip(self.sequences, self.rigged.proxies, strict=True)
        )
        on_source, on_target = (
            Mesh(Mesh.of(sequence).at(where), self.surface.faces)
            for sequence, where in zip(
                self.sequences, (self.surface.on_source, self.surface.on_target), strict=True
            )
        )
        return Overlay(source, target, on_source, on_target)

    @cached_property
    def figures(self):
        return self.overlay.figures(samples=5000)

    def misses(self, pairs):
        """For vertex pairs [k, 2], the straight distance from each image to its place, in sqrt(area)."""
        overlay, (one, other) = self.overlay, np.transpose(pairs)
        images = overlay.images(overlay.source.points[one])
        return lengths(images - overlay.target.points[other]) / overlay.target.size

    def tip_misses(self):
        names = [name for name in self.source.tips if name in self.target.tips]
        pairs = [(self.source.tips[name], self.target.tips[name]) for name in names]
        return dict(zip(names, self.misses(pairs).tolist(), strict=True)) if names else {}

    def check(self, *, gap=0.3, worst_gap=1.0, flipped=0.3, vanished=0.5, tip=0.08):
        """What every map owes: each end is that input, no limb goes wrong, and the mesh stays small."""
        in_pieces = any(proxy.wrapped for proxy in self.rigged.proxies)
        limits = {
            # On a body in pieces, the target's layer may end a little under the source's surface.
            "source_gap_p99": 100 * UNDER_PIECES if in_pieces and self.surface.layered else 0.05,
            "target_gap_p99": gap,
            "target_gap_max": worst_gap,
            "flipped": flipped,
            "vanished": vanished,
        }
        excess = {name: self.figures[name] for name, most in limits.items() if not self.figures[name] <= most}
        excess |= {name: miss for name, miss in self.tip_misses().items() if not miss <= tip}
        assert not excess, excess
        source, surface = self.overlay.source, self.surface
        used = np.unique(source.faces)
        assert lengths(self.overlay.on_source.points[used] - source.points[used]).max() < 1e-5 * source.size
        most = 2 * sum(sequence.vertices.shape[1] for sequence in self.sequences)
        assert len(surface.on_source) <= (3 * max(most, LEAST_SPARE) if surface.layered else most)
        for where in (surface.on_source, surface.on_target):
            assert where.bary.min() > -1e-4 and np.allclose(where.bary.sum(axis=1), 1, atol=1e-4)

    def partners(self):
        """For each paired limb, the true names of the limbs that it joins."""

        def name(creature, vertex):
            points = creature.sequence.vertices[0]
            return min(creature.tips, key=lambda tip: lengths(points[creature.tips[tip]] - points[vertex]))

        return {
            name(self.source, limb.tips[0]): name(self.target, limb.tips[1])
            for limb in self.correspondence.limbs
        }


@cache
def usual():
    """Two trotting animals of unlike build."""
    return Mapping(lanky(frames=6), stocky(frames=5))


def markers_at(source, target, pairs):
    points = (
        body.sequence.vertices[0, ids]
        for body, ids in zip((source, target), np.transpose(pairs), strict=True)
    )
    return Markers(*(side.astype(float) for side in points), np.arange(len(pairs)) + 1)
