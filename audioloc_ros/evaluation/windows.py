"""Scores a run a window at a time, holding only the steps and labels that the window's ticks depend on."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from audioloc_ros.evaluation.score import Score
from audioloc_ros.evaluation.scoring import HANGOVER_S, ONSET_S, compare
from audioloc_ros.evaluation.trace import Trace
from audioloc_ros.io.tables import Label


def score(windows: Iterable[Trace], labels: Iterable[Label]) -> Score:
    """Compare the parts of a run with labels, both in order of time. How the run is cut makes no difference."""
    whole, turned, named = Score(), False, False
    for trace, near, span_s in _spans(windows, iter(labels)):
        whole = Score.pooled([whole, Score.of(compare(trace, near, span_s))])
        turned, named = turned or bool(np.ptp(trace.pan_deg)), named or bool(trace.responsibilities)
    if not turned:
        del whole.totals["head_error_deg"]
    if not named:
        whole.contexts.clear()
    return whole


def _spans(
    windows: Iterable[Trace], labels: Iterator[Label]
) -> Iterator[tuple[Trace, list[Label], tuple[float, float]]]:
    """Each span ends at a window's last step. A last one takes the labels that outlast the run."""
    past: Trace | None = None
    near, from_s = list[Label](), -math.inf
    for window in windows:
        trace = past.then(window) if past else window
        to_s, margin_s = max(from_s, float(trace.time_s[-1])), HANGOVER_S + ONSET_S + trace.lead_s
        while (not near or near[-1].start_s <= to_s + margin_s) and (label := next(labels, None)):
            near.append(label)
        yield trace, near, (from_s, to_s)
        past, from_s = _still_held(trace, to_s - trace.lead_s), to_s
        near = [label for label in near if label.end_s > to_s - margin_s]
    if past:
        yield past, [*near, *labels], (from_s, math.inf)


def _still_held(trace: Trace, since_s: float) -> Trace:
    """The steps since then; and of those before, the first, the last, and the last bearing and prediction."""
    kept = trace.time_s > since_s
    before = ~kept
    for given in before, before & np.isfinite(trace.azimuth_deg), before & np.isfinite(trace.predicted_deg):
        kept[np.flatnonzero(given)[-1:]] = True
    kept[0] = True
    return trace.at(np.flatnonzero(kept))
