"""`audioloc evaluate`: recordings against their truth, for several settings side by side."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, product
from pathlib import Path
from typing import Any

import click

from audioloc_ros.cli.options import (
    EXISTING_FILE,
    HEARING_OPTIONS,
    RECORDING,
    bank_path,
    config_options,
    given_settings,
    recording_options,
    setting_option,
    with_progress,
)
from audioloc_ros.config import Config, Nodes
from audioloc_ros.errors import InputError
from audioloc_ros.evaluation import batch
from audioloc_ros.io.new_files import free_name
from audioloc_ros.io.settings import ReadOptions
from audioloc_ros.tracking.settings import TrackerSettings


@click.command()
@click.argument("paths", metavar="RECORDING...", type=RECORDING, nargs=-1, required=True)
@click.option(
    "--labels",
    type=EXISTING_FILE,
    multiple=True,
    metavar="CSV",
    help="One for all recordings, or one for each.  [default: NAME.labels.csv beside it, else its truth topic]",
)
@click.option(
    "--bearings",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    metavar="CSV",
    help="Score another program's time_s,azimuth_deg; or a folder with NAME.csv for each recording.",
)
@partial(config_options, multiple=True)
@click.option("--bank", type=bank_path, multiple=True, metavar="FILE", help="A bank, which is only read, or none.")
@setting_option(TrackerSettings, "lead", metavar="S")
@recording_options
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), help="[default: a new folder, evaluation]")
@click.option("--plots", type=click.IntRange(0), default=8, show_default=True, help="Draw this many of the worst.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes to use.  [default: one for each core]")
def evaluate(
    paths: tuple[Path, ...],
    labels: tuple[Path, ...],
    bearings: tuple[Path, ...],
    reading: ReadOptions,
    output: Path | None,
    plots: int,
    jobs: int | None,
    **options: Any,
) -> None:
    """Score recordings against labels or a truth topic, and write CSV and an HTML report.

    A RECORDING is a sound file, a bag or a folder of them. Repeat --config, --method or --bank to compare them; every
    combination is run. Beside --bearings, audioloc runs only if one of those or a geometry is given.
    """
    from audioloc_ros.evaluation.comparison import Evaluation

    variants = _variants(options["config"], options["method"], options["bank"], options["lead"])
    recordings, work = _labelled(paths, labels), []
    ours = not bearings or any(options[name] for name in ("config", "bank", *HEARING_OPTIONS))
    for path, labels_file in recordings.items():
        jobs_of_path = [batch.Job(path, labels_file, reading, *variant) for variant in variants.items()]
        foreign = partial(replace, jobs_of_path[0], shared=len(recordings) > 1)
        work += jobs_of_path * ours + [foreign(name=str(table), bearings=table) for table in dict.fromkeys(bearings)]
    results = Evaluation(plots)
    outcomes = with_progress(batch.evaluate(work, jobs), "Scoring", len(work), forks=True)
    problems: dict[str, None] = {}
    for path, group in groupby(outcomes, key=lambda outcome: outcome.job.path):
        results.add(found := list(group))
        problems |= {
            each.problem if str(path) in each.problem else f"{path}: {each.problem}": None
            for each in found
            if each.problem
        }
        if not sys.stderr.isatty() and len(recordings) > 1:
            click.echo(f"{len(results.outcomes)}/{len(work)} {path}", err=True)
    if results.pooled():
        output = output or free_name(Path("evaluation"))
        click.echo(results.summary().plain())
        results.write(output, jobs)
        click.echo(f"Wrote {output / 'report.html'}, with scores.csv and summary.csv beside it.")
    if problems:
        raise InputError("\n".join(problems))


def _labelled(paths: Sequence[Path], labels: Sequence[Path]) -> dict[Path, Path | None]:
    found = [recording for path in paths for recording in batch.find_recordings(path)]
    if not found:
        raise InputError(f"there is no sound file or bag in {', '.join(map(str, paths))}")
    if len(labels) <= 1:
        return dict.fromkeys(found, labels[0] if labels else None)
    if len(labels) != len(found):
        raise InputError(f"there are {len(found)} recordings and {len(labels)} --labels; give one, or one for each")
    return dict(zip(found, labels, strict=True))


def _variants(
    configs: Sequence[Path], methods: Sequence[str], banks: Sequence[str], lead: float | None
) -> dict[str, Nodes]:
    variants: dict[str, Nodes] = {}
    choices: list[Sequence[Any]] = [given or [None] for given in (configs, methods, banks)]
    for config, method, bank in product(*choices):
        own: Nodes = {"cerebellum": {"bank": bank}, "tracker": {"lead": lead}}
        settings = given_settings(own, config=config, method=method)
        Config().changed(**settings)  # A bad value is refused once, and before any work.
        parts = config, method, "no bank" if bank == "" else bank
        variants[", ".join(str(part) for part in parts if part) or "default"] = settings
    return variants
