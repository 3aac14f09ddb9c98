"""What claps from known sides reveal about the microphones."""

import math
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from audioloc_ros.errors import InputError
from audioloc_ros.hearing.faults import DEAD_POWER
from audioloc_ros.hearing.geometry import microphones
from audioloc_ros.hearing.settings import HearingSettings

BEFORE_S, AFTER_S = 0.002, 0.006  # round the onset: long enough to cross a 1 m array, and over before most echoes
QUIET_S = 0.1
CLAP_RISE = 10.0  # in amplitude, over the moment before
LEAST_CLAP = 0.005
UPSAMPLING = 16
MISFIT = 0.35  # of the array's radius


class MisfitError(InputError):
    """The claps contradict each other or the array, perhaps because some other noise was taken for one."""


@dataclass(frozen=True)
class Clap:
    """A clap's direct sound, and the moment before it, as (samples, channels)."""

    sound: np.ndarray
    quiet: np.ndarray
    rate_hz: int

    def tdoas_s(self, channels: list[int]) -> np.ndarray:
        """How much sooner than average each of those channels heard it, by GCC-PHAT-β with β = 1/2.

        τ_m = argmax IFFT(X_1 X_m* / |X_1 X_m*|^β), interpolated by zero padding.
        """
        size = 2 * len(self.sound)
        spectra = np.fft.rfft(self.sound[:, channels].T, size)
        cross = spectra[0] * spectra.conj()
        correlations = np.fft.irfft(cross / (np.sqrt(abs(cross)) + 1e-12), size * UPSAMPLING)
        lags = np.fft.fftfreq(size * UPSAMPLING)[correlations.argmax(1)] * size / self.rate_hz
        return lags - lags.mean()


def find_clap(samples: np.ndarray, rate_hz: int, least_peak: float = 0.0) -> Clap | None:
    """The first sudden sound that these samples hold in full, if it reaches that peak."""
    samples = samples - samples.mean(0)
    quiet, before, after = (round(seconds * rate_hz) for seconds in (QUIET_S, BEFORE_S, AFTER_S))
    peaks = abs(samples).max(1)
    energy = np.cumsum(peaks.astype(float) ** 2)
    onsets = np.arange(quiet + before, len(samples) - after)
    background = np.sqrt((energy[onsets - before] - energy[onsets - before - quiet]) / quiet)
    onsets = onsets[peaks[onsets] > np.maximum(CLAP_RISE * background, LEAST_CLAP)]
    if not len(onsets) or peaks[onsets[0] : onsets[0] + after].max() < least_peak:
        return None
    start = onsets[0] - before
    return Clap(samples[start : onsets[0] + after], samples[start - quiet : start], rate_hz)


def dead_channels(sound: np.ndarray, quiet: np.ndarray | None = None) -> list[int]:
    """Those that are silent beside the others, or no louder than they were in the quiet."""
    power = sound.var(0)
    unmoved = False if quiet is None else power < 2 * quiet.var(0)
    return np.flatnonzero((power <= DEAD_POWER * power.max()) | unmoved).tolist()


def wiring_faults(sound: np.ndarray, channels: list[int], quiet: np.ndarray | None = None) -> list[str]:
    """What is wrong with those channels, and what to try."""
    dead = [channel for channel in channels if channel in dead_channels(sound, quiet)]
    faults = [f"channel {channel + 1} is dead: check its cable, and its capture level in alsamixer" for channel in dead]
    for first, second in combinations([channel for channel in channels if channel not in dead], 2):
        if abs(np.corrcoef(sound[:, first], sound[:, second])[0, 1]) > 0.999:
            faults.append(
                f"channels {first + 1} and {second + 1} are identical: the card is mono, or mixes its microphones"
            )
    return faults


def pair_span_m(left: Clap, right: Clap, settings: HearingSettings) -> float:
    """The spacing that the claps show, negative if the first channel is the right-hand one."""
    geometry, channels = microphones(settings)
    from_left, from_right = (2 * clap.tdoas_s(channels)[0] * geometry.sound_speed_m_s for clap in (left, right))
    if from_left * from_right >= 0 or not 0.5 < -from_left / from_right < 2:
        raise MisfitError("those claps did not come from opposite sides; clap in line with the two microphones")
    return float(from_left - from_right) / 2


def fit_array(left: Clap, right: Clap, front: Clap, settings: HearingSettings) -> tuple[HearingSettings, int]:
    """The settings that match the array as it is wired and mounted, and the degrees by which they turn it.

    The claps place channel m at q_m = c (τ_front + i (τ_left - τ_right) / 2). For each rotation or reflection R of
    the stated positions p, linear assignment finds the order of channels π with the least Σ |R p_m - q_π(m)|².
    """
    from scipy.optimize import linear_sum_assignment

    geometry, channels = microphones(settings)
    tdoas_s = [front.tdoas_s(channels), (left.tdoas_s(channels) - right.tdoas_s(channels)) / 2]
    measured = np.array([1, 1j]) @ tdoas_s * geometry.sound_speed_m_s
    stated = geometry.points_m @ [1, 1j, 0]
    stated -= stated.mean()
    radius_m = abs(stated).max()
    fits = []
    for turn_deg, mirrored in product(range(-165, 181, 15), (False, True)):
        places = (stated.conj() if mirrored else stated) * np.exp(1j * math.radians(turn_deg))
        squares = abs(places[:, None] - measured) ** 2
        _, order = linear_sum_assignment(squares)
        misfit = math.sqrt(squares[range(len(order)), order].mean()) / radius_m
        # Nobody claps at an exact angle, so the array as it was stated gets the benefit of the doubt.
        penalty = 0.15 * (mirrored or turn_deg != 0) + 0.1 * (turn_deg % 45 != 0)
        penalty += 1e-4 * abs(turn_deg) + 0.02 * mirrored  # to break ties
        fits.append((misfit + penalty, misfit, turn_deg, mirrored, order.tolist(), places))
    _, misfit, turn_deg, mirrored, order, places = min(fits, key=lambda fit: fit[0])
    if misfit > MISFIT:
        raise MisfitError(
            f"the claps do not fit the stated array: they show one {2 * abs(measured).max():.3f} m across, against "
            f"{2 * radius_m:.3f} m; check array, mic_positions and channels, and clap level with the microphones"
        )
    if order != sorted(order):
        settings = replace(settings, channels=tuple(channels[index] + 1 for index in order))
    if turn_deg or mirrored:
        positions = tuple(round(float(value), 4) + 0.0 for place in places for value in (place.real, place.imag))
        numbers = tuple(channels[index] + 1 for index in order)
        settings = replace(settings, array="", mic_positions=positions, channels=numbers)
    return settings, turn_deg


def clap_azimuth_rad(clap: Clap, settings: HearingSettings) -> float:
    """Where it came from, given that it was in front: the θ with the least Σ (p_m · (cos θ, sin θ) / c - τ_m)²."""
    geometry, channels = microphones(settings)
    positions = geometry.points_m[:, :2]
    grid_rad = geometry.grid_rad[abs(geometry.grid_rad) <= math.pi / 2 + 1e-6]
    expected_s = (positions - positions.mean(0)) @ [np.cos(grid_rad), np.sin(grid_rad)] / geometry.sound_speed_m_s
    return float(grid_rad[((expected_s.T - clap.tdoas_s(channels)) ** 2).sum(1).argmin()])
