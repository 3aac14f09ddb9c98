"""The figures of an evaluation, as totals whose size does not depend on how much was scored."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from audioloc_ros.evaluation.scoring import HANGOVER_S, TICK_S, TickErrors
from audioloc_ros.hearing.percept import STEP_S

TOLERANCE_DEG = 5.0
BIN_DEG = 10
MEDIAN_STEP_DEG = 0.01

FIGURES = {
    "scored_s": "scored (s)",
    "mean_error_deg": "mean error (°)",
    "median_error_deg": "median error (°)",
    "within_5_deg_percent": "within 5° (%)",
    "heard_percent": "heard (%)",
    "false_percent": "false (%)",
    "prediction_error_deg": "prediction error (°)",
    "head_error_deg": "head error (°)",
    "context_percent": "context right (%)",
    "elevation_error_deg": "elevation error (°)",
}

Bins = dict[int, np.ndarray]  # by true azimuth: the count, and the sums of the truths and of the errors' sizes


def azimuth_bins(truths_deg: np.ndarray, errors_deg: np.ndarray, bin_deg: float = BIN_DEG) -> Bins:
    """The totals of each bin that has a sample."""
    bins, terms = np.round(truths_deg / bin_deg), np.array([np.ones(len(truths_deg)), truths_deg, abs(errors_deg)])
    return {int(each): terms[:, bins == each].sum(1) for each in np.unique(bins)}


def bin_means(bins: Bins) -> tuple[np.ndarray, np.ndarray]:
    """The mean truth and the mean size of the error in each bin, from right to left."""
    counts, truths_deg, sizes_deg = np.reshape([bins[each] for each in sorted(bins)], (-1, 3)).T
    return truths_deg / counts, sizes_deg / counts


@dataclass
class Score:
    """Of part of a recording, a whole one, or several."""

    totals: dict[str, np.ndarray] = field(default_factory=dict)  # by figure: the count and the sum of its samples
    bins: Bins = field(default_factory=dict)
    sizes: Counter[int] = field(default_factory=Counter)  # ticks by their error, in MEDIAN_STEP_DEG
    contexts: Counter[tuple[str, str]] = field(default_factory=Counter)  # labels by true and named context

    @classmethod
    def of(cls, errors: TickErrors) -> "Score":
        """The totals of those samples."""
        sizes_deg = abs(errors.error_deg)
        samples = {
            "mean_error_deg": sizes_deg,
            "within_5_deg_percent": 100.0 * (sizes_deg <= TOLERANCE_DEG),
            "heard_percent": 100.0 * errors.heard,
            "false_percent": 100.0 * errors.false,
            "prediction_error_deg": abs(errors.prediction_error_deg),
            "head_error_deg": abs(errors.head_error_deg),
            "elevation_error_deg": abs(errors.elevation_error_deg),
        }
        return cls(
            {name: np.array([len(values), values.sum()]) for name, values in samples.items()},
            azimuth_bins(errors.truth_deg, errors.error_deg),
            Counter(np.rint(sizes_deg / MEDIAN_STEP_DEG).astype(int).tolist()),
            errors.contexts,
        )

    @classmethod
    def pooled(cls, scores: Iterable["Score"]) -> "Score":
        """Several as one."""
        whole = cls()
        for part in scores:
            whole.totals |= {name: whole.totals.get(name, 0) + sums for name, sums in part.totals.items()}
            whole.bins |= {each: whole.bins.get(each, 0) + sums for each, sums in part.bins.items()}
            whole.sizes.update(part.sizes)
            whole.contexts.update(part.contexts)
        return whole

    def mean(self, figure: str) -> float:
        """NaN with no samples."""
        count, total = self.totals.get(figure, (0, 0))
        return float(total / count) if count else math.nan

    def figures(self) -> list[float]:
        """The values of `FIGURES`; NaN for what the recording cannot tell."""
        found = {name: self.mean(name) for name in FIGURES}
        sizes, counts = np.transpose(sorted(self.sizes.items()))
        middle = np.searchsorted(counts.cumsum(), [counts.sum() / 2, counts.sum() // 2 + 1])
        found["scored_s"] = float(counts.sum() * TICK_S)
        found["median_error_deg"] = float(sizes[middle].mean() * MEDIAN_STEP_DEG)
        if self.totals["false_percent"][0] * STEP_S < HANGOVER_S:
            found["false_percent"] = math.nan
        if self.contexts:
            right = sum(count for (true, named), count in self.contexts.items() if true == named)
            found["context_percent"] = 100 * right / self.contexts.total()
        return list(found.values())
