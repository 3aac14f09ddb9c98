import time
from contextlib import closing

import pytest
from boards import GrblBoard

from audioloc_ros.head.motors.grbl import Grbl
from audioloc_ros.head.settings import HeadSettings

pytest.importorskip("serial")
FACTORY = {1: 25, 110: 500.0, 120: 10.0}


def test_the_bytes_are_grbls(tmp_path):
    with (
        closing(GrblBoard(tmp_path / "port", 2)) as board,
        closing(Grbl(HeadSettings(motor="grbl", port=str(board.port), tilt_motor=True))) as grbl,
    ):
        grbl.connect()
        grbl.position()
        grbl.go((750, -320), (750.0, 750.0), (1e4, 1e4))  # 3 mm and 4 mm, so 5 mm in a second
        grbl.brake()
        grbl.position()
    assert board.received.lstrip(b"\x85?") == b"$$\n?$J=G21 G90 G53 X3.0000 Y-4.0000 F300.000\n\x85?"


def test_a_slow_board_is_neither_flooded_nor_left_running_the_wrong_way(bench):
    head = bench("grbl", lambda board: board.settings.update(FACTORY | {110: 60.0}))
    start_s = time.monotonic()
    head.until(lambda: head.shaft.turned > 150, 1.5)
    assert "$1=255" in head.drive.motor.advice and "$110=366.7" in head.drive.motor.advice
    head.until(lambda: head.shaft.speed < 0, -1.5)
    assert head.shaft.turned < 600  # It was sent to 764.
    head.drive.enable(False)
    head.until(lambda: not head.shaft.speed and not head.board.jogs)
    assert head.shaft.turned > -500
    assert head.board.most_queued < 15
    assert head.board.received.count(b"?") <= 10 * (time.monotonic() - start_s) + 3


def test_a_board_that_accelerates_too_hard_is_named(bench):
    head = bench("grbl")
    head.until(lambda: head.drive.ready)
    assert "$120=30.6 (to keep to max_acceleration)" in head.drive.motor.advice


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda board: setattr(board, "alarm", True), "unlock it with $X"),
        (lambda board: board.settings.update({13: 1}), "$13=0"),
    ],
)
def test_a_board_that_cannot_jog_says_what_to_do(bench, fault, reason):
    head = bench("grbl", fault)
    head.until(lambda: reason in head.drive.problem, 1.0)
    assert b"$J" not in head.board.received
