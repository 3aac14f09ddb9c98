"""`audioloc locate`: a recording to bearings."""

import io
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import click

from audioloc_ros.cli.options import replay_options, setting_option
from audioloc_ros.config import Config
from audioloc_ros.errors import InputError
from audioloc_ros.evaluation.trace import Sample, Tracer
from audioloc_ros.io.new_files import free_name
from audioloc_ros.io.recording import Recording
from audioloc_ros.io.rows import RowWriter
from audioloc_ros.io.tables import Label
from audioloc_ros.pipeline import Estimate, Pipeline
from audioloc_ros.tracking.settings import TrackerSettings

PICTURES = (".png", ".pdf", ".svg")


@click.command()
@setting_option(TrackerSettings, "lead", metavar="S")
@click.option("--plot", is_flag=False, flag_value="", metavar="[FILE]", help="Also draw it, as PNG, PDF or SVG.")
@replay_options
def locate(recording: Recording, config: Config, lead: float | None, plot: str | None) -> None:
    """Turn a sound file or bag into bearings, as CSV on stdout.

    RECORDING may also be a mono file for each microphone, left first, or the files of a split bag in order.
    """
    picture = None if plot is None else _picture(plot, recording.path)
    estimates = _printed(Pipeline(config.changed(tracker={"lead": lead})).run(recording.events(config.azimuth)))
    if not picture:
        deque(estimates, maxlen=0)
        return
    from audioloc_ros.evaluation.plots import draw_trace  # matplotlib is slow to import.

    trace, truth = Tracer(estimates, recording.duration_s).sketch(), Sample[Label]()
    deque(truth.passing(recording.truth(config.azimuth)), maxlen=0)
    draw_trace(trace, truth.items, recording.path.name).savefig(picture)
    click.echo(f"Wrote {picture}", err=True)


def _printed(estimates: Iterator[Estimate]) -> Iterator[Estimate]:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Under PYTHONUNBUFFERED every row would be a system call.
        sys.stdout.reconfigure(encoding="utf-8", write_through=False)
    rows = RowWriter(sys.stdout)
    for estimate in estimates:
        rows.write(estimate.corrected, estimate.tracks)
        yield estimate
    sys.stdout.flush()
    rows.finish()


def _picture(given: str, recording: Path) -> Path:
    picture = Path(given) if given else free_name(Path(f"{recording.resolve().stem}.png"))
    if picture.suffix.lower() not in PICTURES:
        raise InputError(f"--plot takes a file name that ends in {', '.join(PICTURES)}, not {given}")
    if not picture.parent.is_dir():
        raise InputError(f"there is no folder {picture.parent} for the plot")
    return picture
