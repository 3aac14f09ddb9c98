"""Self-calibration. While a source stands still, its bearing plus the head's heading must not change:

    TDOA(t) = f(bearing − heading(t)),  with f(0) = 0

Turns cannot show a constant offset, so straight ahead is taken to be where the microphones hear at once.
"""

import math
from typing import NamedTuple

import numpy as np

from audioloc_ros.angles import wrap
from audioloc_ros.calibration.tuning import TUNING
from audioloc_ros.cerebellum.bank import Trial
from audioloc_ros.cerebellum.inverse_model import agreement, robust_fit
from audioloc_ros.cerebellum.manifold import ArrayManifold
from audioloc_ros.cerebellum.segment import Segment, Segmenter
from audioloc_ros.errors import InputError
from audioloc_ros.hearing.percept import SOUND_AGE_S, STEP_S, Percept
from audioloc_ros.pose import STILL_RAD_S


class SweepResult(NamedTuple):
    """What a sweep taught."""

    trials: list[Trial]
    spacing_m: float | None  # that of an open pair with the same delays; None for a planar array
    retraced: bool  # whether the head came back the way it went, which exposes a source that drifts

    def __str__(self) -> str:
        notes = [f"Effective microphone spacing: {self.spacing_m:.3f} m."] if self.spacing_m else []
        notes.append("The channels and the motor agree on left and right.")
        notes.append("Turns cannot show a constant offset: straight ahead is where the microphones hear at once.")
        if not self.retraced:
            notes.append("The head turned one way only, so a source that drifted evenly would have gone unnoticed.")
        return "\n".join(notes)


class Sweep:
    """Collects what is heard at each heading."""

    def __init__(self, manifold: ArrayManifold) -> None:
        self.manifold = manifold
        self._segmenter = Segmenter(manifold, keep=True)
        self._steps: list[tuple[float, float, float, float]] = []

    @property
    def sound_s(self) -> float:
        """How much usable sound there has been."""
        return len(self._steps) * STEP_S

    def hear(self, percept: Percept) -> None:
        """Take the next step."""
        if percept.sources and percept.sources[0].strength >= TUNING.min_strength:
            pose, tdoa = percept.pose, self.manifold.tdoa(percept.sources[0], instant=True)
            heading_rad, rate = pose.sense * pose.heading_rad, pose.sense * pose.turn_rad_s
            self._steps.append((percept.time_s - SOUND_AGE_S, heading_rad, rate, tdoa))
            self._segmenter.add(percept, TUNING.bin_rad * round(heading_rad / TUNING.bin_rad))

    def outcome(self) -> SweepResult:
        """Raises InputError if the sweep taught nothing."""
        if self.sound_s < TUNING.min_sound_s:
            raise InputError(f"the sweep heard only {self.sound_s:.1f} s of a source; keep talking, or play a radio")
        steps = np.array(self._steps)
        pools: dict[tuple[int, bool], list[Segment]] = {}
        for segment in self._segmenter.kept:
            pose = segment.pose
            pools.setdefault((round(pose.sense * pose.heading_rad / TUNING.bin_rad), pose.still), []).append(segment)
        sizes = {key: sum(len(segment.tdoas) for segment in pool) for key, pool in pools.items()}
        # Motors are loud, so what was heard between moves is used alone if there is enough of it.
        stops = sum(still and size >= TUNING.min_steps for (_, still), size in sizes.items())
        stopped = abs(steps[:, 2]) < STILL_RAD_S
        at_rest = stops >= TUNING.min_stops and stopped.mean() > 0.25
        times_s, headings_rad, rates, tdoas = steps[stopped | (not at_rest)].T
        if (turned_rad := np.ptp(np.percentile(headings_rad, [2, 98]))) < TUNING.min_sweep_rad:
            raise InputError(
                f"the head turned only {math.degrees(turned_rad):.0f}° while the source sounded; "
                f"a sweep needs {math.degrees(TUNING.min_sweep_rad):.0f}°"
            )
        manifold = self.manifold
        bearing_rad, residuals, weights = _fit(manifold, headings_rad, rates, tdoas)
        angles_rad = wrap(bearing_rad - headings_rad)
        _check_standing(manifold, times_s, angles_rad, residuals)
        if abs(angles_rad[weights > 0]).min() > TUNING.min_sweep_rad / 2:
            raise InputError("the head never faced the source; sweep to both sides of it")

        trials, bins = [], np.rint(headings_rad / TUNING.bin_rad)
        for number, still in sorted(pools):
            own = (bins == number) & ((abs(rates) < STILL_RAD_S) == still) & (weights > 0)
            if own.sum() >= max(3, sizes[number, still] / 2):
                pose = pools[number, still][0].pose
                aside_rad = pose.sense * float(bearing_rad - headings_rad[own].mean())
                truth_rad = manifold.angle(pose.shifted(manifold.zero_rad, aside_rad, manifold.geometry.broadside_rad))
                fibres = np.sum([segment.fibres() for segment in pools[number, still]], 0)
                trials.append(Trial(truth_rad, manifold.median(tdoas[own].tolist()), fibres))
        if len(trials) < 4:
            raise InputError("the sweep heard the source at too few angles; turn more slowly, or for longer")
        sines = np.sin(angles_rad)
        gain = float((weights * sines) @ tdoas / ((weights * sines) @ sines))
        spacing_m = gain * manifold.geometry.lengths_m.max().item() if manifold.is_line else None
        return SweepResult(trials, spacing_m, bool(abs(np.diff(headings_rad)).sum() > 1.5 * np.ptp(headings_rad)))


