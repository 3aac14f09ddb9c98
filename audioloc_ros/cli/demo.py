"""audioloc demo"""

import math
import os
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from audioloc_ros.cli.live import REFRESH_S, live_view, record_option
from audioloc_ros.cli.options import given_settings, hearing_options
from audioloc_ros.config import Config
from audioloc_ros.errors import InputError
from audioloc_ros.ros import graph
from audioloc_ros.ros.middleware import stay_on_this_machine
from audioloc_ros.ros.runner import require_ros, running, stop_on_signals
from audioloc_ros.simulation.settings import TETRAHEDRON_M

if TYPE_CHECKING:
    from audioloc_ros.ros.watcher import Step

FINAL_STAND_S = 3.5
SETTLE_S = 1.5  # the head's first turn, which the mean error leaves out


@click.command()
@click.option("--duration", type=click.FloatRange(1, 3600), default=15, show_default=True, metavar="S")
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="The folder for the plot; by default this one.",
)
@click.option("--seed", type=int, help="Another voice, walk and room.")
@click.option(
    "--elevation",
    type=click.FloatRange(-30, 55),
    metavar="DEG",
    help="Put the talker this far above the head, which then has four microphones unless you give others.",
)
@record_option
@hearing_options
def demo(
    config: Config, duration: float, output: Path, seed: int | None, elevation: float | None, record: Path | None
) -> None:
    """Run the real nodes around a simulated room, talker and head.

    The talker stands, walks about if there is time, and stands again. No real robot can hear any of it.
    """
    stop = stop_on_signals()
    require_ros()
    stay_on_this_machine()
    from audioloc_ros.nodes.simulator import STAND_S
    from audioloc_ros.ros.watcher import WatcherNode

    output.mkdir(parents=True, exist_ok=True)
    walk_s = duration - STAND_S - FINAL_STAND_S
    script = {"walk_time": walk_s} if walk_s > 0 else {"walk_speed": 0.0}
    config = config.changed(simulator={**script, **given_settings().get("simulator", {})}).changed(
        simulator={"seed": seed}
    )
    config = config if elevation is None else _looking_up(config, math.radians(elevation))
    plan = graph.simulation(config).recording(record)
    history: list[tuple[float, ...]] = []
    with (
        running([WatcherNode, *plan.nodes], stop, plan.config, f"audioloc_demo_{os.getpid()}") as (watcher, *_),
        live_view() if sys.stdout.isatty() else nullcontext() as draw,
    ):
        while not stop.wait(REFRESH_S) and (not history or history[-1][0] < duration):
            steps = [step for step in watcher.steps() if step.truth_rad is not None]
            history += [_row(step, watcher.origin_s) for step in steps]
            if draw and steps:
                draw(steps[-1], history[-1][0])
    if not history:
        raise InputError("the demo was stopped before the first sound")
    _conclude(history, output, plan.config.simulator.elevation)


def _looking_up(config: Config, elevation_rad: float) -> Config:
    limits = {"tilt_min": -0.6, "tilt_max": 1.0, **given_settings().get("head", {})}
    config = config.changed(simulator={"elevation": elevation_rad}, head=limits)
    return replace(config, azimuth=config.azimuth.or_positions(TETRAHEDRON_M))


def _row(step: "Step", origin_s: float) -> tuple[float, ...]:
    track = step.tracks.attended
    angles_rad: list[Any] = [step.truth_rad, track.azimuth_in_base_rad if track else math.nan, step.pan_rad]
    elevation_rad = track.elevation_in_base_rad if track else None
    return (
        step.tracks.time_s - origin_s,
        *angles_rad,
        math.nan if elevation_rad is None else elevation_rad,
        step.tilt_rad,
    )


def _conclude(history: list[tuple[float, ...]], folder: Path, elevation_rad: float) -> None:
    import numpy as np

    from audioloc_ros.angles import unit_vectors
    from audioloc_ros.evaluation.plots import new_figure
    from audioloc_ros.io.new_files import free_name

    times_s, talker, estimate, head, heard, tilt = np.transpose(history)
    cosines = (unit_vectors(head, tilt) * unit_vectors(talker, elevation_rad)).sum(0)
    errors_deg = np.degrees(np.arccos(cosines.clip(-1, 1)))
    click.echo(f"Final pointing error: {errors_deg[-1]:.1f}°")
    if times_s[-1] > SETTLE_S:
        click.echo(f"Mean pointing error after the first {SETTLE_S} s: {errors_deg[times_s > SETTLE_S].mean():.1f}°")
    panels = {"azimuth (°, left is up)": (talker, estimate, head)}
    if elevation_rad or tilt.any():
        panels["elevation (°)"] = np.full_like(tilt, elevation_rad), heard, tilt
    heights = *(3, 2)[: len(panels)], 1
    figure, (*above, below) = new_figure(
        len(heights), height=1 + sum(heights), sharex=True, gridspec_kw={"height_ratios": heights}
    )
    for axes, (name, angles_rad) in zip(above, panels.items(), strict=True):
        axes.plot(times_s, np.degrees(angles_rad[0]), color="0.75", linewidth=5, label="talker")
        axes.plot(times_s, np.degrees(angles_rad[1]), ".", markersize=3, color="C1", label="estimate")
        axes.plot(times_s, np.degrees(angles_rad[2]), color="C0", label="head")
        axes.set_ylabel(name)
    above[0].legend()
    below.plot(times_s, errors_deg, color="C0")
    below.set(xlabel="time (s)", ylabel="pointing error (°)", ylim=(0, 15))
    path = free_name(folder / "audioloc-demo.png")
    figure.savefig(path, dpi=120)
    click.echo(f"Plot: {path}")
