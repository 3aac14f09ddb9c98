"""`audioloc experiment`: the papers' experiments."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from audioloc_ros.cli.options import with_progress
from audioloc_ros.evaluation.report import Table, write_report
from audioloc_ros.io.new_files import free_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

sweep_option = click.option("--sweep", is_flag=True, help="Plot the scores over what the paper leaves unstated.")


@click.group()
def experiment() -> None:
    """Run one of the papers' experiments in simulation, and write a report."""


@experiment.command()
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), help="A folder for the report.")
@click.option("--seeds", type=click.IntRange(1, 100), default=3, show_default=True, help="How many times to run it.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="The first seed.")
@click.option("--trials", type=click.IntRange(4, 200), default=60, show_default=True, help="Lessons a context.")
@click.option("--reach", type=click.IntRange(1, 90), default=90, show_default=True, help="Of the lessons, in degrees.")
@sweep_option
def baxendale(output: Path | None, seeds: int, seed: int, trials: int, reach: int, sweep: bool) -> None:
    """Name which way a loudspeaker faces, by the paper's method and by ours."""
    from audioloc_ros.experiments import baxendale, baxendale_report, sweeps

    output = output or free_name(Path("baxendale"))
    output.mkdir(parents=True, exist_ok=True)
    if sweep:
        _write_sweep(output, *sweeps.of_baxendale(range(seed, seed + seeds), trials, reach, _progress))
        return
    total = seeds * len(baxendale.FACINGS_DEG + baxendale.UNTAUGHT_DEG)
    next(bar := with_progress(range(total), "orientations", total))
    runs = [
        baxendale.run_seed(baxendale.ARENA, seed + run, trials, reach, partial(next, bar, None)) for run in range(seeds)
    ]
    results = {name: [run[name] for run in runs] for name in baxendale.METHODS}
    tables = {"contexts": baxendale_report.identification(results), "errors": baxendale_report.azimuth_errors(results)}
    write_report(
        output / "report.html", "Contexts: Baxendale and colleagues", baxendale_report.sections(results, reach)
    )
    for name, table in tables.items():
        table.write_csv(output / f"{name}.csv")
        click.echo(f"{table.caption}\n{table.plain()}\n")
    click.echo(f"{baxendale_report.APPARATUS}\nWrote {output / 'report.html'}")


@experiment.command()
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), help="A folder for the report.")
@click.option("--trials", type=click.IntRange(1, 1000), default=5, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@sweep_option
def murray(output: Path | None, trials: int, seed: int, sweep: bool) -> None:
    """Find and predict a loudspeaker at 40 positions, by the paper's method and by ours."""
    from audioloc_ros.experiments import murray, murray_report, sweeps

    output = output or free_name(Path("murray"))
    output.mkdir(parents=True, exist_ok=True)
    if sweep:
        _write_sweep(output, *sweeps.of_murray(seed, trials, _progress))
        return
    rng = np.random.default_rng(seed)
    results = [murray.run_trial(murray.LABORATORY, rng) for _ in with_progress(range(trials), "trials", trials)]
    methods = dict(zip(("the paper's", "ours"), zip(*results, strict=True), strict=True))
    events = murray_report.random_events(murray.papers_random_events(rng), murray.our_random_events(rng))
    summary = murray_report.summary(methods)
    summary.write_csv(output / "summary.csv")
    write_report(output / "report.html", "Tracking: Murray, Wermter and Erwin", murray_report.sections(methods, events))
    click.echo(f"{summary.caption}\n{summary.plain()}\n\n{events.plain()}\n\nWrote {output / 'report.html'}")


def _progress(items: Iterable[Any], total: int) -> Iterable[Any]:
    return with_progress(items, "apparatuses", total, forks=True)


def _write_sweep(folder: Path, table: Table, figure: "Figure") -> None:
    table.write_csv(folder / "sweep.csv")
    figure.savefig(folder / "sweep.png")
    click.echo(f"{table.caption}\n{table.plain()}\n\nWrote {folder / 'sweep.png'}, with sweep.csv beside it.")
