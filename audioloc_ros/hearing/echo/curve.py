"""A loudspeaker's distortion, as a curve before the echo path (a Hammerstein model) that bends at fixed knees tₖ:

    u = a₀ x + a₁ x² + Σₖ aₖ (x − clip(x, ±tₖ))

The a are fitted by recursive least squares, and scaled so that the curve's mean slope is 1: the gain is the path's.
A polynomial would run away at the first sample that is louder than those it was fitted on.
"""

import numpy as np

from audioloc_ros.hearing.echo.path import TINY
from audioloc_ros.hearing.echo.tuning import TUNING

_KNEES = np.array(TUNING.knees, np.float32)[:, None, None]
TERMS = 2 + len(_KNEES)


class Curve:
    """`factors` are the a."""

    def __init__(self) -> None:
        self.factors = np.eye(TERMS, dtype=np.float32)[0]
        self._information, self._slopes = np.zeros((TERMS, TERMS)), np.zeros(TERMS)

    def terms(self, x: np.ndarray) -> np.ndarray:
        """Of (references, samples), along a new first axis."""
        terms = np.concatenate([[x, x * x], x - np.minimum(np.maximum(x, -_KNEES), _KNEES)])
        self._slopes = TUNING.curve_forgetting * self._slopes + terms.reshape(TERMS, -1) @ x.ravel()
        return terms

    def learn(self, echoes: np.ndarray, error: np.ndarray, variance: np.ndarray) -> None:
        """From the spectrum of each term's echo, and that of the error with its variance."""
        weighted = echoes.conj() / (variance + TINY)
        self._information = TUNING.curve_forgetting * self._information + (weighted @ echoes.T).real
        ridge = np.eye(TERMS) / TUNING.curve_sigma**2
        factors = self.factors + np.linalg.solve(self._information + ridge, (weighted @ error).real)
        if (slope := factors @ self._slopes / (self._slopes[0] + TINY)) > 0.5:
            self.factors = (factors / slope).astype(np.float32)
