"""The whole chain round a simulated world, with no ROS and as fast as it will run."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from audioloc_ros.config import Config
from audioloc_ros.events import Pan
from audioloc_ros.head.controller import HeadController
from audioloc_ros.head.guard import Guard
from audioloc_ros.pipeline import Estimate, Pipeline
from audioloc_ros.simulation.world import World
from audioloc_ros.tracking.tracks import Tracks

TICK_S = 0.016


class Tick(NamedTuple):
    """The head's angles at one time, and the estimates that had just been made."""

    time_s: float
    pan_rad: float
    estimates: list[Estimate]
    tilt_rad: float


def run_closed_loop(
    world: World,
    config: Config,
    seconds: float,
    base_yaw: Callable[[float], float] = lambda _: 0.0,
    target: Callable[[Estimate], Tracks] = lambda estimate: estimate.tracks,
) -> Iterator[Tick]:
    """The motor reaches each command one tick later. `target` picks what the controller follows."""
    pipeline, guard = Pipeline(config), Guard(config.head)
    controller = HeadController(config.head, *guard.joints)
    pan_rad = tilt_rad = 0.0
    for _ in range(round(seconds / TICK_S)):
        yaw_rad = base_yaw(world.time_s + TICK_S)
        audio = world.render(round(TICK_S * world.rate_hz), pan_rad + yaw_rad, tilt_rad)
        pipeline.poses.add(Pan(world.time_s, pan_rad, tilt_rad))
        pipeline.poses.yaw.add(world.time_s, yaw_rad)
        estimates = pipeline.step(audio)
        for estimate in estimates:
            controller.follow(target(estimate), world.time_s)
        yield Tick(world.time_s, pan_rad, estimates, tilt_rad)
        guard.step(controller.goals(world.time_s), world.time_s)
        pan_rad, tilt_rad = guard.angles_rad
