"""The tables and figures of `audioloc evaluate`."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from audioloc_ros.evaluation import plots
from audioloc_ros.evaluation.batch import JobResult, in_parallel
from audioloc_ros.evaluation.plots import draw_trace
from audioloc_ros.evaluation.report import Cell, Picture, Section, Table, write_report
from audioloc_ros.evaluation.score import BIN_DEG, FIGURES, Score

METHOD = (
    "Every 100 ms of each label, from 200 ms after its source starts, the newest bearing so far is compared with the "
    "truth. Heard: how often that bearing was fresh. False: bearings more than a second after any label. Prediction: "
    "the tracker's, made one lead time earlier. Head: how far the recorded head pointed from the source. "
    "Elevation: where both the label and that bearing have one."
)


class Evaluation:
    """Collects outcomes a recording at a time, and keeps the traces of only the `drawn` worst."""

    def __init__(self, drawn: int) -> None:
        self.outcomes: list[JobResult] = []
        self._drawn = drawn
        self._worst: list[tuple[float, int, list[JobResult]]] = []

    def add(self, outcomes: Sequence[JobResult]) -> None:
        """Take one recording's outcome for each set of settings."""
        self.outcomes += [replace(outcome, trace=None, labels=[]) for outcome in outcomes]
        if scores := [outcome.score for outcome in outcomes if outcome.score]:
            error_deg = Score.pooled(scores).mean("mean_error_deg")
            heapq.heappush(self._worst, (error_deg, len(self.outcomes), [each for each in outcomes if each.score]))
            if len(self._worst) > self._drawn:
                heapq.heappop(self._worst)

    def pooled(self) -> dict[str, tuple[int, Score]]:
        """By name of settings: how many recordings were scored, and their pooled score."""
        scores: dict[str, list[Score]] = {}
        for outcome in self.outcomes:
            if outcome.score:
                scores.setdefault(outcome.job.name, []).append(outcome.score)
        return {name: (len(found), Score.pooled(found)) for name, found in scores.items()}

    def summary(self) -> Table:
        """A row for each set of settings, with the columns that have something to say."""
        rows: list[list[Cell]] = [[name, count, *score.figures()] for name, (count, score) in self.pooled().items()]
        return _filled(Table(["settings", "recordings", *FIGURES.values()], rows, decimals=1))

    def write(self, folder: Path, workers: int | None) -> None:
        """Write scores.csv, summary.csv and report.html."""
        pooled, blank = self.pooled(), [None] * len(FIGURES)
        rows: list[list[Cell]] = [
            [str(each.job.path), each.job.name, *(each.score.figures() if each.score else blank), each.problem]
            for each in self.outcomes
        ]
        folder.mkdir(parents=True, exist_ok=True)
        Table(["recording", "settings", *FIGURES, "problem"], rows).write_csv(folder / "scores.csv")
        totals: list[list[Cell]] = [[name, count, *score.figures()] for name, (count, score) in pooled.items()]
        Table(["settings", "recordings", *FIGURES], totals).write_csv(folder / "summary.csv")

        sections = [Section("Summary", [self.summary(), METHOD])]
        if failed := [[*row[:2], row[-1]] for row in rows if row[-1]]:
            sections.append(Section("Not scored", [Table(["recording", "settings", "problem"], failed)]))
        errors = {name: score.bins for name, (_, score) in pooled.items()}
        caption = f"The mean size of the error, in bins of {BIN_DEG}°."
        sections.append(Section("Error by azimuth", [Picture.of(plots.error_by_azimuth(errors), caption)]))
        matrices = [_confusion(name, score) for name, (_, score) in pooled.items() if score.contexts]
        sections.append(
            Section("Contexts", matrices or ["A confusion matrix needs a bank, and labels with a context."])
        )
        scored = [row[:-1] for row in rows if not row[-1]]
        sections.append(
            Section("Recordings", [_filled(Table(["recording", "settings", *FIGURES.values()], scored, decimals=1))])
        )
        worst = [outcome for _, _, outcomes in sorted(self._worst, reverse=True) for outcome in outcomes]
        drawings = in_parallel(_drawing, worst, lambda outcome: f"{outcome.job.path} could not be drawn.", workers)
        count = len({outcome.job.path for outcome in self.outcomes if outcome.score})
        note = f"{len(self._worst)} of {count} recordings, the worst first; --plots sets how many."
        sections.append(Section("Maps, tracking and responsibilities", [note, *drawings]))
        write_report(folder / "report.html", "audioloc evaluation", sections)


def _filled(table: Table) -> Table:
    """Without the columns that hold only NaN."""
    kept = [place for place in range(len(table.header)) if any(row[place] == row[place] for row in table.rows)]
    rows = [[row[place] for place in kept] for row in table.rows]
    return replace(table, header=[table.header[place] for place in kept], rows=rows)


def _confusion(name: str, score: Score) -> Picture:
    truths = sorted({true for true, _ in score.contexts})
    answers = truths + sorted({named for _, named in score.contexts} - set(truths))
    counts = [[score.contexts[true, named] for named in answers] for true in truths]
    figure = plots.confusion_matrix(counts, truths, [answer or "(none)" for answer in answers], name)
    return Picture.of(figure, f"{name}: the most responsible model at the end of each label.")


def _drawing(outcome: JobResult) -> Picture:
    assert outcome.trace
    figure = draw_trace(outcome.trace, outcome.labels, f"{outcome.job.path.name}, {outcome.job.name}")
    return Picture.of(figure, f"{outcome.job.path}, {outcome.job.name}. Darker is more evidence for that direction.")
