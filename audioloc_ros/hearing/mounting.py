"""Whether a pair of microphones stands in open air, or on either side of a solid head.

A head makes the bass lead by more than the treble, so the map for a ball peaks higher than the one for open air. It
also shades the far ear's treble. With u the source's normalised TDOA, and D the near ear's lead in level in the treble
less that in the bass, which no microphone's gain can change, each clear step adds to the log odds for a head

    (peak on the ball − peak in open air) + μ (D − μ / 2) / σ²,    μ = shadow · |u|

Echoes can mimic the first term, so a head is reported only while the second also speaks for one.
"""

import numpy as np

from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import FREQUENCIES_HZ
from audioloc_ros.hearing.tuning import TUNING

_BANDS = np.array([FREQUENCIES_HZ > 2500, FREQUENCIES_HZ < 600], np.float32).T


class MountingTest:
    """A sequential probability ratio test that never ends, with bounded odds."""

    def __init__(self, geometry: Geometry) -> None:
        self._tdoas = geometry.leads_s(geometry.grid_rad)[0] / geometry.longest_lead_s
        self._delay_odds = self._shadow_odds = TUNING.head_prior_odds

    def choose(
        self, maps: np.ndarray, power: np.ndarray, weights: np.ndarray, active: np.ndarray
    ) -> tuple[np.ndarray, list[bool]]:
        """From maps (steps, mountings, directions) to each step's likelier map, and whether there is a head."""
        if maps.shape[1] == 1:
            return maps[:, 0], [False] * len(maps)
        gains = np.zeros((2, len(maps)), np.float32)
        if (clear := np.flatnonzero(active & (maps[:, 1].max(1) > TUNING.clear_peak))).size:
            gains[:, clear] = self._gains(maps[clear], power[clear] + np.float32(1e-20), weights[clear])
        on_ball, solid, bound = [], [], TUNING.max_head_odds
        for by_delay, by_shadow in gains.T.tolist():
            if by_delay or by_shadow:
                self._delay_odds = min(max(self._delay_odds + by_delay, -bound), bound)
                self._shadow_odds = min(max(self._shadow_odds + by_shadow, -bound), bound)
            on_ball.append(int(self._delay_odds + self._shadow_odds > 0))
            solid.append(bool(on_ball[-1]) and self._shadow_odds > 0)
        return maps[np.arange(len(maps)), on_ball], solid

    def _gains(self, maps: np.ndarray, power: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The two terms of the log odds."""
        totals = (weights @ _BANDS).sum(1)
        leads = ((weights * np.log(power[:, :, 0] / power[:, :, 1])) @ _BANDS).sum(1) / (totals + 1e-3)
        trust = np.minimum(totals[:, 0] / TUNING.shadow_weight, 1)
        expected_db = TUNING.shadow_db * self._tdoas[maps[:, 1].argmax(1)]
        found_db = np.clip(4.34 * (leads[:, 0] - leads[:, 1]), -2 * TUNING.shadow_db, 2 * TUNING.shadow_db)
        open_air, ball = maps.max(2).T
        return ball - open_air, trust * expected_db * (found_db - expected_db / 2) / TUNING.shadow_sigma_db**2
