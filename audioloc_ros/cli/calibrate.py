"""`audioloc calibrate`: teach a bank one context, from labels or from the head's own turns."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress

from audioloc_ros.calibration.labels import LabelledSound, Span, held_back_errors
from audioloc_ros.calibration.sweep import Sweep
from audioloc_ros.cerebellum.bank import Bank, Trial
from audioloc_ros.cerebellum.manifold import manifold_of
from audioloc_ros.cli.options import EXISTING_FILE, RECORDING, hearing_options, recorded_config, recording_options
from audioloc_ros.config import Config
from audioloc_ros.errors import InputError
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import STEP_S, Percept
from audioloc_ros.io.bank_store import load_bank, update_bank
from audioloc_ros.io.recording import Recording, open_recording
from audioloc_ros.io.settings import ReadOptions
from audioloc_ros.io.tables import Label, read_labels
from audioloc_ros.pipeline import Pipeline
from audioloc_ros.pose import azimuth_of
from audioloc_ros.rigid import toward


@click.command()
@click.argument("paths", metavar="RECORDING", type=RECORDING, nargs=-1, required=True)
@click.option("--labels", type=EXISTING_FILE, metavar="CSV", help="start_s,end_s,azimuth_deg of each sound.")
@click.option("--context", required=True, metavar="NAME", help="The context to teach; it may already have lessons.")
@click.option("--bank", required=True, type=click.Path(dir_okay=False), metavar="FILE", help="Created, or added to.")
@hearing_options
@recording_options
def calibrate(
    paths: tuple[Path, ...], labels: Path | None, context: str, bank: str, config: Config, reading: ReadOptions
) -> None:
    """Teach a bank one acoustic context, and print the error before and after.

    The teacher is --labels. With none it is the head's own turns past a source that stands still, from --head-angles
    or from a bag's joint states.
    """
    if not bank:
        raise InputError("--bank needs the name of a file")
    recording = open_recording(paths, reading)
    config = recorded_config(recording, config, cerebellum={"bank": bank})
    known = load_bank(bank, missing_ok=True)
    config = replace(config, azimuth=config.azimuth.or_positions(known.positions_m))
    hearing_with = config.azimuth.positions_m, config.azimuth.method
    known.for_hearing(*hearing_with).check_open(context)

    pipeline, notes = Pipeline(config, Bank()), []
    manifold = manifold_of(config.azimuth.positions_m, pipeline.hearing.geometry.sound_speed_m_s)
    trials: tuple[Trial, ...]
    if labels:
        own = _of_context(read_labels(labels, recording.duration_s, recording.path), context, labels)
        sound = LabelledSound([_as_heard(label, manifold.geometry) for label in own], manifold)
        _listen(recording, pipeline, sound.hear)
        trials = sound.trials()
    else:
        sweep = Sweep(manifold)
        _listen(recording, pipeline, sweep.hear)
        if not (pipeline.poses.pan.times_s or pipeline.poses.yaw.times_s or config.azimuth.uses_tf):
            raise InputError(f"{recording.path} has no head angles; give --labels or --head-angles")
        outcome = sweep.outcome()
        trials, notes = tuple(outcome.trials), [str(outcome)]

    errors = held_back_errors(trials, manifold, config.cerebellum.method, swept=not labels)
    saved = update_bank(bank, lambda old: old.for_hearing(*hearing_with).taught(context, trials, swept=not labels))
    low, high = (math.degrees(pick(trial.truth_rad for trial in trials)) for pick in (min, max))
    click.echo(f"Taught {context!r} {len(trials)} lessons, from {low:.0f}° to {high:.0f}°.")
    click.echo(errors or "That is too few to hold any back, so the error is unknown.")
    click.echo("\n".join([*notes, f"Saved {bank}, with {', '.join(map(repr, saved.contexts))}."]))


def _as_heard(label: Label, geometry: Geometry) -> Span:
    """To a line, a source above it has the azimuth of the level one with the same delay."""
    if not label.elevation_rad:
        return label[:3]
    return label.start_s, label.end_s, azimuth_of(toward(label.azimuth_rad, label.elevation_rad), geometry.cone_rad)


def _of_context(labels: list[Label], context: str, path: Path) -> list[Label]:
    """Labels that name several contexts teach only their own."""
    names = dict.fromkeys(label.context for label in labels if label.context)
    if len(names) < 2:
        return labels
    if context not in names:
        raise InputError(f"{path} labels the contexts {', '.join(map(repr, names))}; --context must be one of them")
    return [label for label in labels if label.context == context]


def _listen(recording: Recording, pipeline: Pipeline, hear: Callable[[Percept], None]) -> None:
    fault, heard = "", False
    console = Console(stderr=True)
    if not console.is_terminal:
        click.echo(f"Listening to {recording.duration_s:.0f} s of {recording.path}", err=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Listening", total=recording.duration_s)
        for percepts in pipeline.hear(recording.events(pipeline.poses.frames)):
            for percept in percepts:
                fault, heard = percept.fault or fault, heard or bool(percept.sources)
                hear(percept)
            progress.advance(task, STEP_S * len(percepts))
    if fault and not heard:
        raise InputError(f"{recording.path} taught nothing: {fault}")
