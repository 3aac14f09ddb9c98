import numpy as np

from audioloc_ros.evaluation.report import write_report
from audioloc_ros.experiments import murray, murray_report


def test_a_trial_and_its_report(tmp_path):
    rng = np.random.default_rng(7)
    methods = {
        name: [trial]
        for name, trial in zip(("the paper's", "ours"), murray.run_trial(murray.LABORATORY, rng), strict=True)
    }
    papers, ours, published = murray_report.summary(methods).rows
    assert ours[1] >= 94 and ours[6] >= 95
    assert ours[3] >= papers[3] > 80 and ours[6] > papers[6]
    assert (published[3], published[7]) == (88.5, 86)
    shares = murray.papers_random_events(rng), murray.our_random_events(rng, 300)
    assert shares[0] == 1 and shares[1] > 0.9
    write_report(
        tmp_path / "report.html", "trial", murray_report.sections(methods, murray_report.random_events(*shares))
    )
    assert "both right" in (tmp_path / "report.html").read_text()
