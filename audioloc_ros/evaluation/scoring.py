"""Causal scoring: the estimates pass through a zero-order hold, and are sampled at each tick t of the truth.

    error(t) = wrap(azimuth(s) + heading(s) - heading(t) - truth(t)),  s = the last step up to t that had a bearing

A prediction is scored in the same way, with s up to t - lead.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from audioloc_ros.angles import wrap
from audioloc_ros.evaluation.trace import Trace
from audioloc_ros.io.tables import Label

TICK_S = 0.1
ONSET_S = 0.2  # is given to find a new source
HANGOVER_S = 1.0  # A bearing this soon after a label is its echo, not a false source.
JUMP_DEG = 15.0  # A label that follows on from another, and is this close to it, is the same source moving.
ALWAYS = (-math.inf, math.inf)


class Ticks(NamedTuple):
    """The truth, sampled."""

    time_s: np.ndarray
    azimuth_deg: np.ndarray
    age_s: np.ndarray  # how long its source has sounded
    settled: np.ndarray  # whether its source has sounded for ONSET_S, or is about to stop
    label: np.ndarray  # index


class TickErrors(NamedTuple):
    """The samples behind the figures. The arrays have an entry for each tick."""

    truth_deg: np.ndarray
    error_deg: np.ndarray
    heard: np.ndarray
    prediction_error_deg: np.ndarray  # only where the source had been found one lead before
    head_error_deg: np.ndarray
    elevation_error_deg: np.ndarray  # only where the label has one, and so had the newest bearing
    false: np.ndarray  # an entry for each step away from every label
    contexts: Counter[tuple[str, str]]  # labels by true and named context


def wrapped(degrees: Any) -> np.ndarray:
    """The same directions within [-180, 180)."""
    return np.degrees(wrap(np.radians(degrees)))


def ticks(labels: Sequence[Label], span_s: tuple[float, float] = ALWAYS) -> Ticks:
    """The middle of every 100 ms of each label, within the span. A short label is read at its own middle."""
    runs: list[list[Any]] = []  # onset, end and latest azimuth of each source that may still go on
    run_of = []
    for start_s, end_s, azimuth_rad, *_ in labels:
        runs = [run for run in runs if run[1] > start_s - TICK_S]
        run = next((run for run in runs if abs(wrap(run[2] - azimuth_rad)) < math.radians(JUMP_DEG)), None)
        if run is None:
            runs.append(run := [start_s, end_s, azimuth_rad])
        run[1:] = max(run[1], end_s), azimuth_rad
        run_of.append(run)
    starts_s, ends_s, azimuths_rad = _columns(labels, 3)
    onsets_s, stops_s = _columns(run_of, 2)
    counts = np.round((ends_s - starts_s) / TICK_S).clip(1)
    spacings_s = (ends_s - starts_s) / counts
    firsts, stops = (np.floor((edge_s - starts_s) / spacings_s + 0.5).clip(0, counts).astype(int) for edge_s in span_s)
    label = np.repeat(np.arange(len(labels)), stops - firsts)
    within = np.arange(len(label)) + (stops - (stops - firsts).cumsum())[label]
    time_s = starts_s[label] + (within + 0.5) * spacings_s[label]
    age_s = time_s - onsets_s[label]
    settled = (age_s >= ONSET_S) | (stops_s[label] - time_s <= TICK_S)
    return Ticks(time_s, np.degrees(azimuths_rad[label]), age_s, settled, label)


def compare(trace: Trace, labels: Sequence[Label], span_s: tuple[float, float] = ALWAYS) -> TickErrors:
    """A run against labels in order of time, within the span. Where labels overlap, the nearest one counts."""
    truth = ticks(labels, span_s)
    time_s, label = truth.time_s[truth.settled], truth.label[truth.settled]
    starts_s, ends_s, azimuths_rad = _columns(labels, 3)
    reach_s = np.maximum.accumulate(ends_s)
    heading_deg = np.interp(time_s, trace.time_s, trace.heading_deg)

    elevations_deg = np.degrees(np.array([each.elevation_rad for each in labels], float))

    def nearest(estimate_deg: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each tick's label, and the error."""
        chosen = label.copy()
        firsts, lasts = np.searchsorted(reach_s, time_s), np.searchsorted(starts_s, time_s)
        for tick in np.flatnonzero(lasts - firsts > 1):
            active = firsts[tick] + np.flatnonzero(ends_s[firsts[tick] : lasts[tick]] >= time_s[tick])
            misses_deg = wrapped(np.degrees(azimuths_rad[active]) - estimate_deg[tick])
            chosen[tick] = active[
                np.hypot(misses_deg, np.nan_to_num(elevations_deg[active] - above_deg[tick])).argmin()
            ]
        return chosen, wrapped(estimate_deg - np.degrees(azimuths_rad[chosen]))

    def held(values_deg: np.ndarray, at_s: np.ndarray) -> np.ndarray:
        """The newest value, or where the head started, for the head as it points at the tick."""
        given = np.isfinite(values_deg)
        in_world_deg = np.r_[trace.heading_deg[0], (values_deg + trace.heading_deg)[given]]
        return in_world_deg[np.searchsorted(trace.time_s[given], at_s, "right")] - heading_deg

    def step_at(at_s: np.ndarray) -> np.ndarray:
        return (np.searchsorted(trace.time_s, at_s, "right") - 1).clip(0)

    def in_span(at_s: Any) -> Any:
        return (span_s[0] < at_s) & (at_s <= span_s[1])

    predictable = truth.age_s[truth.settled] >= ONSET_S + trace.lead_s
    bearing = np.isfinite(trace.azimuth_deg)
    quiet = trace.time_s > np.r_[-np.inf, reach_s][np.searchsorted(starts_s, trace.time_s)] + HANGOVER_S
    last_steps = zip(labels, step_at(ends_s), strict=True)
    above_deg = np.r_[np.nan, trace.elevation_deg[bearing]][np.searchsorted(trace.time_s[bearing], time_s, "right")]
    chosen, error_deg = nearest(held(trace.azimuth_deg, time_s))
    elevation_error_deg = above_deg - elevations_deg[chosen]
    return TickErrors(
        np.degrees(azimuths_rad[chosen]),
        error_deg,
        bearing[step_at(time_s)],
        nearest(held(trace.predicted_deg, time_s - trace.lead_s))[1][predictable],
        nearest(np.zeros(len(time_s)))[1],
        elevation_error_deg[np.isfinite(elevation_error_deg)],
        bearing[quiet & in_span(trace.time_s)],
        Counter((each.context, trace.context[at]) for each, at in last_steps if each.context and in_span(each.end_s)),
    )


def _columns(rows: Sequence[Sequence[Any]], count: int) -> list[np.ndarray]:
    return [np.fromiter((row[place] for row in rows), float) for place in range(count)]
