import math
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from visualization_msgs.msg import Marker

from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import Percept, Source
from audioloc_ros.nodes.markers import MARKERS
from audioloc_ros.pose import Pose
from audioloc_ros.ros import topics
from audioloc_ros.ros.conversions import point_message
from audioloc_ros.settings import BASE_FRAME
from audioloc_ros.tracking.tracks import Track, Tracks

RESOURCES = Path(__file__).parents[2] / "resource"


def percept(azimuth_rad, **fields):
    geometry = Geometry.pair(0.25)
    evidence = np.exp(-50 * (geometry.grid_rad - azimuth_rad) ** 2)
    sources = [Source(azimuth_rad, 0.9, azimuth_rad, 5.0, 1.0)]
    return Percept(
        time.time(), geometry, sources, evidence, pose=Pose(heading_rad=0.5, latest_heading_rad=0.5), **fields
    )


def azimuth(point):
    return pytest.approx(math.atan2(point.y, point.x), abs=0.01)


def test_draws_everything_in_the_base_frame_but_only_while_watched(ros):
    node = ros.local("markers")
    assert ros.says("markers", "OK")["watched"] == "False" and not list(node.subscriptions)
    drawings = []
    viewer = ros.node.create_subscription(MARKERS.type, MARKERS.name, drawings.append, 100)
    inputs = topics.PERCEPT, topics.CORRECTED, topics.TRACKS, topics.TRUTH
    raw, corrected, tracks, truth = map(ros.advertise, inputs)
    followed = [Track(7, 0.3, 0.8, 0.4, 0.9, 0.5, 0.01, 1.0, True, False)]

    def tick():
        raw.publish(percept(0.2))
        corrected.publish(percept(0.3, context="hall", responsibilities={"hall": 0.8, "lab": 0.2}))
        tracks.publish(Tracks(time.time(), 0.2, followed, followed[0] if followed else None))
        truth.publish(point_message(time.time(), 0.85, BASE_FRAME))

    ros.until(lambda: len(drawings) > 3 and {"trails", "truth"} <= {m.ns for m in drawings[-1].markers}, tick=tick)
    drawn = {(marker.ns, marker.id): marker for marker in drawings[-1].markers}
    assert [azimuth(drawn[kind, 0].points[1]) for kind in ("raw", "corrected", "predicted")] == [0.7, 0.8, 0.9]
    assert azimuth(max(drawn["map", 0].points, key=lambda point: math.hypot(point.x, point.y))) == 0.7
    assert [azimuth(drawn[key].pose.position) for key in (("tracks", 7), ("truth", 0))] == [0.8, 0.85]
    assert [drawn[key].text for key in (("ids", 7), ("responsibilities", 1))] == ["#7", "hall"]
    assert azimuth(drawn["head", 0].points[1]) == 0.5 and 0 < drawn["ids", 7].scale.x < drawn["ids", 7].scale.z
    followed.clear()
    ros.until(
        lambda: any((m.ns, m.action) == ("tracks", Marker.DELETE) for d in drawings for m in d.markers), tick=tick
    )
    ros.node.destroy_subscription(viewer)
    ros.until(lambda: not list(node.subscriptions), "the node to stop listening")


def test_a_fault_is_written_in_place_of_the_map(ros):
    ros.local("markers")
    drawings, raw = ros.listen(MARKERS), ros.advertise(topics.PERCEPT)
    ros.until(lambda: drawings, tick=lambda: raw.publish(percept(0.2, fault="no sound")))
    texts = {marker.ns: marker.text for marker in drawings[0].markers}
    assert texts["fault"] == "no sound" and "head" in texts and "map" not in texts


def test_the_layouts_frame_is_known_to_tf_as_the_models_parent_and_gets_none_itself(ros):
    model = ElementTree.parse(RESOURCES / "head.urdf")
    (root,) = {link.get("name") for link in model.iter("link")} - {child.get("link") for child in model.iter("child")}
    statics = ros.listen(topics.TF_STATIC)
    ros.local("markers")
    (link,) = ros.until(lambda: statics)[0].transforms
    assert (link.header.frame_id, link.child_frame_id) == (BASE_FRAME, f"audioloc/markers/{root}")
    layout = yaml.safe_load((RESOURCES / "audioloc.rviz").read_text())["Visualization Manager"]
    assert layout["Global Options"]["Fixed Frame"] == BASE_FRAME
    assert layout["Displays"][-1]["Topic"]["Value"] == MARKERS.name
