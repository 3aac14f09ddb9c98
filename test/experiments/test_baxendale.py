import csv

from click.testing import CliRunner

from audioloc_ros.cli.main import audioloc
from audioloc_ros.experiments import baxendale


def test_a_small_run_reports_both_methods_beside_the_paper(tmp_path, monkeypatch):
    monkeypatch.setattr(baxendale, "RATE_HZ", 16000)
    monkeypatch.setattr(baxendale, "UNTAUGHT_DEG", (22.5,))
    words = ["experiment", "baxendale", "--seeds", "1", "--trials", "14", "--reach", "45", "--output", str(tmp_path)]
    assert "--sweep shows" in CliRunner().invoke(audioloc, words, catch_exceptions=False).output
    *_, total = csv.DictReader((tmp_path / "contexts.csv").read_text().splitlines())
    assert round(float(total["as published"]), 1) == 69.4
    assert float(total["ours, with teacher"]) > float(total["the paper's, with teacher"]) + 15
    assert (tmp_path / "report.html").read_text().count("<img") == 5
