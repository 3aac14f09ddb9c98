import math

import numpy as np
import pytest

from audioloc_ros.evaluation.score import FIGURES, bin_means
from audioloc_ros.evaluation.scoring import compare
from audioloc_ros.evaluation.trace import PLOT_POINTS, Sample, Trace
from audioloc_ros.evaluation.windows import score
from audioloc_ros.io.tables import Label

TIME_S = np.arange(1, 1001) / 100


def traced(azimuth_deg, pan_deg=0 * TIME_S, predicted_deg=None, context="", elevation_deg=np.nan * TIME_S):
    predicted_deg = azimuth_deg if predicted_deg is None else predicted_deg
    shares = {context: np.ones(1)} if context else {}
    return Trace(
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


def figures(azimuth_deg, labels, **more):
    labels = [Label(start_s, end_s, math.radians(deg), *rest) for start_s, end_s, deg, *rest in labels]
    return dict(zip(FIGURES, score([traced(azimuth_deg, **more)], labels).figures(), strict=True))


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


def random_run(rng):
    """Long silences, a head that turns once, and labels that overlap, follow on and outlast the run."""

    def broken():
        return np.where(rng.random(10).repeat(100) < 0.5, rng.uniform(-90, 90, 1000), np.nan)

    pan_deg = 10 + 20 * np.clip(TIME_S - 6, 0, 1)
    trace = traced(broken(), pan_deg, broken(), "hall", rng.uniform(-30, 30, 1000))
    trace.context = rng.choice(["hall", "lab"], 1000).tolist()
    labels = [Label(at_s, at_s + rng.exponential(1), rng.normal(), "hall", 0.1) for at_s in rng.uniform(0, 10, 3)]
    walk_s = rng.uniform(0, 9)
    return trace, sorted(labels + [Label(walk_s + n / 10, walk_s + n / 10 + 0.1, n / 50) for n in range(20)])


@pytest.mark.parametrize("windows", [2, 7, 200])
def test_how_a_run_is_cut_into_windows_makes_no_difference(windows):
    for seed in range(10):
        trace, labels = random_run(np.random.default_rng(seed))
        whole, cut = score([trace], labels), score(map(trace.at, np.array_split(np.arange(1000), windows)), labels)
        assert cut.figures() == pytest.approx(whole.figures(), nan_ok=True)
        assert (cut.contexts, cut.sizes) == (whole.contexts, whole.sizes)


def test_the_totals_give_the_figures_of_the_samples():
    for seed in range(10):
        trace, labels = random_run(np.random.default_rng(seed))
        errors, totals = compare(trace, labels), score([trace], labels)
        sizes_deg, found = abs(errors.error_deg), dict(zip(FIGURES, totals.figures(), strict=True))
        assert found["mean_error_deg"] == pytest.approx(sizes_deg.mean())
        assert found["median_error_deg"] == pytest.approx(np.median(sizes_deg), abs=0.005)
        for truth_deg, size_deg in zip(*bin_means(totals.bins), strict=True):
            assert size_deg == pytest.approx(sizes_deg[np.round(errors.truth_deg / 10) == round(truth_deg / 10)].mean())


def test_a_sample_for_a_plot_is_even_and_bounded():
    sample = Sample()
    assert list(sample.passing(range(50_000))) == list(range(50_000))
    assert sample.items == list(range(0, 50_000, 16))
    assert PLOT_POINTS / 2 < len(sample.items) <= PLOT_POINTS
