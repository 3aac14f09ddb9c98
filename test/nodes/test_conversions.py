import math
from array import array
from dataclasses import replace

import numpy as np
import pytest
from audio_common_msgs import msg as audio_msgs
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message

from audioloc_ros.errors import InputError
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import FRAMES_PER_STEP, FREQUENCIES_HZ, Percept, Source, Spectrum
from audioloc_ros.rigid import DOWN
from audioloc_ros.ros import conversions
from audioloc_ros.tracking.tracks import Track, Tracks


def over_the_wire(message):
    return deserialize_message(serialize_message(message), type(message))


def percept():
    rng, bins = np.random.default_rng(0), len(FREQUENCIES_HZ)
    spectrum = Spectrum(
        rng.standard_normal((bins, 2, 2 * FRAMES_PER_STEP), np.float32).view(np.complex64).T,
        rng.random((FRAMES_PER_STEP, bins), np.float32),
        rng.random(bins, np.float32),
    )
    sources = [Source(*rng.random(5, np.float32)), Source(*rng.random(5))]
    heard = Percept(12.032, Geometry.pair(0.2), sources, rng.random(181, np.float32), spectrum)
    return replace(heard, clipping=np.True_, method="xcorr", context="b", responsibilities={"a": 0.1, "b": 0.9})


def test_a_percept_crosses_exactly():
    sent = percept()
    got = conversions.read_percept(over_the_wire(conversions.percept_message(sent)))
    assert replace(got, map=None, spectrum=None) == replace(sent, map=None, spectrum=None)
    np.testing.assert_array_equal(got.map, sent.map)
    for name in Spectrum.__slots__:
        np.testing.assert_array_equal(getattr(got.spectrum, name), getattr(sent.spectrum, name))


@pytest.mark.parametrize(
    "name, value",
    [
        ("map", array("f", [0.0] * 7)),
        ("map", array("f", [math.nan] * 181)),
        ("spectrum_frames", array("f", [1.0])),
        ("mic_positions_m", array("d")),
        ("mic_positions_m", array("d", [0, 0, 0, 0])),
        ("sound_speed_m_s", 0.0),
    ],
)
def test_a_malformed_percept_is_refused(name, value):
    message = conversions.percept_message(percept())
    setattr(message, name, value)
    with pytest.raises(InputError):
        conversions.read_percept(message)


@pytest.mark.parametrize("attended", [None, 1])
def test_tracks_cross_exactly(attended):
    tracks = [Track(number, *np.random.default_rng(number).random(7), True, np.False_) for number in (0, 5)]
    sent = Tracks(3.2, 0.2, tracks, attended and tracks[attended])
    assert conversions.read_tracks(over_the_wire(conversions.tracks_message(sent))) == sent


def test_heights_and_elevations_cross_exactly():
    solid = Geometry(((0.1, 0.0, 0.0), (0.0, 0.1, 0.0), (0.0, -0.1, 0.0), (0.0, 0.0, 0.1)), side=DOWN)
    sent = Percept.of_sources(1.0, [replace(Source.plain(0.5), elevation_rad=0.0, elevation_spread_rad=0.1)], solid)
    got = conversions.read_percept(over_the_wire(conversions.percept_message(sent)))
    assert (got.geometry, got.sources) == (solid, sent.sources)
    assert math.isnan(conversions.percept_message(percept()).sources[0].elevation_rad)


@given(st.floats(0, 2**31 - 1))
def test_a_stamp_keeps_its_time(time_s):
    point = over_the_wire(conversions.point_message(time_s, 0.0, ""))
    assert point.header.stamp.nanosec < 10**9
    assert conversions.stamp_s(point) == pytest.approx(time_s, abs=1e-9, rel=0)


def test_the_target_points_at_the_source():
    pose = conversions.target_message(1.0, Track(1, 0, math.pi / 2, 0, 0, 0, 0, 1, True, False)).pose
    assert (pose.position.x, pose.position.y) == pytest.approx((0, 1))
    assert (pose.orientation.z, pose.orientation.w) == pytest.approx((0.5**0.5, 0.5**0.5))


def test_audio_messages_are_those_of_audio_common():
    assert audio_msgs.AudioInfo.get_fields_and_field_types() == {
        "channels": "uint8",
        "sample_rate": "uint32",
        "sample_format": "string",
        "bitrate": "uint32",
        "coding_format": "string",
    }
