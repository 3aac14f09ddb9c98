"""Both experiments over the plausible range of what their papers leave unstated."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from audioloc_ros.evaluation.batch import in_parallel
from audioloc_ros.evaluation.plots import new_figure
from audioloc_ros.evaluation.report import Table
from audioloc_ros.experiments import baxendale, baxendale_report, murray, murray_report

CONES_CM = (0, 2.5, 5, 10, 15)  # The last two are like 5 and 7.5 cm on a track of half the radius.
ARENAS: dict[str, dict[str, Any]] = {"noise": {}, "noise, no screen": {"screen": False}, "voice": {"sound": "voice"}}
RT60S_S = (0.2, 0.4, 0.6, 0.8)
TOLERANCES_DEG = (1, 1.5, 2, 2.25, 3, 3.5, 4, 4.5)
STYLES = dict(zip(("noise", "noise, no screen", "voice"), ("o-", "^:", "s--"), strict=True))

Progress = Callable[[Iterable[Any], int], Iterable[Any]]


def of_baxendale(seeds: range, trials: int, reach_deg: int, progress: Progress) -> tuple[Table, Figure]:
    """Contexts named right, against how far the cone lies ahead of the axis."""
    cases = list(product(ARENAS, CONES_CM))
    work = [(*case, seeds, trials, reach_deg) for case in cases]
    scores = dict(zip(cases, _all(_baxendale, work, progress), strict=True))
    names = ["the paper's, with teacher", "ours, no teacher"]
    figure, (axes,) = new_figure(width=9, height=4)
    for (colour, name), arena in product(enumerate(names), ARENAS):
        found = [scores[arena, cm][name] for cm in CONES_CM]
        axes.plot(CONES_CM, found, STYLES[arena], color=f"C{1 - colour}", label=f"{name}: {arena}")
    _finish(axes, "the cone's distance ahead of the axis (cm)", "contexts right", scores[cases[0]]["as published"])
    axes.legend(fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    rows = [[*case, *(scores[case][name] for name in names)] for case in cases]
    return Table(["apparatus", "cone (cm)", *names], rows, "Contexts named right, per cent.", decimals=1), figure


def of_murray(seed: int, trials: int, progress: Progress) -> tuple[Table, Figure]:
    """Right answers for each sound, against the room's reverberation and against the tolerance."""
    cases, usual_s = list(product(("noise", "voice"), RT60S_S)), murray.LABORATORY.room.rt60_s
    answers = dict(zip(cases, _all(_murray, [(*case, seed, trials) for case in cases], progress), strict=True))
    series = list(product(enumerate(("the paper's", "ours")), ("noise", "voice")))
    ranges = {
        "reverberation time (s)": {rt60_s: (rt60_s, murray.TOLERANCE_DEG) for rt60_s in RT60S_S},
        "tolerance (°)": {deg: (usual_s, deg) for deg in TOLERANCES_DEG},
    }
    kinds = dict(zip(("azimuths right", "pairs right"), murray_report.PUBLISHED_PERCENT, strict=True))
    kinds["predictions right"] = kinds["pairs right"]
    figure, panels = new_figure(2, 3, width=10, height=6, sharey=True)
    for axes, ((varied, points), (kind, published)) in zip(panels, product(ranges.items(), kinds.items()), strict=True):
        for (method, name), sound in series:
            found = [murray_report.scores(answers[sound, s][method], deg)[kind] for s, deg in points.values()]
            axes.plot(list(points), found, STYLES[sound], color=f"C{1 - method}", label=f"{name}: {sound}", ms=4)
        _finish(axes, varied, kind, published)
    panels[-1].legend(fontsize=8, loc="lower right")
    rows: list[list[Any]] = [
        [name, sound, rt60_s, *murray_report.scores(answers[sound, rt60_s][method], murray.TOLERANCE_DEG).values()]
        for ((method, name), sound), rt60_s in product(series, RT60S_S)
    ]
    return Table(["method", "sound", "RT60 (s)", *kinds], rows, f"Per cent, within {murray.TOLERANCE_DEG}°.", 1), figure


def _baxendale(case: tuple[str, float, range, int, int]) -> dict[str, Any]:
    name, cone_cm, seeds, *lessons = case
    arena = replace(baxendale.ARENA, cone_m=cone_cm / 100, **ARENAS[name])
    runs = [baxendale.run_seed(arena, seed, lessons[0], lessons[1], lambda: None) for seed in seeds]
    table = baxendale_report.identification({method: [run[method] for run in runs] for method in baxendale.METHODS})
    return dict(zip(table.header, table.rows[-1], strict=True))


def _murray(case: tuple[str, float, int, int]) -> list[Any]:
    sound, rt60_s, seed, trials = case
    laboratory = replace(murray.LABORATORY, room=replace(murray.LABORATORY.room, rt60_s=rt60_s), sound=sound)
    rng = np.random.default_rng(seed)
    return list(zip(*(murray.run_trial(laboratory, rng) for _ in range(trials)), strict=True))


def _all(run: Callable[[Any], Any], cases: list[Any], progress: Progress) -> Iterable[Any]:
    return progress(in_parallel(run, cases, run, None), len(cases))


def _finish(axes: Any, varied: str, kind: str, published: float) -> None:
    axes.axhline(published, color="black", linewidth=1, label="as published")
    axes.set(xlabel=varied, ylabel=f"{kind} (%)", ylim=(0, 102))
    axes.grid(alpha=0.3)
