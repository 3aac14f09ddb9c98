"""Steered response power (SRP-PHAT): from weighted phases to the audio-motor map.

    map(θ) = Σ over pairs p and bins k of Re[φ_pk exp(−j 2π f_k τ_p(θ))]

φ is a pair's phase times its weight, and τ_p(θ) the pair's TDOA for that direction.
"""

import math

import numpy as np

from audioloc_ros.hearing.geometry import ELEVATIONS_RAD, Geometry
from audioloc_ros.hearing.percept import FREQUENCIES_HZ
from audioloc_ros.hearing.spherical_head import leads_on_ball_s
from audioloc_ros.hearing.tuning import TUNING

LAGS_PER_NODE = 16  # of the fine search, which takes the nearest lag


class Srp:
    """With `whitened` it takes phases from `whiten`, and for a pair gives a second map, for a solid head.

    The search is coarse to fine: all azimuths at a few elevations, then all elevations at a source's azimuth.
    """

    def __init__(self, geometry: Geometry, whitened: bool) -> None:
        longest_s, pairs = geometry.longest_lead_s, len(geometry.pairs)
        may_be_head = whitened and pairs == 1 and longest_s > TUNING.smallest_head_s
        nodes = _chebyshev_nodes(longest_s)
        leads_s = [nodes * longest_s, leads_on_ball_s(nodes * longest_s, longest_s, FREQUENCIES_HZ)][: 1 + may_be_head]
        cycles = np.hstack([FREQUENCIES_HZ[:, None] * leads for leads in leads_s])
        # Pairs of one length share a matrix.
        coherences, kinds = np.unique(diffuse_coherence(geometry) * whitened, axis=0, return_inverse=True)
        self._to_nodes = [(np.flatnonzero(kinds == n), steering_matrix(cycles, r)) for n, r in enumerate(coherences)]
        self._nodes = len(nodes)
        # The pairs of an array share microphones, so their evidence is far from independent.
        self._share = math.sqrt(len(geometry.positions_m) - 1) / pairs
        elevations_rad = ELEVATIONS_RAD[:, None] if geometry.dimensions > 1 else np.zeros((1, 1))
        tdoas = geometry.leads_s(geometry.grid_rad, elevations_rad) / longest_s
        faced = geometry.faces(geometry.grid_rad, elevations_rad)
        coarse = _layers(tdoas * longest_s, faced.any(1), elevations_rad[:, 0])
        to_grid = _interpolation(self._nodes, tdoas[:, coarse].reshape(pairs, -1)) * faced[coarse].ravel()
        self.to_layers = (self._share * to_grid).astype(np.float32).reshape(pairs * self._nodes, len(coarse), -1)
        lags = LAGS_PER_NODE * self._nodes
        self.to_lags = (self._share * _interpolation(self._nodes, np.linspace(-1, 1, lags)[None])[0]).astype(np.float32)
        self.rows = np.flatnonzero(faced.any(1))
        nearest = np.rint((tdoas[:, self.rows].T + 1) / 2 * (lags - 1)).astype(np.int32)
        self.lag_of = nearest.transpose(0, 2, 1) + lags * np.arange(pairs, dtype=np.int32)[:, None]

    def correlations(self, phases: np.ndarray) -> np.ndarray:
        """From complex64 (steps, pairs, bins) to each pair's GCC at a few lags: (steps, pairs, mountings × nodes)."""
        found = np.empty((*phases.shape[:2], self._to_nodes[0][1].shape[1]), np.float32)
        for members, matrix in self._to_nodes:
            found[:, members] = phases.take(members, 1).view(np.float32) @ matrix
        return found

    def maps(self, correlations: np.ndarray) -> np.ndarray:
        """(steps, mountings, directions), each direction at its best elevation."""
        inputs, layers, cells = self.to_layers.shape
        maps = correlations.reshape(len(correlations), -1, 1, inputs) @ self.to_layers.reshape(inputs, -1)
        return maps.reshape(len(maps), -1, layers, cells).max(2) if layers > 1 else maps[:, :, 0]

    def highest_possible(self, correlations: np.ndarray) -> np.ndarray:
        """The peak that each step's map would have if one direction gave every pair its best delay."""
        return self._share * correlations.max(2).sum(1)


def _layers(leads_s: np.ndarray, faced: np.ndarray, elevations_rad: np.ndarray) -> list[int]:
    """The elevations of the coarse search, outward from the level: between two, no delay changes by much."""
    level = int(abs(elevations_rad).argmin())
    chosen, searched = [level], faced & (elevations_rad > TUNING.lowest_rad) & (elevations_rad < TUNING.highest_rad)
    for rows in range(level, len(faced)), range(level, -1, -1):
        last = level
        for row in rows:
            if searched[row] and abs(leads_s[:, row] - leads_s[:, last]).max() > TUNING.layer_gap_s:
                chosen.append(last := row)
    return chosen


def steering_matrix(cycles: np.ndarray, coherence: np.ndarray) -> np.ndarray:
    """For delays given in cycles (bins, lags): the matrix from phases, as real and imaginary in turn, to the GCC."""
    waves = whiten(np.exp(2j * np.pi * cycles), 1.0, coherence[:, None])
    waves /= abs(waves)
    return np.stack([waves.real, waves.imag], 1).reshape(-1, waves.shape[1]).astype(np.float32)


def _chebyshev_nodes(longest_s: float) -> np.ndarray:
    """A few normalised TDOAs. The GCC of band-limited sound is smooth in the lag, so those give it everywhere."""
    count = math.ceil(2.2 * np.pi * FREQUENCIES_HZ[-1] * longest_s) + 8
    return np.cos(np.pi * (np.arange(count) + 0.5) / count)


def _interpolation(count: int, tdoas: np.ndarray) -> np.ndarray:
    """The matrices (pairs, nodes, directions) from that many nodes to normalised TDOAs (pairs, directions)."""
    degrees = np.arange(count)
    to_series = np.cos(np.outer(np.pi * (degrees + 0.5) / count, degrees)) * np.where(degrees, 2, 1) / count
    return to_series @ np.cos(degrees[:, None] * np.arccos(np.clip(tdoas, -1, 1))[:, None, :])


def diffuse_coherence(geometry: Geometry) -> np.ndarray:
    """The coherence r, by pair and bin."""
    lengths_s = geometry.lengths_m.round(4) / geometry.sound_speed_m_s
    return (TUNING.max_coherence * np.sinc(2 * np.outer(lengths_s, FREQUENCIES_HZ))).astype(np.float32)


def whiten(cross: np.ndarray, power: np.ndarray | float, coherence: np.ndarray) -> np.ndarray:
    """Whiten a cross-spectrum C of power P against reverberation, in place: Re C − r P + j √(1 − r²) Im C.

    Sound from all round is alike at two microphones, by r = sinc(2 f d / c), and that pulls every phase toward 0 and so
    every bearing toward the broadside. After whitening it favours no phase. Data and steering are whitened alike.
    """
    cross.real -= coherence * power
    cross.imag *= np.sqrt(1 - coherence * coherence)
    return cross
