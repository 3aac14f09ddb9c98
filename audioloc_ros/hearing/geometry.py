"""Where the microphones are, and the delays that follow from it."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from audioloc_ros.angles import unit_vectors, wrap
from audioloc_ros.hearing.settings import ARRAYS, HearingSettings, Positions
from audioloc_ros.rigid import DOWN, UP, Vector

GRID_STEP_RAD = math.radians(1)
ELEVATIONS_RAD = np.radians(np.arange(-90, 91, 2))
THIN = 0.02  # An array has no extent along an axis on which it measures less than this share of its length.


@dataclass(frozen=True)
class Geometry:
    """Microphones in the head's frame (x forward, y left, z up), in channel order."""

    positions_m: Positions
    sound_speed_m_s: float = 343.2
    side: Vector = UP  # Both sides of a flat array sound alike; this points to the one on which the sources are.

    @cached_property
    def points_m(self) -> np.ndarray:
        """Each one's x, y and z."""
        return np.array([(*place, 0)[:3] for place in self.positions_m], float)

    @classmethod
    def pair(cls, spacing_m: float, sound_speed_m_s: float = sound_speed_m_s) -> "Geometry":
        """A left and a right microphone."""
        return cls(((0.0, spacing_m / 2), (0.0, -spacing_m / 2)), sound_speed_m_s)

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """Every two channels, the lower one first."""
        return list(combinations(range(len(self.positions_m)), 2))

    @cached_property
    def pair_channels(self) -> np.ndarray:
        """The first channel of every pair, and the second: (2, pairs)."""
        return np.transpose(self.pairs)

    @cached_property
    def longest_pair(self) -> int:
        """The index of the two microphones that are furthest apart."""
        return int(self.lengths_m.round(6).argmax())

    @cached_property
    def longest_lead_s(self) -> float:
        """The time that sound takes to cross the array."""
        return self.lengths_m.item(self.longest_pair) / self.sound_speed_m_s

    @cached_property
    def baselines_m(self) -> np.ndarray:
        """From each pair's second microphone to its first: (pairs, 3)."""
        return np.subtract(*self.points_m[self.pair_channels])

    @cached_property
    def lengths_m(self) -> np.ndarray:
        """Of each pair."""
        return np.linalg.norm(self.baselines_m, axis=1)

    @cached_property
    def dimensions(self) -> int:
        """1 for a line, which hears only a cone; 2 for a flat array, whose two sides sound alike; else 3."""
        extents = np.linalg.svd(self.baselines_m)[1]
        return int(np.sum(extents > THIN * extents[0]))

    @cached_property
    def normal(self) -> np.ndarray:
        """A unit vector along which the array is thinnest."""
        return np.linalg.svd(self.baselines_m)[2][2]

    @cached_property
    def broadside_rad(self) -> float | None:
        """The forward normal of an array that is a line from above, and so cannot tell front from back; else None."""
        _, extents, axes = np.linalg.svd(self.baselines_m[:, :2])
        if len(extents) > 1 and extents[1] > THIN * extents[0]:
            return None
        return wrap(2 * math.atan2(axes[1, 1], axes[1, 0])) / 2

    @cached_property
    def cone_rad(self) -> float | None:
        """The broadside of a true line, whose bearing is that of a cone round it; else None."""
        return self.broadside_rad if self.dimensions == 1 else None

    @cached_property
    def grid_rad(self) -> np.ndarray:
        """The directions of the audio-motor map: the front half for a line, else all round."""
        if self.broadside_rad is None:
            return np.arange(-180, 180) * GRID_STEP_RAD
        return self.broadside_rad + np.arange(-90, 91) * GRID_STEP_RAD

    @cache  # noqa: B019
    def without(self, microphones: tuple[int, ...]) -> "Geometry":
        """The others."""
        return replace(self, positions_m=tuple(at for n, at in enumerate(self.positions_m) if n not in microphones))

    def around(self, reach: int) -> np.ndarray:
        """The grid cells within `reach` of each cell: (cells, 2 reach + 1). A line's map is mirrored at its ends."""
        cells = np.arange(len(self.grid_rad))
        return np.pad(cells, reach, "wrap" if self.broadside_rad is None else "reflect")[
            cells[:, None] + np.arange(2 * reach + 1)
        ]

    def mirror(self, azimuth_rad: float) -> float | None:
        """The other direction that sounds the same, if there is one."""
        return None if self.broadside_rad is None else wrap(2 * self.broadside_rad + math.pi - azimuth_rad)

    def leads_s(self, azimuths_rad: np.ndarray, elevations_rad: np.ndarray | float = 0.0) -> np.ndarray:
        """How much earlier each pair's first microphone hears a distant source: (pairs, *directions)."""
        return np.tensordot(self.baselines_m, unit_vectors(azimuths_rad, elevations_rad), 1) / self.sound_speed_m_s

    def faces(self, azimuths_rad: np.ndarray, elevations_rad: np.ndarray) -> np.ndarray:
        """Which directions are on that side of a flat array on which the sources are taken to be."""
        ways, normal = unit_vectors(azimuths_rad, elevations_rad), self.normal
        side = np.sign(normal @ self.side) * (self.dimensions == 2 and self.broadside_rad is None)
        return np.tensordot(side * normal, ways, 1) > -1e-6


def sound_speed_m_s(temperature_c: float) -> float:
    """In dry air."""
    return 331.3 * math.sqrt(1 + temperature_c / 273.15)


def microphones(settings: HearingSettings) -> tuple[Geometry, list[int]]:
    """The geometry, and each microphone's channel in the input, counted from 0."""
    positions_m = settings.positions_m
    numbers = settings.channels or (settings.array and ARRAYS[settings.array][0]) or range(1, len(positions_m) + 1)
    geometry = Geometry(positions_m, sound_speed_m_s(settings.temperature), DOWN if settings.sources_below else UP)
    return geometry, [number - 1 for number in numbers]
