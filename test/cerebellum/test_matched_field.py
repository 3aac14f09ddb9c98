"""A talker who faces away, so that the walls are louder than the voice."""

import numpy as np
from cerebellum.places import EXAM_DEG, PAIR, during, recording, stage, trials_of
from scenes import hear

from audioloc_ros.cerebellum.bank import Bank


def heard(azimuths_deg, seed):
    samples, labels = recording("closet", azimuths_deg, seed, facing_deg=150, distance_m=1.0)
    return hear(samples), labels


def test_where_an_echo_leads_one_source_is_listed_where_the_talker_is():
    lessons_deg = tuple(np.random.default_rng(0).permutation(np.arange(-51, 52, 2)).tolist())
    bank = Bank(positions_m=PAIR, method="learned").taught("away", trials_of(*heard(lessons_deg, 0)))
    percepts, labels = heard(EXAM_DEG * 2, 1)
    corrected = stage(bank).correct(percepts)
    misled = [
        (after.sources, label[2])
        for label in labels
        for before, after in zip(during(percepts, label), during(corrected, label), strict=True)
        if abs(before.sources[0].azimuth_rad - label[2]) > np.radians(10)
    ]
    assert len(misled) > 50
    assert all(len(sources) == 1 and abs(sources[0].azimuth_rad - truth) < np.radians(3) for sources, truth in misled)
