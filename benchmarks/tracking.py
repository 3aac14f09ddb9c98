"""Prediction and pointing, in simulated rooms.

    python benchmarks/tracking.py [--data FOLDER] [--seed N]

1. What the Elman network adds: the same bearings go to each predictor, the Kalman filter being tuned on the answer.
   Then what online training adds, for someone with a habit.
2. The closed loop on a walking talker, beside turning to the last bearing heard with the same motor limits.
3. A talker anywhere in 360°, with a joint that turns freely and a noisy motor.
4. The same with four microphones on a pan-tilt head, and a talker from 20° below to 45° above.
5. A talker in front, and a motor heard from any side, whose whine is from 20 dB below the talker's voice to as loud.
"""

import math
from functools import partial
from itertools import product

import click
import numpy as np
from conversations import SQUARE
from scenery import RATE, RIG, Scenery, scenery_options

from audioloc_ros.angles import wrap
from audioloc_ros.evaluation.report import Table
from audioloc_ros.events import Audio
from audioloc_ros.experiments.closed_loop import run_closed_loop
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.localizer import Localizer
from audioloc_ros.hearing.settings import as_settings
from audioloc_ros.rigid import toward
from audioloc_ros.simulation import paths
from audioloc_ros.simulation.settings import TETRAHEDRON_M
from audioloc_ros.simulation.world import Emitter, World
from audioloc_ros.tracking.predictors.kalman import Kalman
from audioloc_ros.tracking.settings import TrackerSettings
from audioloc_ros.tracking.tracker import Tracker
from audioloc_ros.tracking.tracks import Track, Tracks
from audioloc_ros.tracking.tuning import TrackerTuning

WALK_S, LEADS_S = 40, (0.2, 0.5, 1.0)
PAIR, FREE = Geometry.pair(0.25), {"pan_min": -1e6, "pan_max": 1e6}
TUNINGS = [
    TrackerTuning(acceleration_density=q, noise_rad=noise, rate_decay=decay)
    for q, noise, decay in product((0.05, 0.15, 0.5), (0.04, 0.08, 0.16), (0.95, 0.98))
]


def world(scenery, path, seconds, noise=0.05, geometry=PAIR, elevation_rad=0.0):
    phrases = [
        np.r_[scenery.speech(2.5), np.zeros(int(scenery.rng.uniform(0.1, 0.8) * RATE))]
        for _ in range(int(seconds / 2.5) + 1)
    ]
    room = scenery.room(scenery.rng.uniform(0.25, 0.55))
    talker = Emitter(np.concatenate(phrases), path, elevation_rad=elevation_rad)
    return World(room, geometry, RATE, [talker], noise, 0.1, room.seed)


def forecasts(walks, lead_s, tuning=None, **settings):
    """Each step's error and claimed spread in degrees. With no track, the last prediction stands."""
    found = []
    for path, percepts in walks:
        predictor = tuning and partial(Kalman, tuning=tuning)
        tracker, track = Tracker(TrackerSettings(lead=lead_s, **settings), predictor), None
        for percept in percepts:
            if track := tracker.step(percept).attended or track:
                ahead_rad = track.predicted_in_head_rad if lead_s else track.azimuth_in_head_rad
                found.append((ahead_rad, track.spread_rad, path, percept.time_s))
    return found


def errors(found, lead_s):
    return np.degrees([abs(ahead - path(time_s + lead_s)) for ahead, _, path, time_s in found])


def walks(scenery, *hearings):
    """For each of those settings, six paths and what was heard of them; every second one is in noise."""
    found = [[] for _ in hearings]
    for noise in (0.05, 0.4) * 3:
        path = paths.walking(WALK_S + 1, scenery.rng)
        audio = recorded(world(scenery, path, WALK_S, noise), WALK_S)
        for each, settings in zip(found, hearings, strict=True):
            each.append((path, Localizer(settings).hear(audio)))
    return found


def recorded(room, seconds):
    return Audio(0.0, RATE, np.concatenate([room.render(512).samples for _ in range(int(seconds / 0.032))]))


def ablation(scenery):
    (walked,) = walks(scenery, RIG.azimuth)
    table = {}
    for lead_s in LEADS_S:
        elman = forecasts(walked, lead_s)
        rows = {
            "no prediction": errors(forecasts(walked, 0), lead_s).mean(),
            "the paper's network": errors(forecasts(walked, lead_s, method="murray"), lead_s).mean(),
            "Kalman filter, best of 18 tunings": min(
                errors(forecasts(walked, lead_s, each), lead_s).mean() for each in TUNINGS
            ),
            "Elman network (default)": errors(elman, lead_s).mean(),
            "  with online training": errors(forecasts(walked, lead_s, learn=True), lead_s).mean(),
            "  errors within two spreads, %": 100
            * np.mean(errors(elman, lead_s) < 2 * np.degrees([each[1] for each in elman])),
        }
        for name, value in rows.items():
            table.setdefault(name, [name]).append(float(value))
    print(Table(["mean error, °, at a lead of", *(f"{lead_s} s" for lead_s in LEADS_S)], list(table.values())).plain())