def _fit(
    manifold: ArrayManifold, headings_rad: np.ndarray, rates: np.ndarray, tdoas: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The heading that faces the source, and each step's residual and weight under a map that is symmetric about it."""
    bearing_rad, gain = _rough_fit(manifold, headings_rad, tdoas)
    residuals = manifold.gap(tdoas, gain * manifold.ideal(wrap(bearing_rad - headings_rad)))
    for _ in range(4):
        angles_rad = wrap(bearing_rad - headings_rad)
        sine, cosine = np.sin(angles_rad), np.cos(angles_rad)
        if manifold.is_line:
            front_rad, slope = np.arcsin(sine), gain * cosine
            shape = [0.3 * sine, 0.2 * front_rad, 0.01 * np.sin(3 * front_rad), 0.005 * np.sin(6 * front_rad)]
        else:
            slope = np.ones_like(sine)
            shape = [0.1 * sine * cosine, 0.1 * sine**2, 0.05 * sine, 0.05 * (cosine - 1)]
        # The first two unknowns are a change of the bearing, and a lag between the sound's clock and the head's.
        basis = np.column_stack([slope, 0.05 * slope * rates, *shape])
        errors = manifold.gap(tdoas, gain * manifold.ideal(angles_rad))
        coefficients, weights, _ = robust_fit(basis, errors, np.ones_like(errors), residuals)
        bearing_rad, residuals = bearing_rad + float(coefficients[0]), errors - basis @ coefficients
    return bearing_rad, residuals, weights


def _rough_fit(manifold: ArrayManifold, headings_rad: np.ndarray, tdoas: np.ndarray) -> tuple[float, float]:
    """The bearing and the gain that most steps agree with."""
    stride = 1 + len(tdoas) // 300
    headings_rad, tdoas = headings_rad[::stride], tdoas[::stride]
    reach = 90 if manifold.is_line else 180
    bearings_rad = np.mean([headings_rad.min(), headings_rad.max()]) + np.radians(np.arange(-reach, reach, 2))
    sizes = np.arange(0.4, 1.75, 0.05) if manifold.is_line else np.ones(1)
    gains = np.r_[sizes, -sizes]
    expected = gains[:, None, None] * manifold.ideal(wrap(bearings_rad[:, None] - headings_rad))
    support = agreement(manifold.gap(tdoas, expected), TUNING.agreement).mean(2)
    row, column = np.unravel_index(support.argmax(), support.shape)
    unmoved = agreement(manifold.gap(tdoas, np.median(tdoas)), TUNING.agreement).mean()
    if support.max() < max(0.4, unmoved):
        raise InputError("the bearing did not follow the head's turns: the source moved, or the angles are not its own")
    if gains[row] < 0:
        raise InputError(
            "the bearing turned with the head instead of against it: the channels or the motor are reversed "
            "(audioloc doctor tells which), or the source was behind the head"
        )
    return float(bearings_rad[column]), float(gains[row])


def _check_standing(
    manifold: ArrayManifold, times_s: np.ndarray, angles_rad: np.ndarray, residuals: np.ndarray
) -> None:
    """Single steps are noisy, but a second in which they miss together is one in which the source was elsewhere."""
    seconds = np.split(np.arange(len(times_s)), np.flatnonzero(np.diff(np.floor(times_s))) + 1)
    slopes = np.maximum(abs(np.cos(angles_rad)), 0.6) if manifold.is_line else 1.0
    away_rad = [abs(np.median((residuals / slopes)[steps])) for steps in seconds if len(steps) >= 3]
    if not away_rad or np.quantile(away_rad, 1 - TUNING.wander_share) > TUNING.wander_rad:
        raise InputError("the source moved during the sweep, or another one sounded; it must stay in one place")


def sweep_offset(elapsed_s: float, duration_s: float, reach_rad: float) -> float:
    """The turn away from the source: to the left, over to the right and back, so that each part is passed twice."""
    stops = max(int(duration_s / TUNING.stop_s), 8)
    phase = (int(elapsed_s / duration_s * stops) + 0.25) / stops
    return reach_rad * (abs((4 * phase - 1) % 4 - 2) - 1)
