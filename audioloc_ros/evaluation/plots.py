"""The figures of `locate`, `evaluate` and the papers' experiments. Angles are in degrees."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from audioloc_ros.evaluation.score import Bins, bin_means
from audioloc_ros.evaluation.scoring import ticks, wrapped
from audioloc_ros.evaluation.trace import PLOT_POINTS, Trace
from audioloc_ros.io.tables import Label


def new_figure(
    rows: int = 1, columns: int = 1, width: float = 9, height: float = 3.4, **shared: Any
) -> tuple[Figure, Any]:
    """A figure and a flat list of its axes, in inches, with no window and no global state."""
    figure = Figure(figsize=(width, height), dpi=110, constrained_layout=True)
    return figure, list(figure.subplots(rows, columns, squeeze=False, **shared).flat)


def literal(text: str) -> str:
    """A user's name for something, which matplotlib must take neither for mathematics nor for a hidden label."""
    text = text.encode(errors="replace").decode().replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def error_by_azimuth(methods: Mapping[str, Bins]) -> Figure:
    """The mean size of each method's error against the true azimuth."""
    figure, (axes,) = new_figure()
    for name, bins in methods.items():
        axes.plot(*bin_means(bins), marker="o", markersize=4, label=literal(name))
    axes.set(xlabel="true azimuth (°, positive to the left)", ylabel="mean error (°)", ylim=(0, None))
    axes.grid(alpha=0.3)
    axes.legend()
    return figure


def confusion_matrix(counts: Any, truths: Sequence[str], answers: Sequence[str], title: str = "") -> Figure:
    """The share of each true context (a row of `counts`) that got each answer (a column)."""
    shares = 100 * np.asarray(counts) / np.maximum(1, np.sum(counts, axis=1, keepdims=True))
    figure, (axes,) = new_figure(width=min(12, 3 + 0.55 * len(answers)), height=min(11, 2 + 0.45 * len(truths)))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        if share >= 0.5:
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", color="white" if share > 55 else "black")
    axes.set(xticks=range(len(answers)), yticks=range(len(truths)), title=literal(title))
    axes.set_xticklabels(list(map(literal, answers)), rotation=40, ha="right")
    axes.set_yticklabels(list(map(literal, truths)))
    axes.set(xlabel="named as (% of the row)", ylabel="true context")
    return figure


TRUTH: dict[str, Any] = {"color": "#f2b134", "marker": "s", "markersize": 3.5, "linestyle": "", "label": "truth"}
DOTS: dict[str, Any] = {"marker": ".", "markersize": 2.5, "linestyle": ""}


def draw_trace(trace: Trace, labels: Sequence[Label] = (), title: str = "") -> Figure:
    """The map with bearings and truth on it; the tracking, seen from the base; any elevation and responsibilities."""
    elevated = bool(np.isfinite(trace.elevation_deg).any())
    rows = 2 + elevated + bool(trace.responsibilities)
    figure, axes = new_figure(
        rows, height=0.8 + 2.1 * rows, sharex=True, gridspec_kw={"height_ratios": [3, 2.2, 1.3, 1.3][:rows]}
    )
    trace, truth = trace.thinned(), ticks(labels)
    sampled = slice(None, None, 1 + len(truth.time_s) // PLOT_POINTS)
    truth_s, truth_deg = truth.time_s[sampled], truth.azimuth_deg[sampled]
    _map(axes[0], trace)
    pan_deg = np.interp(truth_s, trace.time_s, trace.pan_deg)
    if labels:
        axes[0].plot(truth_s, truth_deg, alpha=0.8, **TRUTH)
        axes[1].plot(truth_s, wrapped(truth_deg + pan_deg), **TRUTH)
    axes[0].plot(trace.time_s, trace.azimuth_deg, color="#c1121f", label="bearing", **DOTS)
    predicted_deg = wrapped(trace.predicted_deg + trace.pan_deg)
    name = f"predicted {trace.lead_s:g} s before"
    axes[1].plot(trace.time_s + trace.lead_s, predicted_deg, color="#0b62a4", label=name, **DOTS)
    if trace.pan_deg.any():
        axes[1].plot(trace.time_s, wrapped(trace.pan_deg), color="#222222", linewidth=1, label="head")
    axes[1].set(ylabel="from the base (°)")
    axes[1].grid(alpha=0.3)
    if elevated:
        if any(label.elevation_rad is not None for label in labels):
            above_deg = np.degrees(np.array([label.elevation_rad for label in labels], float))
            axes[2].plot(truth_s, above_deg[truth.label[sampled]], **TRUTH)
        axes[2].plot(trace.time_s, trace.elevation_deg, color="#c1121f", label="bearing", **DOTS)
        axes[2].set(ylabel="elevation (°)")
        axes[2].grid(alpha=0.3)
    if trace.responsibilities:
        times_s = (np.arange(len(trace.map)) + 0.5) * trace.slice_s
        names = list(map(literal, trace.responsibilities))
        axes[-1].stackplot(times_s, *trace.responsibilities.values(), labels=names, alpha=0.8)
        axes[-1].set(ylabel="responsibility", ylim=(0, 1))
    for panel in axes:
        columns = 1 + len(panel.get_legend_handles_labels()[1]) // 6
        panel.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, frameon=False, markerscale=1.6, ncol=columns)
    axes[0].set_title(literal(title))
    axes[-1].set(xlabel="time (s)", xlim=(0, len(trace.map) * trace.slice_s))
    return figure


def _map(axes: Any, trace: Trace) -> None:
    evidence = np.nan_to_num(trace.map).clip(0)
    axes.imshow(
        evidence.T,
        origin="lower",
        aspect="auto",
        cmap="Greys",
        vmin=0,
        vmax=np.percentile(evidence.max(axis=1), 95) or 1,
        extent=(0, len(trace.map) * trace.slice_s, trace.grid_deg[0] - 0.5, trace.grid_deg[-1] + 0.5),
    )
    axes.set(ylabel="from the head (°, + left)")
