"""The correction for a solid head of which nothing has been taught."""

import math

from audioloc_ros.cerebellum.manifold import ArrayManifold
from audioloc_ros.hearing.spherical_head import angles_on_head


class UntaughtHead:
    """Corrects as a responsibility estimator does, with one fixed model."""

    def __init__(self, manifold: ArrayManifold) -> None:
        self._manifold, spacing_m = manifold, math.dist(*manifold.geometry.positions_m)
        self._table = angles_on_head(manifold.tdoas, spacing_m)
        self.map_rad = angles_on_head(manifold.ideal(manifold.map_rad), spacing_m)

    def angles(self, tdoa: float, instant: float) -> tuple[float, float]:
        """The corrected angles for a source's two TDOAs."""
        return self.angle(tdoa), self.angle(instant)

    def angle(self, tdoa: float) -> float:
        """The same for one."""
        return float(self._manifold.look_up(self._table, tdoa))
