"""Elevation through the whole chain: any geometry, any mounting, and the tilt that follows it."""

import math

import numpy as np
import pytest
from scenes import FLAT, RATE, SOLID, hear, hissing, placed, rig, sourced, talker
from scipy.spatial.transform import Rotation
from test_mountings import FRAMES, mounted

from audioloc_ros import locate
from audioloc_ros.config import Config
from audioloc_ros.errors import InputError
from audioloc_ros.events import Audio
from audioloc_ros.experiments.closed_loop import run_closed_loop
from audioloc_ros.hearing.geometry import Geometry, microphones
from audioloc_ros.hearing.settings import as_settings
from audioloc_ros.pipeline import Pipeline
from audioloc_ros.pose import PoseBuffer
from audioloc_ros.rigid import toward
from audioloc_ros.settings import FrameSettings
from audioloc_ros.simulation import paths, sounds
from audioloc_ros.simulation.room import Room
from audioloc_ros.simulation.world import Emitter, World

UPRIGHT = {"mic_positions": (0, 0.04, 0, 0, 0, -0.04, 0, 0), "mic_heights": (0, 0.04, 0, -0.04)}
HEAD = {"motor": "simulated", "tilt_min": -0.6, "tilt_max": 1.0}


def found(samples, **settings):
    result = locate(samples, RATE, **settings)
    return [np.nanmedian(column[30:]) for column in (result.azimuth_deg, result.elevation_deg)]


@pytest.mark.parametrize(
    ("array", "azimuth", "elevation"),
    [(SOLID, 130, -25), (SOLID, -40, 0), (SOLID, 10, 55), (FLAT, -100, 40), (UPRIGHT, 35, -20), (UPRIGHT, -20, 30)],
)
def test_any_array_gives_both_angles(array, azimuth, elevation):
    samples = talker(azimuth, elevation_deg=elevation, **array)
    assert found(samples, **array) == pytest.approx([azimuth, elevation], abs=4)


def test_a_flat_array_assumes_above_unless_it_is_told():
    samples = talker(60, elevation_deg=-40, **FLAT)
    assert found(samples, **FLAT)[1] == pytest.approx(40, abs=4)
    assert found(samples, sources_below=True, **FLAT)[1] == pytest.approx(-40, abs=4)


def test_a_pair_at_rest_has_none():
    result = locate(talker(60, elevation_deg=30), RATE, mic_spacing=0.25)
    assert np.nanmedian(result.azimuth_deg) == pytest.approx(48.6, abs=2)
    assert np.isnan(result.elevation_deg).all() and np.isnan(result.elevation_spread_deg).all()


def test_the_spread_shows_that_a_flat_array_is_unsure_near_its_plane():
    low, high = (sourced(hear(talker(0, elevation_deg=deg, **FLAT), **FLAT))[-1].sources[0] for deg in (5, 50))
    assert low.elevation_spread_rad > 1.5 * high.elevation_spread_rad


@pytest.mark.parametrize("angles_deg", [(0, 90, 0), (0, -90, 0), (90, 0, 90), (0, 50, 0), (0, 105, 20), (180, 0, 30)])
@pytest.mark.parametrize(("azimuth", "elevation"), [(0, 0), (-30, 35)])
def test_a_flat_array_in_any_mounting_works_through_its_frame(angles_deg, azimuth, elevation):
    geometry, _ = microphones(rig(**FLAT))
    built = Rotation.from_euler("xyz", angles_deg, degrees=True).apply(geometry.points_m.copy()).round(6)
    elevation += 30 * (angles_deg[0] == 180 and not elevation)
    samples = talker(
        azimuth, elevation_deg=elevation, room=Room(rt60_s=0.15), **as_settings(tuple(map(tuple, built.tolist())))
    )
    *_, last = Pipeline(Config().changed(azimuth=FLAT | FRAMES)).run([mounted(*angles_deg), Audio(0.0, RATE, samples)])
    track = last.tracks.attended
    assert np.degrees([track.azimuth_in_base_rad, track.elevation_in_base_rad]) == pytest.approx(
        [azimuth, elevation], abs=5
    )


