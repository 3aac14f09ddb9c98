"""The classic estimators: the peak of a cross-correlation over the last `window` seconds."""

import math
from collections import deque

import numpy as np

from audioloc_ros.angles import wrap
from audioloc_ros.hearing.geometry import GRID_STEP_RAD, Geometry
from audioloc_ros.hearing.noise import ABOVE_NOISE
from audioloc_ros.hearing.percept import STEP_S, Finding, Source
from audioloc_ros.hearing.srp import Srp
from audioloc_ros.hearing.stft import Block
from audioloc_ros.hearing.tuning import TUNING


class _Correlator:
    """Neither paper says when there is no source, so both methods use the background for that."""

    def estimate(self, block: Block) -> list[Finding]:
        """Each step's map, bin weights and sources."""
        power = block.sound.mean_power
        above = power > ABOVE_NOISE * block.noise.mean_power + 1e-5 * power.mean(2, keepdims=True)
        maps, sources = [], []
        for step, share in enumerate(above.mean((1, 2))):
            correlation, azimuth_rad = self._correlate(block, step)
            peak = float(correlation.max())
            maps.append(TUNING.correlation_strength * correlation)
            found = Source(azimuth_rad, _clearness(correlation), azimuth_rad, TUNING.correlation_strength * peak, 1.0)
            sources.append([found] if share > TUNING.heard_share and peak > TUNING.min_correlation else [])
        return list(map(Finding, np.array(maps, np.float32), above.astype(np.float32), sources))

    def _correlate(self, block: Block, step: int) -> tuple[np.ndarray, float]:
        raise NotImplementedError


class CrossCorrelation(_Correlator):
    """Both papers' method: r(τ) = Σ L(k) R(k + τ) at whole samples τ, and θ = asin(c τ / (d fs))."""

    def __init__(self, geometry: Geometry, window_s: float, rate_hz: int) -> None:
        self._geometry = geometry
        self._longest = geometry.longest_lead_s * rate_hz
        self._reach = int(self._longest)
        lags = np.rint(geometry.leads_s(geometry.grid_rad)[0] * rate_hz)
        self._cells = np.clip(lags, -self._reach, self._reach).astype(int) + self._reach
        self._window = np.zeros((2, round(window_s * rate_hz)), np.float32)

    def _correlate(self, block: Block, step: int) -> tuple[np.ndarray, float]:
        fresh = block.samples[:, block.bounds[step] : block.bounds[step + 1]]
        if block.after_gap and not step:
            self._window = self._window * 0
        self._window = np.hstack([self._window, np.nan_to_num(fresh, posinf=0, neginf=0)])[:, fresh.shape[1] :]
        left, right = self._window - self._window.mean(1, keepdims=True, dtype=float)
        by_lag = np.correlate(np.pad(right, self._reach), left) / (math.sqrt((left @ left) * (right @ right)) or 1)
        rising = 1 if self._cells[-1] > self._cells[0] else -1
        off_broadside = math.asin(rising * (int(by_lag.argmax()) - self._reach) / self._longest)
        return by_lag[self._cells], wrap((self._geometry.broadside_rad or 0.0) + off_broadside)


class GccPhat(_Correlator):
    """r(τ) = Σ Re[C_k / |C_k| · exp(−j 2π f_k τ)] for the cross-spectrum C, with its peak found between the cells."""

    def __init__(self, geometry: Geometry, window_s: float) -> None:
        self._grid_rad, self._beside = geometry.grid_rad, geometry.around(1)
        self._srp = Srp(geometry, whitened=False)
        self._recent: deque[np.ndarray] = deque(maxlen=max(1, round(window_s / STEP_S - 0.5)))
        self._scale = 1 / math.sqrt(len(geometry.positions_m) - 1)

    def _correlate(self, block: Block, step: int) -> tuple[np.ndarray, float]:
        cross = block.sound.cross[step]
        phases = (cross / (np.abs(cross) + np.float32(1e-12))).mean(0, keepdims=True)
        self._recent.append(self._srp.maps(self._srp.correlations(phases))[0, 0] * (self._scale / cross.shape[-1]))
        correlation = np.mean(self._recent, 0)
        cell = correlation.argmax()
        shift = parabolic_offset(*correlation[self._beside[cell]].tolist())
        return correlation, wrap(float(self._grid_rad[cell]) + shift * GRID_STEP_RAD)


def parabolic_offset(before: float, peak: float, after: float) -> float:
    """How far the top of the parabola through three neighbouring values lies from the middle one."""
    return (after - before) / (2 * (2 * peak - before - after) or 1)


def _clearness(correlation: np.ndarray) -> float:
    """How far the peak stands above all that lies more than 10 cells from it: 0 for a tone's repeating peaks."""
    cell = int(correlation.argmax())
    rival = np.delete(correlation, np.arange(cell - 10, cell + 11) % len(correlation)).max()
    return float(np.clip(1 - rival / (correlation[cell] + 1e-9), 0, 1))
