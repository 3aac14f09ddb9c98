"""The tables and figures of the second paper's experiment."""

from collections.abc import Mapping, Sequence

import numpy as np

from audioloc_ros.evaluation.plots import error_by_azimuth
from audioloc_ros.evaluation.report import Cell, Picture, Section, Table
from audioloc_ros.evaluation.score import azimuth_bins
from audioloc_ros.experiments.murray import APART_DEG, EVENTS, NEXT_DEG, POSITIONS_DEG, TOLERANCE_DEG, Answers

INNER_DEG = 75
PUBLISHED = ((35, 17), (38, 19), (35, 16), (36, 18), (33, 16))  # right azimuths of 40 and predictions of 20, by trial
PUBLISHED_PERCENT = (100 * np.mean(PUBLISHED, 0) / [len(POSITIONS_DEG), len(NEXT_DEG)]).tolist()

METHOD = (
    "Forty positions 4.5° apart at 1.5 m in a simulated laboratory, 200 ms of sound from each, microphones 0.30 m "
    f"apart, 44.1 kHz. An answer is right within {TOLERANCE_DEG}°, which makes it nearer to the true position than to "
    "any other. Each azimuth comes from its recording alone. A prediction follows every second position: the paper's "
    "network sees those two, and ours hears the room's silence and then the trial's recordings in order. The paper "
    "states neither its sound nor its tolerance. It puts its wrong predictions down to wrong azimuths, and its network "
    "never errs on a valid pair, so what it counts is the pairs whose two azimuths are both right."
)


def _errors(trials: Sequence[Answers]) -> tuple[np.ndarray, np.ndarray]:
    return (
        abs(np.array([trial.azimuths_deg for trial in trials]) - POSITIONS_DEG),
        abs(np.array([trial.predictions_deg for trial in trials]) - NEXT_DEG),
    )


def scores(trials: Sequence[Answers], tolerance_deg: float) -> dict[str, float]:
    """Per cent, over all positions."""
    azimuths, predictions = (errors <= tolerance_deg for errors in _errors(trials))
    right = {
        "azimuths right": azimuths,
        "pairs right": azimuths.reshape(-1, 2).all(1),
        "predictions right": predictions,
    }
    return {name: 100 * float(each.mean()) for name, each in right.items()}


def summary(methods: Mapping[str, Sequence[Answers]]) -> Table:
    """The share right, inside and outside ±75°, beside the published totals."""
    rows: list[list[Cell]] = []
    for name, trials in methods.items():
        row: list[Cell] = [name]
        for errors, truths in zip(_errors(trials), (POSITIONS_DEG, NEXT_DEG), strict=True):
            right, inner = 100 * (errors <= TOLERANCE_DEG), abs(truths) <= INNER_DEG
            row += [float(right[:, inner].mean()), float(right[:, ~inner].mean()), float(right.mean())]
        rows.append([*row, scores(trials, TOLERANCE_DEG)["pairs right"]])
    rows.append(["as published", None, None, PUBLISHED_PERCENT[0], None, None, None, PUBLISHED_PERCENT[1]])
    header = [f"{kind} {where}" for kind in ("azimuths", "predictions") for where in (f"±{INNER_DEG}°", "outer", "all")]
    return Table(["method", *header, "pairs"], rows, f"Per cent right within {TOLERANCE_DEG:g}°.", decimals=1)


def random_events(papers: float, ours: float) -> Table:
    """Each method's answer to positions that follow no path."""
    rows: list[list[Cell]] = [
        ["the paper's network fires on the next unit of a valid pair, and is otherwise silent", 100 * papers],
        ["ours takes a jump of over 40° for another source", 100 * ours],
    ]
    return Table([f"{EVENTS:,} random events", "%"], rows, decimals=1)


def sections(methods: Mapping[str, Sequence[Answers]], events: Table) -> list[Section]:
    """The whole report."""
    errors = {name: _errors(trials) for name, trials in methods.items()}
    counts = np.array([(kind <= TOLERANCE_DEG).sum(1) for both in errors.values() for kind in both]).T.tolist()
    by_trial = Table(
        ["trial", *(f"{name}: {kind}" for name in (*methods, "published") for kind in ("azimuths", "predictions"))],
        [[trial + 1, *row, *(PUBLISHED[trial:] or [(None, None)])[0]] for trial, row in enumerate(counts)],
        "Right answers, of 40 azimuths and 20 predictions.",
    )
    pictures = []
    for kind, (caption, truths) in enumerate((("Azimuths", POSITIONS_DEG), ("Predictions", NEXT_DEG))):
        answered = {name: (np.isfinite(both[kind]), both[kind]) for name, both in errors.items()}
        series = {
            name: azimuth_bins(np.broadcast_to(truths, at.shape)[at], found[at], APART_DEG / 2)
            for name, (at, found) in answered.items()
        }
        pictures.append(Picture.of(error_by_azimuth(series), f"{caption}: the mean error of the answers."))
    return [
        Section("Method", [METHOD]),
        Section("Trials", [summary(methods), by_trial, *pictures]),
        Section("Random events", [events, "The paper's network was trained on every one of the 2,025 possible pairs."]),
    ]
