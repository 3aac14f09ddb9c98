"""Each source's elevation: a histogram filter over the map's column at its azimuth, for each place that has sounded.

    belief(t) ∝ [(1 − w) + w L(t) / mean L(t)] · (T belief(t − 1)),    L = exp(β · column)

The trust w rises with the source's strength in that step. T lets a source drift a little, or be replaced by another.
"""

import math
from dataclasses import dataclass

import numpy as np

from audioloc_ros.angles import wrap
from audioloc_ros.hearing.geometry import GRID_STEP_RAD, Geometry
from audioloc_ros.hearing.percept import Source
from audioloc_ros.hearing.srp import Srp
from audioloc_ros.hearing.tuning import TUNING

PLACES = 6


@dataclass(slots=True, eq=False)
class _Column:
    azimuth_rad: float
    belief: np.ndarray
    elevation_rad: float = 0.0
    spread_rad: float = 0.0
    tilts: int = 0  # the steps of tilting before it was last heard


class ElevationFilter:
    """For any array but a line."""

    def __init__(self, geometry: Geometry, srp: Srp) -> None:
        self._srp, self._grid_rad = srp, geometry.grid_rad
        elevations_rad = srp.elevations_rad
        gaps_rad = elevations_rad[:, None] - elevations_rad
        drift, switch = np.exp(-0.5 * (gaps_rad / TUNING.elevation_drift_rad) ** 2), TUNING.elevation_switch
        self._transition = (1 - switch) * drift / drift.sum(0) + switch / len(drift)
        # Row k gives the belief's whole mass, its mass near cell k, and the first two moments of that.
        near = (abs(gaps_rad) < TUNING.elevation_peak_rad)[:, None] * elevations_rad ** np.c_[:3]
        self._moments = np.insert(near, 0, 1, axis=1)
        self._places: list[_Column] = []  # the one that was heard last comes first
        self._tilts = 0

    def mark(self, correlations: np.ndarray, sources: list[list[Source]], tilting: list[bool]) -> None:
        """Give each step's sources their elevations."""
        tilts = (self._tilts + np.cumsum(tilting)).tolist()
        listed, self._tilts = [(step, source) for step, found in enumerate(sources) for source in found], tilts[-1]
        if not listed:
            return
        steps, azimuths_rad, strengths = np.array([(step, each.azimuth_rad, each.strength) for step, each in listed]).T
        cells = np.rint(wrap(azimuths_rad - self._grid_rad[0]) / GRID_STEP_RAD).astype(int) % 360
        columns = self._srp.columns(correlations, steps.astype(int), np.minimum(cells, len(self._grid_rad) - 1))
        likelihoods = np.exp(TUNING.elevation_gain * (columns - columns.max(1, keepdims=True)))
        clearness = (strengths / (strengths + TUNING.clear_peak))[:, None]
        trust = TUNING.elevation_trust * clearness**TUNING.elevation_power
        evidence = 1 - trust + trust * likelihoods / likelihoods.mean(1, keepdims=True)
        for (step, source), seen in zip(listed, evidence, strict=True):
            place = self._place(source.azimuth_rad)
            if place.tilts != tilts[step]:  # An elevation that lagged the tilt would drive it on past the talker.
                place.belief, place.spread_rad, place.tilts = np.ones_like(place.belief), 0.0, tilts[step]
            if source.strength > TUNING.elevation_faint or not place.spread_rad:
                self._update(place, seen)
            source.elevation_rad, source.elevation_spread_rad = place.elevation_rad, place.spread_rad

    def _place(self, azimuth_rad: float) -> _Column:
        for place in self._places:
            if abs(wrap(place.azimuth_rad - azimuth_rad)) < TUNING.apart_cells * GRID_STEP_RAD:
                self._places.remove(place)
                break
        else:
            place, self._places = _Column(azimuth_rad, np.ones(len(self._transition))), self._places[: PLACES - 1]
        place.azimuth_rad = azimuth_rad
        self._places.insert(0, place)
        return place

    def _update(self, place: _Column, evidence: np.ndarray) -> None:
        belief = self._transition.dot(place.belief)
        belief *= evidence
        total, near, first, second = self._moments[belief.argmax()].dot(belief).tolist()
        place.belief = belief * (1 / total)
        place.elevation_rad = mean_rad = first / near
        variance = second / near - mean_rad**2 + (1 - near / total) * TUNING.elevation_peak_rad**2
        place.spread_rad = math.sqrt(variance + TUNING.elevation_floor_rad**2)
