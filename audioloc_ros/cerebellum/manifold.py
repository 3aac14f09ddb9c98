"""The cerebellum's coordinates, which make a line of microphones and a planar array look alike.

An *angle* counts from the broadside of a line, folded into its front half, or from straight ahead for other arrays.
A *TDOA* is what was heard, normalised. For a line it is c τ / d = sin θ (the paper's equation 5), and goes past 1 when
the microphones are further apart than configured. For other arrays it is the angle itself.
"""

import math
import statistics
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from audioloc_ros.angles import wrap
from audioloc_ros.hearing.geometry import GRID_STEP_RAD, Geometry
from audioloc_ros.hearing.percept import FREQUENCIES_HZ, Source
from audioloc_ros.hearing.settings import Positions
from audioloc_ros.hearing.srp import diffuse_coherence

CELL_RAD = math.radians(2)
MAX_TDOA = 1.7
TDOAS = 721
BINS = 64  # Up to 2 kHz. Above that, a place's echoes change too quickly with the direction to be learned.


class ArrayManifold:
    """Angles, TDOAs and the pairs of channels that the models listen to, for one array."""

    def __init__(self, positions_m: Positions, sound_speed_m_s: float = Geometry.sound_speed_m_s) -> None:
        self.geometry = geometry = Geometry(positions_m, sound_speed_m_s)
        self.is_line = geometry.broadside_rad is not None
        self.zero_rad = geometry.broadside_rad or 0.0
        self.cells_rad = CELL_RAD * (np.arange(-45, 46) if self.is_line else np.arange(-90, 90))
        self._reach = MAX_TDOA if self.is_line else math.pi
        self.tdoas = np.linspace(-self._reach, self._reach, TDOAS)
        self.map_rad = geometry.grid_rad - self.zero_rad

        along_x, along_y = geometry.baselines_m[geometry.longest_pair, :2]
        across = int(abs(geometry.baselines_m @ [-along_y, along_x, 0]).round(9).argmax())
        self._pairs = [geometry.longest_pair] if self.is_line else [geometry.longest_pair, across]
        self.channels = geometry.pair_channels[:, self._pairs]
        self.frequencies_hz = np.tile(FREQUENCIES_HZ[:BINS], len(self._pairs))
        self.diffuse_coherence = diffuse_coherence(geometry)[self._pairs, :BINS].ravel()

    def angle(self, azimuth_rad: float) -> float:
        """The angle of an azimuth in the head's frame."""
        angle_rad = wrap(azimuth_rad - self.zero_rad)
        return math.asin(math.sin(angle_rad)) if self.is_line else angle_rad

    def azimuth(self, angle_rad: float) -> float:
        """The azimuth of an angle. That of a line stays in the front half, as its map does."""
        if self.is_line and abs(angle_rad) > math.pi / 2:
            angle_rad = math.copysign(math.pi / 2, angle_rad)
        return wrap(self.zero_rad + angle_rad)

    def tdoa(self, source: Source, instant: bool = False) -> float:
        """Of the source's best estimate, or of this step's evidence alone."""
        azimuth_rad = source.instant_rad if instant else source.azimuth_rad
        return math.sin(azimuth_rad - self.zero_rad) * (1 + source.overshoot) if self.is_line else wrap(azimuth_rad)

    def ideal(self, angles_rad: Any) -> Any:
        """The TDOAs of a perfect array in the open."""
        return np.sin(angles_rad) if self.is_line else angles_rad

    def uncorrected(self, tdoas: Any) -> Any:
        """The inverse of `ideal`."""
        if not self.is_line:
            return tdoas
        return math.asin(min(max(tdoas, -1), 1)) if isinstance(tdoas, float) else np.arcsin(np.clip(tdoas, -1, 1))

    def gap(self, first: Any, second: Any) -> Any:
        """The difference of two angles or of two TDOAs."""
        return first - second if self.is_line else wrap(first - second)

    def median(self, values: Sequence[float]) -> float:
        """Of angles or of TDOAs."""
        if self.is_line:
            return statistics.median(values)
        middle = math.atan2(sum(map(math.sin, values)), sum(map(math.cos, values)))
        return wrap(middle + statistics.median(wrap(value - middle) for value in values))

    def look_up(self, table: np.ndarray, tdoa: float) -> Any:
        """Interpolate a table that has an entry, or a row, for each of `tdoas`."""
        return _between(table, (tdoa / self._reach + 1) * (TDOAS // 2))

    def warped(self, evidence: np.ndarray, moved_rad: np.ndarray, pin: tuple[float, float] | None) -> np.ndarray:
        """A map with each cell moved to that angle, and then all shifted so that one azimuth lands on another."""
        if pin is not None:
            cell = (self.angle(pin[0]) - self.map_rad.item(0)) / GRID_STEP_RAD
            moved_rad = moved_rad + (self.angle(pin[1]) - _between(moved_rad, cell))
        period = None if self.is_line else math.tau
        return np.interp(self.map_rad, moved_rad, evidence, 0, 0, period).astype(np.float32)

    def delays_s(self, tdoas: np.ndarray) -> np.ndarray:
        """The delay within each pair that gives those TDOAs: (TDOAs, pairs)."""
        if self.is_line:
            return np.outer(tdoas, self.geometry.leads_s(np.array([self.zero_rad + math.pi / 2]))[self._pairs])
        return self.geometry.leads_s(tdoas)[self._pairs].T

    def phases(self, tdoas: np.ndarray) -> np.ndarray:
        """The same as a phase in each bin of each pair: (TDOAs, bins)."""
        return 2 * np.pi * self.frequencies_hz * self.delays_s(tdoas).repeat(BINS, 1)


def _between(table: np.ndarray, place: float) -> Any:
    """`np.interp` at one place, without its overhead."""
    place = min(max(place, 0), len(table) - 1.000001)
    below = table[int(place)]
    return below + place % 1 * (table[int(place) + 1] - below)


manifold_of = lru_cache(maxsize=8)(ArrayManifold)
