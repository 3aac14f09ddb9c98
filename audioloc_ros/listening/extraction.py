"""One talker's spectrum out of the microphones': cheaply if they are alone, and by separation if not."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.listening.separation import Demixer, separate
from audioloc_ros.listening.spectra import BAND_HZ, HOP_S, TINY, adjoint, covariance, loaded, plane_waves, trace
from audioloc_ros.listening.tuning import TUNING
from audioloc_ros.magnitudes import squared

_EMPHASIS = (np.minimum(BAND_HZ / 1000, 1) ** 2).astype(np.float32)  # The bass is loud, and separates worst.


class Seating(NamedTuple):
    """Who was where, by frame. The first talker is the wanted one."""

    ids: list[int]
    geometry: Geometry
    facings_rad: np.ndarray  # (frames, 2): the azimuth and elevation of the microphones' x axis
    ways: np.ndarray  # (talkers, frames, 3): unit vectors in the microphones' frame
    cued: np.ndarray  # (talkers, frames): whether hearing was sure of that talker


class Monitor(NamedTuple):
    """The beams of a separation. They tell when a talker sounds beneath the others, where hearing misses them."""

    ids: list[int]
    demixer: Demixer
    facing_rad: np.ndarray
    least_powers: list[float]

    def sounding(self, id_: int, voices: np.ndarray) -> np.ndarray:
        """By frame, from the demixer's output."""
        powers, row = loudness(voices), self.ids.index(id_)
        return (powers[row] > TUNING.own_share * powers.sum(0)) & (powers[row] > self.least_powers[row])


def loudness(spectra: np.ndarray) -> np.ndarray:
    """The power summed over the first axis, with less of the bass."""
    return np.tensordot(_EMPHASIS, squared(spectra), 1)


def alone(spectra: np.ndarray) -> np.ndarray:
    """A beam against the noise of the quietest frames. It needs no bearing, so anyone may move."""
    levels = loudness(spectra).sum(0)
    quiet = (levels <= np.quantile(levels[levels > 0], TUNING.quiet_share)) if levels.any() else levels == 0
    sound, noise = covariance(spectra), covariance(spectra[..., quiet])
    # Without the diagonal share of the sound, a quiet room's faint noise would decide the beam.
    white = TUNING.white_share * trace(sound) * np.eye(spectra.shape[1], dtype=np.float32)
    ratio = np.linalg.solve(loaded(noise, 1e-2) + white, sound)
    ratio /= trace(ratio) + TINY
    beam = adjoint(ratio @ ratio[..., :1])  # two power iterations toward the beam with the best SNR
    # The gain that makes it nearest to the talker at the first microphone.
    passed = beam @ (sound - TUNING.noise_removed * noise)[..., :1]
    return (passed.conj() / (abs(beam @ sound @ adjoint(beam)) + TINY**2) * beam @ spectra)[:, 0]


def among_others(spectra: np.ndarray, seating: Seating, first: int) -> tuple[np.ndarray, np.ndarray, Monitor | None]:
    """The talker's spectrum from frame `first` on, the frames in which they sound, and a monitor for what follows.

    Each stretch in which nothing moves is separated by itself. The rest gets delay-and-sum.
    """
    voice = np.zeros_like(spectra[:, 0])
    sounding, monitor = np.zeros(spectra.shape[2], bool), None
    for still in _stretches(seating):
        if still.stop <= first:
            continue
        part, cued, monitor = spectra[..., still], seating.cued[:, still], None
        if (still.stop - still.start) * HOP_S < TUNING.still_s:
            voice[:, still] = (part * plane_waves(seating.geometry, BAND_HZ, seating.ways[0, still]).conj()).mean(1)
            continue
        waves = plane_waves(seating.geometry, BAND_HZ, seating.ways[:, (still.start + still.stop) // 2])
        demixer, voices, mask = separate(part, waves, np.where(cued, TUNING.cue_prior, 1).astype(np.float32))
        voice[:, still] = voices[:, 0] * mask
        least = list(map(_least_power, loudness(voices), cued))
        monitor = Monitor(seating.ids[: len(least)], demixer, seating.facings_rad[-1], least)
        sounding[still] = monitor.sounding(seating.ids[0], voices)
    return voice, sounding, monitor


def _least_power(powers: np.ndarray, cued: np.ndarray) -> float:
    usual = np.median(powers[cued]) if cued.any() else np.inf
    return max(TUNING.own_level * usual, min(TUNING.over_floor * np.quantile(powers, 0.1), usual))


def _stretches(seating: Seating) -> Iterator[slice]:
    """From the last frame backward, since a head turns early in an utterance and then rests. The earliest is first."""
    stops = [len(seating.facings_rad)]
    while stop := stops[-1]:
        turned = np.hypot(*(seating.facings_rad[:stop] - seating.facings_rad[stop - 1]).T) > TUNING.still_rad
        moved = (seating.ways[:, :stop] * seating.ways[:, stop - 1, None]).sum(2) < np.cos(TUNING.stay_rad)
        stops.append(np.flatnonzero(turned | moved.any(0)).max(initial=-1) + 1)
    return map(slice, stops[:0:-1], stops[-2::-1])
