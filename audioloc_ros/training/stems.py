"""From sounds and their places to what the microphones hear of them, standing or walking."""

import numpy as np

from audioloc_ros.angles import unit_vectors
from audioloc_ros.hearing.percept import FRAME_S, FREQUENCIES_HZ, STEP_S
from audioloc_ros.simulation.paths import Path
from audioloc_ros.simulation.sounds import mix_in
from audioloc_ros.training.corpus import RATE_HZ
from audioloc_ros.training.hearing_labels import Rank, Stem
from audioloc_ros.training.renderer import Place, Renderer

Sound = tuple[float, np.ndarray, Place, float]  # its start in seconds, samples, place, and dB under the talkers
ECHO_SHIFT_M = 0.9  # by which the path of a typical echo changes, when a talker 1.5 m away moves by a radian


def render_stem(room: Renderer, sounds: list[Sound], rank: Rank, path: Path | None, rng: np.random.Generator) -> Stem:
    """Sounds that follow one another. With a path, they all start from one place and move along it."""
    times_s = np.arange(round(room.seconds / STEP_S * 2) - 1) * STEP_S / 2 + FRAME_S / 2
    angles_rad, turns = np.zeros((2, len(times_s))), np.zeros(len(times_s))
    tracks = np.zeros((1 + room.channels * (3 if path else 1), room.length), np.float32)
    elsewhere = room.place().split()[1] if path else np.zeros(0)
    for number, (start_s, sound, place, level_db) in enumerate(sounds, 1):
        edge = np.minimum(np.arange(len(sound)), np.arange(len(sound))[::-1])
        sound = sound * np.minimum(1, edge / np.exp(rng.uniform(0, 6)), dtype=np.float32)
        parts = [room.heard(sound, place.response)]
        if path:
            direct, echoes = place.split()
            other_echoes = elsewhere * (np.linalg.norm(echoes) / (np.linalg.norm(elsewhere) + 1e-6))
            parts += [room.heard(sound, direct), room.heard(sound, other_echoes)]
        gain = 10 ** (-level_db / 20) / (parts[0][:, : len(sound)].std() + 1e-6)
        for track, samples in zip(
            tracks, [place.direct_gain * sound, *(row for part in parts for row in part)], strict=True
        ):
            mix_in(track, gain * samples, round(start_s * RATE_HZ))
        later = times_s > start_s - 0.01
        angles_rad[:, later] = [place.azimuth_rad], [place.elevation_rad]
        turns[later] = number * (times_s[later] < start_s + len(sound) / RATE_HZ)
    spectra = room.spectra(tracks) * room.colour(3)
    heard = spectra[:, 1:]
    if path:
        moved_rad = np.array([path(time_s) for time_s in times_s])
        whole, direct, other = np.split(heard, 3, 1)
        heard = _walking(room, whole, direct, other, angles_rad, moved_rad)
        angles_rad[0] += moved_rad
    if room.geometry.broadside_rad is not None:
        angles_rad[0] = np.arcsin(np.sin(angles_rad[0]))
    return Stem(heard, np.square(abs(spectra[:, 0])), angles_rad[:, 1::2], turns[1::2], rank)


def _walking(
    room: Renderer,
    whole: np.ndarray,
    direct: np.ndarray,
    other: np.ndarray,
    angles_rad: np.ndarray,
    moved_rad: np.ndarray,
) -> np.ndarray:
    """The direct sound turns with the talker. The echoes change into another place's and back, once a wavelength."""
    geometry, (azimuths_rad, elevations_rad) = room.geometry, angles_rad
    change = unit_vectors(azimuths_rad + moved_rad, elevations_rad) - unit_vectors(azimuths_rad, elevations_rad)
    per_m = (2 * np.pi * FREQUENCIES_HZ / geometry.sound_speed_m_s).astype(np.float32)
    leads = (geometry.points_m @ change).T[..., None].astype(np.float32) * per_m
    shifts = (ECHO_SHIFT_M * moved_rad[:, None, None]).astype(np.float32) * per_m
    return direct * (np.cos(leads) + 1j * np.sin(leads)) + (whole - direct) * np.cos(shifts) + other * np.sin(shifts)
