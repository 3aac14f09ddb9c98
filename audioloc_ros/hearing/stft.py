"""The short-time Fourier transform, and the cross-power spectra that the estimators work on.

Every product here and downstream treats each step alike, whatever the length of the run, so that live and offline
results agree to the last bit. So matrices are stacked by step, and merged into one product only in fixed point.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import BINS, FRAME_S, FRAMES_PER_STEP, FREQUENCIES_HZ, STEP_S

SCALE = 2.0**15  # keeps the powers of quiet sounds well inside the range of float32
POWER_SCALE = 2 / (0.375 * SCALE**2)  # from a sum over the bins to the mean square; 0.375 is the window's own


class Cut(NamedTuple):
    """The frames that a chunk completed."""

    samples: np.ndarray  # (channels, samples): what was left over, then the chunk
    frames: np.ndarray  # (frames, channels, size)
    ends: np.ndarray  # where each frame ends in `samples`


class Framer:
    """Hann frames on a fixed grid of time, handed out in whole groups."""

    def __init__(self, rate_hz: int, channels: int, group: int = FRAMES_PER_STEP) -> None:
        self.size = 32 * round(rate_hz * FRAME_S / 32)  # Quick to transform, and within 0.3 % at the usual rates.
        self._hop = rate_hz * STEP_S / FRAMES_PER_STEP
        self._group = group
        self._window = (np.hanning(self.size + 1)[:-1] * SCALE).astype(np.float32)
        self._kept = np.zeros((channels, 0), np.float32)
        self._done = 0

    def push(self, chunk: np.ndarray) -> Cut | None:
        """Take (channels, samples); None until a group is complete."""
        samples = np.empty((len(chunk), self._kept.shape[1] + chunk.shape[1]), np.float32)
        self._kept = np.concatenate((self._kept, chunk), 1, samples)
        origin = int(self._done * self._hop + 0.5001)
        # Half a sample of slack, because each frame's start is rounded.
        count = math.ceil((origin + samples.shape[1] - self.size + 0.4999) / self._hop) - self._done
        count -= count % self._group
        if count <= 0:
            return None
        starts = (np.arange(self._done, self._done + count + 1) * self._hop + 0.5001).astype(int) - origin
        self._done += count
        self._kept = samples[:, starts[-1] :]
        shape, (across, along) = (samples.shape[1] - self.size + 1, len(samples), self.size), samples.strides
        windows = np.ndarray(shape, np.float32, samples, strides=(along, across, along))
        return Cut(samples, windows[starts[:-1]], starts[:-1] + self.size)

    def spectra(self, frames: np.ndarray) -> np.ndarray:
        """The frames' spectra at `BINS`, as complex64; zero above the Nyquist frequency."""
        found = np.fft.rfft(frames * self._window, norm="forward")[..., BINS]
        if missing := len(FREQUENCIES_HZ) - found.shape[-1]:
            found = np.pad(found, [(0, 0)] * (found.ndim - 1) + [(0, missing)])
        return found.astype(np.complex64, copy=False)


@dataclass
class CrossPower:
    """Second-order statistics by bin, of single frames or of the background."""

    power: np.ndarray  # float32 (..., channels, bins)
    cross: np.ndarray  # complex64 (..., pairs, bins): each pair's first channel times the conjugate of its second

    @classmethod
    def of(cls, spectra: np.ndarray) -> "CrossPower":
        """From spectra shaped (..., channels, bins)."""
        conjugates = spectra.conj()
        return cls((spectra * conjugates).real.copy(), pair_products(spectra, conjugates))

    @cached_property
    def mean_power(self) -> np.ndarray:
        """Over the channels."""
        return channel_mean(self.power)

    def of_some(self, microphones: list[int], geometry: Geometry) -> "CrossPower":
        """The part that belongs to those microphones."""
        pairs = [number for number, pair in enumerate(geometry.pairs) if set(pair) <= set(microphones)]
        return CrossPower(self.power.take(microphones, -2), self.cross.take(pairs, -2))


@dataclass(slots=True)
class Block:
    """Whole steps of sound, with what is known about each."""

    samples: np.ndarray  # (channels, samples) behind the frames
    bounds: list[int]  # where the first step's new samples begin, and where each step ends
    after_gap: bool
    spectra: np.ndarray  # (steps, frames, channels, bins)
    sound: CrossPower  # by step and frame
    noise: CrossPower  # by step (or one for all steps), with a frame axis of length 1
    turns_rad: list[float]  # how far the microphones turned during each step
    tilting: list[bool]  # whether that, or a tilt, changed the elevations that they hear

    def part(self, start: int, end: int, left_out: tuple[int, ...], geometry: Geometry) -> "Block":
        """Some of its steps, without those microphones."""
        if (start, end, left_out) == (0, len(self.spectra), ()):
            return self
        steps, first = slice(start, end), self.after_gap and not start
        own = steps if len(self.noise.power) > 1 else slice(None)
        samples, spectra = self.samples, self.spectra[steps]
        sound = CrossPower(self.sound.power[steps], self.sound.cross[steps])
        noise = CrossPower(self.noise.power[own], self.noise.cross[own])
        if left_out:
            kept = [number for number in range(len(geometry.positions_m)) if number not in left_out]
            samples, spectra = samples[kept], spectra.take(kept, 2)
            sound, noise = sound.of_some(kept, geometry), noise.of_some(kept, geometry)
        motion = self.turns_rad[steps], self.tilting[steps]
        return Block(samples, self.bounds[start : end + 1], first, spectra, sound, noise, *motion)


def by_step(frames: np.ndarray) -> np.ndarray:
    """Split the leading axis of frames into steps and their frames."""
    return frames.reshape(-1, FRAMES_PER_STEP, *frames.shape[1:])


def pair_products(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """From two arrays (..., channels, bins) to each pair's first times its second, in the order of `Geometry.pairs`."""
    *leading, channels, bins = firsts.shape
    products, done = np.empty((*leading, channels * (channels - 1) // 2, bins), firsts.dtype), 0
    for after in range(1, channels):
        own = products[..., done : (done := done + channels - after), :]
        np.multiply(firsts[..., after - 1 : after, :], seconds[..., after:, :], out=own)
    return products


def channel_mean(power: np.ndarray) -> np.ndarray:
    """The mean over the axis before the bins."""
    total = power[..., 0, :] + power[..., 1, :]
    for channel in range(2, power.shape[-2]):
        total += power[..., channel, :]
    total *= 1 / power.shape[-2]
    return total