def pacing(scenery, seconds=180):
    """Online training, on someone who paces to and fro with a steady rhythm. The last minute is scored."""
    rows = []
    for period_s in (3, 5, 8):
        path = partial(
            lambda time_s, period_s: 0.12 * period_s * math.sin(math.tau * time_s / period_s), period_s=period_s
        )
        walked = [(path, Localizer(RIG.azimuth).hear(recorded(world(scenery, path, seconds), seconds)))]
        late = (errors(forecasts(walked, 0.5, learn=learn), 0.5)[-round(60 / 0.032) :] for learn in (False, True))
        rows.append([period_s, *(float(each.mean()) for each in late)])
    print("\n" + Table(["pacing, period in s", "error 0.5 s ahead, °", "with online training"], rows).plain())


def last_bearing(estimate):
    """The newest bearing as a standing target, joined with the head's angle when it was heard."""
    heard = estimate.heard
    if not heard.sources:
        return Tracks(heard.time_s, 0.0, [], None)
    in_base_rad = heard.sources[0].azimuth_rad + heard.pose.heading_rad
    here = Track(0, 0.0, in_base_rad, 0.0, in_base_rad, 0.0, 0.0, 1.0, True, False)
    return Tracks(heard.time_s, 0.0, [here], here)


def pointing(scenery):
    ways = {
        "the last bearing heard by the papers' method": (
            RIG.changed(azimuth={"method": "xcorr"}),
            {"target": last_bearing},
        ),
        "the last bearing heard by ours": (RIG, {"target": last_bearing}),
        "audioloc": (RIG, {}),
    }
    found = {name: [] for name in ways}
    for seed in scenery.rng.integers(1 << 30, size=4):
        path = paths.walking(21, scenery.rng)
        for name, (config, options) in ways.items():
            ticks = run_closed_loop(world(Scenery(scenery.data, seed), path, 20), config, 20, **options)
            found[name] += [abs(tick.pan_rad - path(tick.time_s)) for tick in ticks if tick.time_s > 2]
    rows = [[name, float(np.degrees(np.mean(each)))] for name, each in found.items()]
    print("\n" + Table(["turning to", "mean pointing error, °"], rows).plain())


def all_round(scenery, trials=100):
    config, faced = RIG.changed(head=FREE), 0
    for azimuth in scenery.rng.uniform(-math.pi, math.pi, trials):
        *_, last = run_closed_loop(world(scenery, paths.standing(azimuth), 2), config, 2)
        faced += abs(wrap(last.pan_rad - azimuth)) < math.radians(5)
    print(f"\nFaced within 5° after 2 s: {faced} of {trials} trials.")


def looking_up(scenery, trials=100):
    config = RIG.changed(azimuth=as_settings(TETRAHEDRON_M), head=FREE | {"tilt_min": -0.6, "tilt_max": 1.0})
    faced = 0
    for azimuth, elevation in np.radians(scenery.rng.uniform([-180, -20], [180, 45], (trials, 2))):
        room = world(scenery, paths.standing(azimuth), 2, geometry=Geometry(TETRAHEDRON_M), elevation_rad=elevation)
        *_, last = run_closed_loop(room, config, 2)
        faced += np.dot(toward(last.pan_rad, last.tilt_rad), toward(azimuth, elevation)) > math.cos(math.radians(5))
    print(f"\nWith pan and tilt, faced within 5° after 2 s: {faced} of {trials} trials.")


def whining(scenery, trials=40):
    rng = scenery.rng
    for name, geometry in (("a pair", PAIR), ("four microphones", Geometry(SQUARE.azimuth.positions_m))):
        config, faced = RIG.changed(azimuth=as_settings(geometry.positions_m)), 0
        for azimuth, motor in rng.uniform([-1.1, -math.pi], [1.1, math.pi], (trials, 2)):
            delays_s = np.r_[0, geometry.leads_s(np.array([motor]))[: len(geometry.positions_m) - 1, 0]]
            whine = {"motor_noise": 10 ** rng.uniform(-1, 0), "motor_delays_s": delays_s - delays_s.min()}
            room, talker = scenery.room(rng.uniform(0.25, 0.55)), Emitter(scenery.speech(4), paths.standing(azimuth))
            *_, last = run_closed_loop(World(room, geometry, RATE, [talker], **whine), config, 4)
            faced += abs(last.pan_rad - azimuth) < math.radians(5)
        print(f"\nOver the motor, with {name}, faced within 5° after 4 s: {faced} of {trials} trials.")


PARTS = {part.__name__: part for part in (ablation, pacing, pointing, all_round, looking_up, whining)}


@click.command()
@click.option("--only", type=click.Choice(list(PARTS)))
@scenery_options
def main(scenery: Scenery, only):
    for part in [PARTS[only]] if only else PARTS.values():
        part(scenery)


if __name__ == "__main__":
    main()
