"""Reads up to three sources off the belief and the recent maps."""

import numpy as np

from audioloc_ros.angles import wrap
from audioloc_ros.hearing.geometry import GRID_STEP_RAD, Geometry
from audioloc_ros.hearing.mask_network import Masks
from audioloc_ros.hearing.noise import ABOVE_NOISE
from audioloc_ros.hearing.percept import FREQUENCIES_HZ, MAX_SOURCES, SILENT_DB, Source
from audioloc_ros.hearing.stft import POWER_SCALE, Block, CrossPower
from audioloc_ros.hearing.tuning import TUNING

REACH = 8  # grid cells searched round a source for this step's own peak

_OFFSETS = np.arange(-REACH, REACH + 1, dtype=np.float32)
_NEAR = np.array([abs(_OFFSETS) <= 3, _OFFSETS * (abs(_OFFSETS) <= 3), np.clip(5.5 - abs(_OFFSETS), 0, 1)], "f4").T
WIDTH_HZ = 250.0  # of a tone, either way, which takes in the spread of an onset
REST_SHARE = 0.002
RIPPLE_SHARE = 2e-4  # of all the sound, below which the new part is only what is left of a tone in the background
_FAR = (abs(FREQUENCIES_HZ - FREQUENCIES_HZ[:, None]) > WIDTH_HZ).astype(np.float32) - np.float32(REST_SHARE)


