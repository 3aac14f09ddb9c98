import math

import numpy as np
import pytest

from audioloc_ros.evaluation.scoring import FIGURES, score
from audioloc_ros.evaluation.trace import Trace
from audioloc_ros.io.tables import Label

TIME_S = np.arange(1, 1001) / 100


def figures(azimuth_deg, labels, pan_deg=0 * TIME_S, predicted_deg=None, context="", elevation_deg=np.nan * TIME_S):
    predicted_deg = azimuth_deg if predicted_deg is None else predicted_deg
    shares = {context: np.ones(1)} if context else {}
    trace = Trace(
        *(TIME_S, azimuth_deg, predicted_deg, 0 * TIME_S, 0 * TIME_S, pan_deg, pan_deg, elevation_deg, 0 * TIME_S),
        *(
            0 * TIME_S,
            np.zeros((1000, 3)),
            [context] * 1000,
            [""] * 1000,
            0.2,
            10.0,
            np.zeros(1),
            np.zeros((1, 1)),
            shares,
        ),
    )
    labels = [Label(start_s, end_s, math.radians(deg), *rest) for start_s, end_s, deg, *rest in labels]
    return dict(zip(FIGURES, score(trace, labels).figures(), strict=True))


def during(start_s, end_s, value):
    return np.where((start_s < TIME_S) & (end_s >= TIME_S), value, np.nan)


def test_the_last_bearing_stands_and_the_onset_is_free():
    found = figures(during(1.15, 2, 33), [(1, 3, 30), (5, 7, 43)])
    assert found["scored_s"] == pytest.approx(3.6)
    assert found["mean_error_deg"] == pytest.approx(6.5)
    assert found["within_5_deg_percent"] == 50
    assert found["heard_percent"] == pytest.approx(100 * 8 / 36)
    assert found["false_percent"] == 0


def test_false_bearings_are_those_away_from_every_label():
    assert figures(during(5, 7, 0), [(0, 1, 0)])["false_percent"] == 25


def test_errors_wrap_and_the_nearest_of_two_talkers_counts():
    assert figures(during(0, 9, 179), [(1, 3, -179), (1, 3, 20)])["mean_error_deg"] == pytest.approx(2)


def test_a_bearing_that_stands_does_not_turn_with_the_head():
    labels = [(step / 10, step / 10 + 0.1, 40 - 10 * (step / 10 + 0.05)) for step in range(40)]
    found = figures(during(0, 1, 40 - 10 * TIME_S), labels, pan_deg=10 * TIME_S)
    assert found["mean_error_deg"] == pytest.approx(0, abs=1e-6)
    assert found["head_error_deg"] == pytest.approx(19)


def test_a_prediction_is_judged_one_lead_later():
    labels = [(step / 10, step / 10 + 0.1, 10 * (step / 10 + 0.05)) for step in range(10, 40)]
    assert figures(10 * TIME_S, labels, predicted_deg=10 * TIME_S + 2)["prediction_error_deg"] < 0.11
    assert figures(10 * TIME_S, labels)["prediction_error_deg"] == pytest.approx(2, abs=0.11)


def test_nobody_is_asked_to_predict_a_new_talker():
    assert figures(during(1.15, 3, 30), [(1, 3, 30)])["prediction_error_deg"] == pytest.approx(0)


def test_a_clap_is_scored_and_so_is_its_context():
    found = figures(during(0, 9, 0), [(1, 1.05, 4, "hall"), (2, 2.05, 4, "lab")], context="hall")
    assert (found["mean_error_deg"], found["context_percent"]) == (pytest.approx(4), 50)


def test_a_long_label_goes_on_after_a_short_one_inside_it():
    found = figures(np.where(TIME_S < 5, 30.0, 40.0), [(1, 9, 30), (2, 3, -50)])
    assert found["scored_s"] == pytest.approx(7.8 + 0.8)
    assert found["mean_error_deg"] == pytest.approx(10 * 4 / 8.6)


def test_elevation_is_scored_only_where_both_the_label_and_the_bearing_have_one():
    raised = [(1, 3, 30, "", math.radians(20))]
    assert figures(during(0, 9, 30), raised, elevation_deg=during(0, 9, 26))["elevation_error_deg"] == pytest.approx(6)
    assert figures(during(0, 9, 30), raised)["elevation_error_deg"] == pytest.approx(math.nan, nan_ok=True)
    assert figures(during(0, 9, 30), [(1, 3, 30)], elevation_deg=during(0, 9, 26))[
        "elevation_error_deg"
    ] == pytest.approx(math.nan, nan_ok=True)
