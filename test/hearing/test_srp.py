import numpy as np
import pytest

from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import FREQUENCIES_HZ
from audioloc_ros.hearing.srp import Srp


@pytest.mark.parametrize(
    "geometry", [Geometry.pair(0.01), Geometry.pair(0.25), Geometry.pair(1), Geometry(((0, 0), (0, 0.1), (0, 0.3)))]
)
def test_interpolated_maps_equal_the_sum_over_bins(geometry):
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random((len(geometry.pairs), len(FREQUENCIES_HZ))))
    steer = np.exp(-2j * np.pi * FREQUENCIES_HZ[:, None] * geometry.leads_s(geometry.grid_rad)[:, None])
    exact = np.einsum("pf,pfg->g", phases, steer).real * np.sqrt(len(geometry.positions_m) - 1) / len(geometry.pairs)
    srp = Srp(geometry, whitened=False)
    assert srp.maps(srp.correlations(phases[None].astype(np.complex64)))[0, 0] == pytest.approx(exact, abs=0.02)
