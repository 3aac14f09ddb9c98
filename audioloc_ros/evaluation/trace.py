"""What the pipeline made of a whole recording, as arrays."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from audioloc_ros.hearing.percept import MAX_SOURCES, STEP_S
from audioloc_ros.io.rows import require_sound, trouble_of
from audioloc_ros.pipeline import Estimate

PLOT_COLUMNS = 1000


@dataclass(repr=False)
class Trace:
    """An entry for every step, named as the columns of `audioloc locate`; NaN where that leaves a cell empty.

    `map` and `responsibilities` have a row for every `slice_s` from time 0: a step, or more in a long recording.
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


def trace_of(estimates: Iterable[Estimate], duration_s: float, slices: int = PLOT_COLUMNS) -> Trace:
    """Maps are pooled into at most `slices`, so that hours fit in memory. A run with no usable step is an error."""
    slice_s = STEP_S * max(1, math.ceil(duration_s / STEP_S / slices))
    slices = int(duration_s / slice_s) + 1
    numbers, contexts, faults = array("d"), list[str](), list[str]()
    faulty = 0
    shares = defaultdict[str, np.ndarray](lambda: np.zeros(slices, np.float32))
    for heard, corrected, tracks in estimates:
        if not faults:
            maps = np.full((slices, len(heard.map)), np.nan, np.float32)
        track, pose = tracks.attended, heard.pose
        azimuth, speech = (track.azimuth_in_head_rad, track.speech) if track and track.heard else (math.nan, math.nan)
        predicted, confidence = (track.predicted_in_head_rad, track.confidence) if track else (math.nan, 0.0)
        numbers.extend((heard.time_s, azimuth, predicted, confidence, speech, pose.pan_rad, pose.latest_heading_rad))
        elevation = (track.elevation_in_head_rad, track.elevation_spread_rad) if track and track.heard else (None, None)
        numbers.extend([math.nan if rad is None else rad for rad in elevation])
        numbers.append(track.id if track else math.nan)
        numbers.extend(([source.azimuth_rad for source in corrected.sources] + [math.nan] * MAX_SOURCES)[:MAX_SOURCES])
        contexts.append(corrected.context)
        faults.append(trouble_of(corrected))
        faulty += bool(corrected.fault)
        place = min(max(0, int(heard.time_s / slice_s - 0.01)), slices - 1)
        np.fmax(maps[place], heard.map, out=maps[place])
        for name, share in corrected.responsibilities.items():
            shares[name][place] = share
    require_sound(len(faults), faulty, dict.fromkeys(faults))
    columns: Any = np.frombuffer(numbers).reshape(len(faults), -1).T  # in the order of Trace's fields
    for angles in (*columns[1:3], *columns[5:9], *columns[10:]):
        np.degrees(angles, out=angles)  # in place, since two hours of them take 10 MB
    rest: Any = (
        columns[10:].T,
        contexts,
        faults,
        tracks.lead_s,
        slice_s,
        np.degrees(heard.geometry.grid_rad),
        maps,
        dict(shares),
    )
    return Trace(*columns[:10], *rest)
