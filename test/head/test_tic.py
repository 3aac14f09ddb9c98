import time
from contextlib import closing

import pytest
from boards import TicBoard

from audioloc_ros.errors import InputError
from audioloc_ros.head.motors.tic import Tic
from audioloc_ros.head.settings import HeadSettings

pytest.importorskip("ticlib")


def test_the_bytes_are_pololus(tmp_path):
    with (
        closing(TicBoard(tmp_path / "port")) as board,
        closing(Tic(HeadSettings(motor="tic", port=str(board.port)))) as tic,
    ):
        tic.connect()
        tic.go((1_234_567_890,), (200.0,), (100.0,))
        tic.go((-2,), (200.0,), (100.0,))
        tic.position()
    assert board.received == bytes.fromhex(
        "E3 00 00 00 00 00  83  A1 22 04"  # target velocity 0, exit safe start, get the position
        "E6 03 00 04 1E 00"  # max speed 2,000,000
        "EA 00 10 27 00 00  E9 00 10 27 00 00"  # max acceleration and deceleration 10,000
        "E0 05 52 02 16 49  E0 0F 7E 7F 7F 7F"  # the two target positions
        "8C  A1 22 04  A1 02 02"  # reset the command timeout, get the position and the errors
    )


def test_a_resting_tic_is_kept_alive_with_few_bytes(bench):
    head = bench("tic")
    head.until(lambda: head.drive.ready)
    before, start_s = len(head.board.received), time.monotonic()
    head.wait(1.2)
    assert (head.board.errors, head.drive.reconnections) == ([0], 0)
    assert len(head.board.received) - before < 60 * (time.monotonic() - start_s)


def test_a_tic_with_no_motor_power_says_so_and_recovers(bench):
    head = bench("tic", lambda board: setattr(board, "powered", False))
    head.until(lambda: "too little voltage" in head.drive.problem)
    head.board.powered = True
    head.turn_to(0.05)
    assert head.shaft.turned == pytest.approx(25, abs=3)


def test_tilt_needs_a_second_tic():
    with pytest.raises(InputError, match="tic_devices"):
        Tic(HeadSettings(motor="tic", port="port", tilt_motor=True))
