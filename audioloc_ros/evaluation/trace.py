"""What the pipeline made of a recording, as arrays."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice, takewhile
from typing import Any, Generic, TypeVar

import numpy as np

from audioloc_ros.hearing.percept import MAX_SOURCES, STEP_S
from audioloc_ros.io.rows import require_sound, trouble_of
from audioloc_ros.pipeline import Estimate

PLOT_COLUMNS, PLOT_POINTS = 1000, 6000
WINDOW_STEPS = 2000

Row = tuple[array, str, str]  # a step's numbers in the order of Trace's fields, in radians; its context; its fault
T = TypeVar("T")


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
        return self.at(np.arange(0, len(self.time_s), math.ceil(len(self.time_s) / PLOT_POINTS)))

    def at(self, steps: np.ndarray) -> "Trace":
        """With only the steps of those numbers."""
        return replace(self, **{name: _picked(getattr(self, name), steps) for name in _BY_STEP})

    def then(self, later: "Trace") -> "Trace":
        """With the next window of the same run."""
        return replace(later, **{name: _joined(getattr(self, name), getattr(later, name)) for name in _BY_STEP})


_BY_STEP = list(takewhile("lead_s".__ne__, Trace.__annotations__))
_SINGLE = _BY_STEP[: _BY_STEP.index("sources_deg")]


class Sample(Generic[T]):
    """No more items than a plot can show, evenly spread over all that have passed."""

    def __init__(self) -> None:
        self.items: list[T] = []

    def passing(self, items: Iterable[T]) -> Iterator[T]:
        """The same items."""
        stride = 1
        for number, item in enumerate(items):
            if not number % stride:
                self.items.append(item)
                if len(self.items) > PLOT_POINTS:
                    del self.items[1::2]
                    stride *= 2
            yield item


class Tracer:
    """Reads a run once. Maps are pooled into at most `slices`. A run with no usable step is an error."""

    def __init__(self, estimates: Iterable[Estimate], duration_s: float, slices: int = PLOT_COLUMNS) -> None:
        self._slice_s = STEP_S * max(1, math.ceil(duration_s / STEP_S / slices))
        self._slices = int(duration_s / self._slice_s) + 1
        self._shares = defaultdict[str, np.ndarray](lambda: np.zeros(self._slices, np.float32))
        self._sample = Sample[Row]()
        self._rows = self._read(estimates)
        self._sampled = self._sample.passing(self._rows)

    def whole(self) -> Trace:
        """Every step."""
        return self._trace(self._rows)

    def windows(self) -> Iterator[Trace]:
        """Every step, about a minute at a time."""
        for first in self._sampled:
            yield self._trace(chain([first], islice(self._sampled, WINDOW_STEPS - 1)))

    def sketch(self) -> Trace:
        """Enough steps for a plot of the whole run, those that windows have given included."""
        for _ in self._sampled:
            pass
        return self._trace(self._sample.items)

    def _read(self, estimates: Iterable[Estimate]) -> Iterator[Row]:
        steps, faulty, faults = 0, 0, dict[str, None]()
        for estimate in estimates:
            heard, corrected, tracks = estimate
            if not steps:
                self._maps = np.full((self._slices, len(heard.map)), np.nan, np.float32)
                self._grid_deg, self._lead_s = np.degrees(heard.geometry.grid_rad), tracks.lead_s
            steps, faulty, fault = steps + 1, faulty + bool(corrected.fault), trouble_of(corrected)
            faults[fault] = None
            place = min(max(0, int(heard.time_s / self._slice_s - 0.01)), self._slices - 1)
            np.fmax(self._maps[place], heard.map, out=self._maps[place])
            for name, share in corrected.responsibilities.items():
                self._shares[name][place] = share
            yield _numbers(estimate), corrected.context, fault
        require_sound(steps, faulty, faults)

    def _trace(self, rows: Iterable[Row]) -> Trace:
        numbers, contexts, faults = array("d"), [], []
        for values, context, fault in rows:
            numbers += values
            contexts.append(context)
            faults.append(fault)
        table = np.frombuffer(numbers).reshape(len(faults), -1)
        columns: dict[str, Any] = dict(zip(_SINGLE, table.T, strict=False), sources_deg=table[:, len(_SINGLE) :])
        for angles in (values for name, values in columns.items() if name.endswith("_deg")):
            np.degrees(angles, out=angles)
        columns |= {"grid_deg": self._grid_deg, "map": self._maps, "responsibilities": dict(self._shares)}
        return Trace(**columns, context=contexts, fault=faults, lead_s=self._lead_s, slice_s=self._slice_s)


def _numbers(estimate: Estimate) -> array:
    percept, track = estimate.heard, estimate.tracks.attended
    heard = track if track and track.heard else None
    values = [
        percept.time_s,
        heard and heard.azimuth_in_head_rad,
        track and track.predicted_in_head_rad,
        track.confidence if track else 0.0,
        heard and heard.speech,
        percept.pose.pan_rad,
        percept.pose.latest_heading_rad,
        heard and heard.elevation_in_head_rad,
        heard and heard.elevation_spread_rad,
        track and track.id,
        *([source.azimuth_rad for source in estimate.corrected.sources] + [None] * MAX_SOURCES)[:MAX_SOURCES],
    ]
    return array("d", [math.nan if value is None else value for value in values])


def _picked(column: Any, steps: np.ndarray) -> Any:
    return [column[step] for step in steps] if isinstance(column, list) else column[steps]


def _joined(first: Any, second: Any) -> Any:
    return first + second if isinstance(first, list) else np.concatenate([first, second])
