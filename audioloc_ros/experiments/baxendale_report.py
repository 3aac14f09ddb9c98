"""The tables and figures of the first paper's experiment."""

from collections.abc import Mapping, Sequence

import numpy as np

from audioloc_ros.evaluation.plots import confusion_matrix, new_figure
from audioloc_ros.evaluation.report import Cell, Picture, Section, Table
from audioloc_ros.experiments.baxendale import NAMES, TEST_DEG, Outcome

Results = Mapping[str, Sequence[Outcome]]  # by method, then by seed

PUBLISHED = np.array(  # the paper's figure 4, turned so that a row is a true context
    [
        [6, 1, 0, 0, 0, 0, 0],
        [1, 5, 1, 0, 0, 0, 0],
        [0, 0, 3, 1, 3, 0, 0],
        [0, 0, 3, 1, 3, 0, 0],
        [0, 0, 1, 0, 5, 1, 0],
        [0, 0, 0, 0, 0, 7, 0],
        [0, 0, 0, 0, 0, 0, 7],
    ]
)
APPARATUS = (
    "The paper gives neither its sound nor the sizes of its arena and loudspeaker, and its score depends on them; "
    "--sweep shows how."
)
METHOD = (
    "A small loudspeaker on a turntable, 1 m from microphones 0.25 m apart, before a curved screen in a simulated "
    "room, at 44.1 kHz. Each of its seven orientations is a context, and is taught from random whole degrees within "
    "±{reach_deg}°. It is then tested from −45° to 45° in steps of 15°. A trial is one second of white noise, and its "
    "bearing is the median over that second. The orientations are tested in a random order, "
    "with no word of a change. Ours carries its belief from one test to the next, except in the column marked 'alone'."
)


def _counts(named: Sequence[np.ndarray]) -> np.ndarray:
    """By true context and answer; the last answer is none."""
    answers = np.concatenate(named, 1) % (len(NAMES) + 1)
    return np.array([np.bincount(row, minlength=len(NAMES) + 1) for row in answers])


def _confusions(results: Results) -> dict[str, np.ndarray]:
    told = {f"{name}, with teacher": _counts([each.with_teacher for each in seeds]) for name, seeds in results.items()}
    return {
        "as published": PUBLISHED,
        **told,
        "ours, no teacher": _counts([o.without_teacher for o in results["ours"]]),
    }


def identification(results: Results) -> Table:
    """The paper's table 1."""
    confusions = _confusions(results) | {"ours, with teacher, alone": _counts([o.alone for o in results["ours"]])}
    right = np.array([100 * counts.diagonal() / counts.sum(1) for counts in confusions.values()]).T
    rows: list[list[Cell]] = [[name, *row.tolist()] for name, row in zip(NAMES, right, strict=True)]
    rows.append(["all", *right.mean(0).tolist()])
    return Table(["loudspeaker", *confusions], rows, "Contexts named right, per cent.", decimals=1)


def azimuth_errors(results: Results) -> Table:
    """What separate models gain over one, with no teacher present."""
    rows: list[list[Cell]] = [
        [
            name,
            models,
            *(float(abs(np.array([o.estimates[models][kind] for o in seeds]) - TEST_DEG).mean()) for kind in (0, 1)),
        ]
        for name, seeds in results.items()
        for models in seeds[0].estimates
    ]
    caption = "Mean error in degrees with no teacher. The untaught orientations lie halfway between the taught ones."
    return Table(["method", "models", "taught contexts", "untaught contexts"], rows, caption)


def sections(results: Results, reach_deg: int) -> list[Section]:
    """The whole report."""
    matrices = [
        Picture.of(confusion_matrix(counts, NAMES, [*NAMES, "none"][: counts.shape[1]], title), f"Figure 4: {title}.")
        for title, counts in _confusions(results).items()
    ]
    return [
        Section("Method", [f"{METHOD.format(reach_deg=reach_deg)} Seeds: {len(results['ours'])}.", APPARATUS]),
        Section("Contexts", [identification(results), *matrices]),
        Section("Azimuths", [azimuth_errors(results), _azimuth_plot(results)]),
    ]


def _azimuth_plot(results: Results) -> Picture:
    figure, panels = new_figure(1, len(results), height=4.2, sharey=True)
    for axes, (name, (outcome, *_)) in zip(panels, results.items(), strict=True):
        estimates = outcome.by_model[0]
        axes.plot(TEST_DEG, TEST_DEG, "o-", color="tab:blue", mfc="none", ms=11, lw=0.6, label="truth")
        axes.plot(TEST_DEG - 3, outcome.estimates["no bank"][0][0], "o", color="tab:red", label="heard")
        axes.plot(TEST_DEG, estimates[:, 0], "o", color="tab:green", label="this context's model")
        axes.plot((TEST_DEG + 3).repeat(len(NAMES) - 1), estimates[:, 1:].ravel(), "k.", label="the other models")
        axes.set(title=name, xlabel="true azimuth (°, positive to the left)", xticks=TEST_DEG)
        axes.grid(alpha=0.3)
    panels[0].set(ylabel="estimate (°)")
    panels[0].legend()
    return Picture.of(figure, f"Figure 5, for the first seed, with the loudspeaker {NAMES[0]}. Points are offset.")
