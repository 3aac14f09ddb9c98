"""What the pipeline made of a whole recording, as arrays."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from audioloc_ros.hearing.percept import MAX_SOURCES, STEP_S, Percept
from audioloc_ros.io.rows import require_sound, trouble_of
from audioloc_ros.pipeline import Estimate
from audioloc_ros.tracking.tracks import Track

PLOT_COLUMNS, PLOT_POINTS = 1000, 6000


@dataclass(repr=False)
class Trace:
    """An entry for every step, named as the columns of `audioloc locate`; NaN where that leaves a cell empty.

    Those are the fields up to `fault`. `map` and `responsibilities` have a row for every `slice_s` from time 0:
    a step, or more in a long recording.
    """

    time_s: np.ndarray
    azimuth_deg: np.ndarray
    predicted_deg: np.ndarray
    confidence: np.ndarray
    speech: np.ndarray
    pan_deg: np.ndarray
    heading_deg: np.ndarray  # pan plus the base's yaw, continuous across full turns
    elevation_deg: np.ndarray
    elevation_spread_deg: np.ndarray
    track: np.ndarray
    sources_deg: np.ndarray  # (steps, 3), the foremost first
    context: list[str]
    fault: list[str]
    lead_s: float
    slice_s: float
    grid_deg: np.ndarray
    map: np.ndarray  # (slices, grid): the most evidence for each direction
    responsibilities: dict[str, np.ndarray] = field(default_factory=dict)

    def thinned(self) -> "Trace":
        """With no more steps than a plot can show."""
        shown = slice(None, None, 1 + len(self.time_s) // PLOT_POINTS)
        by_step = takewhile("lead_s".__ne__, Trace.__annotations__)
        return replace(self, **{name: getattr(self, name)[shown] for name in by_step})


def trace_of(estimates: Iterable[Estimate], duration_s: float, slices: int = PLOT_COLUMNS) -> Trace:
    """Maps are pooled into at most `slices`, so that hours fit in memory. A run with no usable step is an error."""
    slice_s = STEP_S * max(1, math.ceil(duration_s / STEP_S / slices))
    slices = int(duration_s / slice_s) + 1
    columns, contexts, faults = defaultdict[str, array](partial(array, "d")), list[str](), list[str]()
    faulty = 0
    shares = defaultdict[str, np.ndarray](lambda: np.zeros(slices, np.float32))
    for heard, corrected, tracks in estimates:
        if not faults:
            maps = np.full((slices, len(heard.map)), np.nan, np.float32)
        for name, value in _numbers(heard, tracks.attended).items():
            columns[name].append(math.nan if value is None else value)
        sources_rad = [source.azimuth_rad for source in corrected.sources] + [math.nan] * MAX_SOURCES
        columns["sources_deg"].extend(sources_rad[:MAX_SOURCES])
        contexts.append(corrected.context)
        faults.append(trouble_of(corrected))
        faulty += bool(corrected.fault)
        place = min(max(0, int(heard.time_s / slice_s - 0.01)), slices - 1)
        np.fmax(maps[place], heard.map, out=maps[place])
        for name, share in corrected.responsibilities.items():
            shares[name][place] = share
    require_sound(len(faults), faulty, dict.fromkeys(faults))
    arrays: dict[str, Any] = {name: np.frombuffer(values) for name, values in columns.items()}
    for angles in (values for name, values in arrays.items() if name.endswith("_deg")):
        np.degrees(angles, out=angles)
    arrays["sources_deg"] = arrays["sources_deg"].reshape(-1, MAX_SOURCES)
    arrays |= {"grid_deg": np.degrees(heard.geometry.grid_rad), "map": maps, "responsibilities": dict(shares)}
    return Trace(**arrays, context=contexts, fault=faults, lead_s=tracks.lead_s, slice_s=slice_s)


def _numbers(percept: Percept, track: Track | None) -> dict[str, Any]:
    """One step's part of the trace, with its angles still in radians."""
    heard = track if track and track.heard else None
    return {
        "time_s": percept.time_s,
        "azimuth_deg": heard and heard.azimuth_in_head_rad,
        "predicted_deg": track and track.predicted_in_head_rad,
        "confidence": track.confidence if track else 0.0,
        "speech": heard and heard.speech,
        "pan_deg": percept.pose.pan_rad,
        "heading_deg": percept.pose.latest_heading_rad,
        "elevation_deg": heard and heard.elevation_in_head_rad,
        "elevation_spread_deg": heard and heard.elevation_spread_rad,
        "track": track and track.id,
    }