@pytest.mark.parametrize("broadside_rad", [None, 0.4])
@pytest.mark.parametrize("angles_deg", [(0, 0, 70), (180, 0, 20), (25, -20, 130)])
def test_a_raised_source_is_mapped_to_the_world_and_back(angles_deg, broadside_rad):
    poses = PoseBuffer(FrameSettings(**FRAMES))
    poses.add(mounted(*angles_deg))
    pose, into_mics = poses.at(1.0), Rotation.from_euler("xyz", angles_deg, degrees=True).inv()
    for direction_rad in np.arange(-3, 3, 0.37):
        seen, azimuth_rad = into_mics.apply(toward(direction_rad, 0.5)), pose.to_mics(direction_rad, broadside_rad, 0.5)
        assert toward(*pose.seen(direction_rad, 0.5)) == pytest.approx(seen)
        if broadside_rad is not None:
            assert math.sin(azimuth_rad - broadside_rad) == pytest.approx(seen @ toward(broadside_rad + math.pi / 2))
        assert toward(pose.to_world(azimuth_rad, broadside_rad, 0.5)) == pytest.approx(toward(direction_rad), abs=1e-6)


@pytest.mark.parametrize(("array", "elevations"), [(SOLID, (-5, 25)), (FLAT, (25, 55))])
@pytest.mark.parametrize("at_once", [False, True])
def test_two_talkers_one_above_the_other_are_two_tracks(array, elevations, at_once):
    turns = np.arange(6 * RATE) // RATE % 2
    voices = [sounds.voice(6, RATE, np.random.default_rng(n)) * (at_once | (turns == n)) for n in range(2)]
    samples = hissing(
        sum(placed(voice, 20, elevation_deg=deg, **array) for voice, deg in zip(voices, elevations, strict=True))
    )
    tracks = Pipeline(Config().changed(azimuth=array)).step(Audio(0.0, RATE, samples))[-1].tracks.tracks
    assert sorted(math.degrees(track.elevation_in_head_rad) for track in tracks) == pytest.approx(elevations, abs=6)


def followed(path, elevation_deg, seconds=3, **settings):
    config = Config().changed(azimuth=settings, head=HEAD)
    emitter = Emitter(sounds.voice(8, RATE, np.random.default_rng(2)), path, elevation_rad=math.radians(elevation_deg))
    world = World(Room(rt60_s=0.3), Geometry(config.azimuth.positions_m), RATE, [emitter], motor_noise=0.1)
    return list(run_closed_loop(world, config, seconds))


def head_deg(ticks, after_s):
    return np.degrees([(tick.pan_rad, tick.tilt_rad) for tick in ticks if tick.time_s > after_s])


@pytest.mark.parametrize(
    ("array", "azimuth", "elevation"), [(SOLID, 70, 45), (SOLID, -30, -20), (UPRIGHT, 40, 30), (FLAT, 50, 35)]
)
def test_the_head_faces_the_talker_and_then_rests(array, azimuth, elevation):
    ticks = followed(paths.standing(math.radians(azimuth)), elevation, 4, **array)
    assert abs(head_deg(ticks, 2) - [azimuth, elevation]).max() < 5
    assert np.ptp(head_deg(ticks, 3), axis=0).max() < 0.5


def test_a_flat_array_that_tilts_finds_out_that_the_talker_is_below():
    assert head_deg(followed(paths.standing(0.3), -25, 4, **FLAT), 3)[:, 1] == pytest.approx(-25, abs=8)


def test_a_turn_shows_a_pair_the_true_azimuth_and_the_elevation():
    ticks = followed(paths.standing(math.radians(60)), 30, mic_spacing=0.25)
    track = [each for tick in ticks for each in tick.estimates][-1].tracks.attended
    assert math.degrees(track.azimuth_in_base_rad) == pytest.approx(60, abs=2)
    assert math.degrees(track.elevation_in_base_rad) == pytest.approx(30, abs=6)


@pytest.mark.parametrize(
    "path", [paths.standing(1.0), lambda time_s: 0.9 - 0.3 * time_s, lambda time_s: 0.6 + 0.2 * time_s]
)
def test_a_pair_makes_up_no_elevation_for_a_level_talker(path):
    ticks = followed(path, 0, mic_spacing=0.25)
    tracks = [track for tick in ticks for each in tick.estimates for track in each.tracks.tracks]
    assert tracks and all(track.elevation_in_base_rad is None for track in tracks)


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        (FLAT | {"mic_heights": (0, 0.1)}, "one z for each"),
        ({"mic_heights": (0, 0.1)}, "one z for each"),
        ({"mic_positions": (0, 0, 0, 0), "mic_heights": (0, 0.1)}, "no azimuth"),
    ],
)
def test_heights_that_cannot_be_are_refused(settings, problem):
    with pytest.raises(InputError, match=problem):
        rig(**settings)