class SourcePicker:
    """The foremost source is the belief's mode. Others are peaks that several recent steps have voted for."""

    def __init__(self, geometry: Geometry) -> None:
        cells = len(geometry.grid_rad)
        self._grid_rad = geometry.grid_rad
        self._around = geometry.around(REACH)
        self._away = np.ones((cells, cells), np.float32)
        np.put_along_axis(self._away, geometry.around(TUNING.apart_cells), 0, 1)
        # Votes beside the foremost source are wiped, or a walking talker would leave a trail of ghosts.
        self._kept = TUNING.vote_forgetting * self._away
        np.put_along_axis(self._kept, geometry.around(4), TUNING.vote_forgetting, 1)
        # Past the end of a line's map lies a mirror image, which must not be counted twice.
        self._real = ((self._around - np.arange(cells)[:, None] - _OFFSETS) % cells == 0).astype(np.float32)
        # Toward the end of a line, cells are ever closer in delay, so a peak needs less tempering to span several.
        slopes = np.ones(cells) if geometry.broadside_rad is None else np.cos(self._grid_rad - geometry.broadside_rad)
        self._tempering = (np.square(slopes)[:, None] / TUNING.highest_peak).astype(np.float32)
        self._tallies = np.zeros((3, cells), np.float32)
        self._hold = self._breadth = 0

    def pick(
        self, maps: np.ndarray, likelihood: np.ndarray, beliefs: np.ndarray, masks: Masks, block: Block
    ) -> list[list[Source]]:
        """Each step's sources."""
        amounts = masks.activity * np.array([np.ones_like(masks.speech), masks.speech, _amplitudes(block, masks)])
        # A step that the foremost source explains casts few votes elsewhere, or a broad peak's flanks would be listed.
        fit, peaks = maps.shape[1] * np.add.reduce(likelihood * beliefs, 1, keepdims=True), [beliefs.argmax(1)]
        tallies = (likelihood / (1 + fit * self._away[peaks[0]]))[:, None] * amounts.T[:, :, None]
        votes = tallies[:, 0]
        stayed = 1 / (1 + np.abs(block.turns_rad, dtype=np.float32) / GRID_STEP_RAD)  # A turn outdates the votes.
        for row, kept in zip(tallies, self._kept[peaks[0]] * stayed[:, None], strict=True):
            row += kept * self._tallies
            self._tallies = row
        rest = votes
        while len(peaks) < MAX_SOURCES:
            rest = rest * self._away[peaks[-1]]
            peaks.append(rest.argmax(1))
        cells = np.array(peaks).T
        flat = self._around[cells] + (np.arange(len(maps)) * maps.shape[1])[:, None, None]
        real = self._real[cells]

        near = tallies.transpose(1, 0, 2).reshape(3, -1).take(flat, 1)
        total, spoken, amplitude = np.add.reduce(near * real, 3)
        support = near[0]
        support[:, 0] = beliefs.take(flat[:, 0])
        mass, moment, within = ((support * real) @ _NEAR).transpose(2, 0, 1)
        now = likelihood.take(flat) * real
        share = np.add.reduce(now, 2)
        heights = maps.take(flat)
        height = np.maximum.reduce(heights, 2, keepdims=True)
        own = np.exp((heights - height) / np.maximum(height * self._tempering[cells], 1)) * real
        readings = np.empty((*cells.shape, 7))
        readings[..., 0] = moment / (mass + 1e-20)
        readings[..., 1] = np.add.reduce(own * _OFFSETS, 2) / np.add.reduce(own, 2)
        # A belief that has gathered in one cell has lost its place within it, which a sharp map still shows.
        sharp = np.square(support[:, 0, REACH] * share[:, 0] * (maps.max(1) > TUNING.highest_peak))
        readings[:, 0, 0] += sharp * np.clip(readings[:, 0, 1] - readings[:, 0, 0], -0.5, 0.5)
        readings[..., :2] = wrap(self._grid_rad[cells, None] + readings[..., :2] * GRID_STEP_RAD)
        readings[..., 2] = within
        readings[..., 3] = np.maximum(height[..., 0], 0) * share * masks.activity[:, None]
        readings[..., 4] = total
        readings[..., 5:] = np.stack([spoken, amplitude], 2) / (total[..., None] + 1e-20)
        readings[..., 6] = 20 * np.log10(readings[..., 6] + 10 ** (SILENT_DB / 20))
        return list(map(self._sources, readings.tolist(), masks.activity.tolist(), is_broad(block.sound, block.noise)))

    def _sources(self, readings: list[list[float]], activity: float, broad: bool) -> list[Source]:
        sounds = activity > 1 - TUNING.placed_gain * readings[0][2]  # The surer its direction, the fainter it may be.
        self._hold = TUNING.hold_steps if sounds else self._hold - 1
        self._breadth = TUNING.tone_steps if broad and sounds else self._breadth - 1
        sources: list[Source] = []
        if self._hold <= 0 or readings[0][2] < TUNING.min_confidence:
            return sources
        for azimuth_rad, instant_rad, within, strength, votes, speech, level_db in readings:
            if sources and within <= TUNING.min_votes:
                break
            confidence = min(
                within / (within + 1.5) if sources else within, 1.0 if self._breadth > 0 else TUNING.doubted_confidence
            )
            speech /= speech + TUNING.speech_prior * (1 - speech)
            salience = max(speech, votes * (1 - TUNING.vote_forgetting))
            sources.append(
                Source(
                    azimuth_rad, confidence, instant_rad, strength, salience, 0.0, TUNING.jitter_rad, speech, level_db
                )
            )
        return sources


def _amplitudes(block: Block, masks: Masks) -> np.ndarray:
    """The RMS of each step's followed sound: of the speech in it, or of the rest, above the background."""
    sound = block.sound.mean_power
    power = np.maximum(sound[:, 0] + sound[:, 1] - 2 * block.noise.mean_power[:, 0], 0)
    whole, spoken = np.add.reduce(power, 1), np.add.reduce(power * masks.speech_mask, 1)
    is_speech = masks.speech > TUNING.speech_prior * (1 - masks.speech)
    return np.sqrt(POWER_SCALE / 2 * np.maximum(np.where(is_speech, spoken, whole - spoken), 0))


def is_broad(sound: CrossPower, noise: CrossPower) -> list[bool]:
    """For each step, whether the new sound has more to it than one narrow band.

    A pure tone fits many directions, and a room bends its phase, so no bearing of one deserves much confidence.
    """
    whole = sound.power[:, -1, 0]
    power = whole * (whole > ABOVE_NOISE * noise.power[:, 0, 0])
    return (np.add.reduce(power * _FAR[power.argmax(1)] - RIPPLE_SHARE * whole, 1) > 0).tolist()
