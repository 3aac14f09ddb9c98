"""Steered response power (SRP-PHAT): from weighted phases to the audio-motor map.

    map(θ) = Σ over pairs p and bins k of Re[φ_pk exp(−j 2π f_k τ_p(θ))]

φ is a pair's phase times its weight, and τ_p(θ) the pair's TDOA for that direction.
"""

import math

import numpy as np

from audioloc_ros.hearing.geometry import ELEVATIONS_RAD, GRID_STEP_RAD, Geometry
from audioloc_ros.hearing.percept import FREQUENCIES_HZ
from audioloc_ros.hearing.spherical_head import leads_on_ball_s
from audioloc_ros.hearing.tuning import TUNING

LAGS_PER_NODE = 16  # of the fine search, which takes the nearest lag


class Srp:
    """With `whitened` it takes phases from `whiten`, and for a pair gives a second map, for a solid head.

    The search is coarse to fine: every few degrees of azimuth at a few elevations, then all elevations at a source.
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
        # The pairs of an array share microphones, so their evidence is far from independent.
        self._nodes, self._share = len(nodes), math.sqrt(len(geometry.positions_m) - 1) / pairs
        self.chance = self._share * math.sqrt(pairs * len(FREQUENCIES_HZ) / 2)  # σ of the map, for one frame of noise
        elevations_rad = ELEVATIONS_RAD[:, None] if geometry.dimensions > 1 else np.zeros((1, 1))
        faced = geometry.faces(geometry.grid_rad, elevations_rad)
        searched = faced.any(1)
        self.elevations_rad, self._faced = elevations_rad[searched, 0], faced[searched]
        self._tdoas = geometry.leads_s(geometry.grid_rad, elevations_rad[searched]) / longest_s
        # Near the plane of an askew flat array, a layer that is a little off fits best at quite another azimuth.
        askew = geometry.dimensions == 2 and abs(geometry.normal[2]) < 0.99
        self._layers = _layers(self._tdoas * longest_s * (1 + 2 * askew), self.elevations_rad)
        self._to_line = self.to_layers()[:, 0] if geometry.dimensions == 1 else None

        # An array's directions are many, so each looks up its delays in the pairs' GCCs, at finely spaced lags.
        lags, stride = LAGS_PER_NODE * self._nodes, _stride(longest_s)
        self.to_lags = (self._share * _interpolation(self._nodes, np.linspace(-1, 1, lags)[None])[0]).astype(np.float32)
        nearest = np.rint((self._tdoas + 1) / 2 * (lags - 1)).astype(int) + lags * np.arange(pairs)[:, None, None]
        self.lag_of = nearest.transpose(2, 0, 1).copy()  # (cells, pairs, elevations)
        self._coarse = nearest[:, self._layers, ::stride].copy()
        self._coarse_faced = self._faced[self._layers, ::stride, None].astype(np.float32)
        self._to_cells = _cubic(geometry, stride)

    def to_layers(self) -> np.ndarray:
        """The map at the coarse search's elevations as one matrix: (pairs × nodes, elevations, directions)."""
        tdoas, faced = self._tdoas[:, self._layers], self._faced[self._layers]
        matrix = _interpolation(self._nodes, tdoas.reshape(len(tdoas), -1)) * faced.ravel()
        return (self._share * matrix).astype(np.float32).reshape(-1, *faced.shape)

    def correlations(self, phases: np.ndarray) -> np.ndarray:
        """From complex64 (steps, pairs, bins) to each pair's GCC at a few lags: (steps, pairs, mountings × nodes)."""
        found = np.empty((*phases.shape[:2], self._to_nodes[0][1].shape[1]), np.float32)
        for members, matrix in self._to_nodes:
            found[:, members] = phases.take(members, 1).view(np.float32) @ matrix
        return found

    def maps(self, correlations: np.ndarray) -> np.ndarray:
        """(steps, mountings, directions), each direction at its best elevation."""
        if self._to_line is not None:
            return (correlations.reshape(len(correlations), -1, 1, len(self._to_line)) @ self._to_line)[:, :, 0]
        # With the steps last, each look-up fetches a whole row.
        by_lag = (correlations @ self.to_lags).reshape(len(correlations), -1).T.copy()
        layers = by_lag.take(self._coarse[0], 0)
        for lags in self._coarse[1:]:
            layers += by_lag.take(lags, 0)
        layers *= self._coarse_faced
        return layers.max(0).T.copy()[:, None] @ self._to_cells

    def columns(self, correlations: np.ndarray, steps: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """The map of each of those steps at that azimuth, at all of `elevations_rad`."""
        by_lag = correlations.take(steps, 0) @ self.to_lags
        lags = self.lag_of.take(cells, 0) + (by_lag[0].size * np.arange(len(steps)))[:, None, None]
        return np.where(self._faced[:, cells].T, np.add.reduce(by_lag.take(lags), 1), -1e9)

    def highest_possible(self, correlations: np.ndarray) -> np.ndarray:
        """The peak that each step's map would have if one direction gave every pair its best delay."""
        return self._share * correlations.max(2).sum(1)


def _layers(leads_s: np.ndarray, elevations_rad: np.ndarray) -> list[int]:
    """The elevations of the coarse search, outward from the level: between two, no delay changes by much."""
    level = int(abs(elevations_rad).argmin())
    chosen, searched = [level], (elevations_rad > TUNING.lowest_rad) & (elevations_rad < TUNING.highest_rad)
    for rows in range(level, len(searched)), range(level, -1, -1):
        last = level
        for row in rows:
            if searched[row] and abs(leads_s[:, row] - leads_s[:, last]).max() > TUNING.layer_gap_s:
                chosen.append(last := row)
    return chosen


def _stride(longest_s: float) -> int:
    """The cells between the azimuths of the coarse search, which leave six to a period of the highest frequency."""
    return int(np.clip(1 / (6 * FREQUENCIES_HZ[-1] * longest_s * GRID_STEP_RAD), 1, 6))


def _cubic(geometry: Geometry, stride: int) -> np.ndarray:
    """The matrix from every `stride`th cell to all, by cubic convolution (Keys)."""
    around, x = geometry.around(2 * stride), abs(np.arange(-2 * stride, 2 * stride + 1)) / stride
    matrix = np.zeros((len(around), len(around)), np.float32)
    kernel = np.where(x < 1, (1.5 * x - 2.5) * x * x + 1, ((2.5 - 0.5 * x) * x - 4) * x + 2)
    np.add.at(matrix, (around, np.arange(len(around))[:, None]), kernel)
    return matrix[::stride].copy()


def steering_matrix(cycles: np.ndarray, coherence: np.ndarray) -> np.ndarray:
    """For delays given in cycles (bins, lags): the matrix from phases, as real and imaginary in turn, to the GCC."""
    waves = whiten(np.exp(2j * np.pi * cycles.T).copy(), 1.0, coherence).T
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
    parts = cross.view(cross.real.dtype)  # One pass over both parts is quicker than one that leaves gaps.
    parts *= (1 + 1j * np.sqrt(1 - coherence * coherence)).astype(cross.dtype).view(parts.dtype)
    return cross
