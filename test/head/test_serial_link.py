import math

import pytest

STEPS_PER_RAD = 3200 / math.tau
both = pytest.mark.parametrize("motor", ["tic", "grbl"])


@both
def test_gearing_direction_zero_and_limits_reach_the_shafts(bench, motor):
    gearing = {"pan_gear_ratio": 2.0, "pan_reversed": True, "pan_zero": 0.1, "pan_max": 0.3}
    head = bench(motor, tilt_motor=True, tic_devices=(14, 15), **gearing)
    head.drive.aim_tilt(0.2)
    head.turn_to(5.0, 0.3)
    head.until(lambda: head.drive.angles_rad[1] > 0.196)
    assert -0.5 * STEPS_PER_RAD <= head.shaft.turned < -0.49 * STEPS_PER_RAD
    assert head.board.shafts[1].turned == pytest.approx(0.2 * STEPS_PER_RAD, abs=3)


@both
def test_a_board_that_is_unplugged_and_restarts_is_reported_and_resumes_with_no_jump(bench, motor):
    head = bench(motor)
    head.turn_to(0.3)
    head.wait(0.3)
    stood = head.shaft.turned
    head.board.unplug()
    head.until(lambda: "no such port" in head.drive.problem)
    head.board.restart()
    head.board.plug()
    head.until(lambda: not head.drive.problem)
    head.wait(0.2)
    assert head.shaft.turned == stood
    assert head.drive.angles_rad[0] == pytest.approx(0.3, abs=0.005)
    assert "restarted" in head.drive.motor.advice
    head.turn_to(0.1)
    assert head.shaft.turned == pytest.approx(0.1 * STEPS_PER_RAD, abs=4)


@both
def test_a_link_that_stalls_in_mid_turn_does_not_replay_its_orders(bench, motor):
    head = bench(motor, max_speed=0.5)
    head.until(lambda: head.shaft.turned > 20, 1.5)
    head.board.stalled = True
    head.until(lambda: "answer" in head.drive.problem and not head.shaft.speed, 1.5)
    stood = head.shaft.turned
    head.board.stalled = False
    head.until(lambda: not head.drive.problem)
    head.wait(0.2)
    assert head.shaft.turned == stood < STEPS_PER_RAD
    assert head.drive.angles_rad[0] == pytest.approx(stood / STEPS_PER_RAD, abs=0.003)


@both
def test_closing_stops_a_turn(bench, motor):
    head = bench(motor, max_speed=1.0)
    head.until(lambda: head.shaft.turned > 20, 1.5)
    head.drive.motor.close()
    head.until(lambda: head.shaft.target is None and not head.shaft.speed)
    assert head.shaft.turned < STEPS_PER_RAD


def test_a_port_is_never_shared(bench):
    from audioloc_ros.head.motors.motor import MotorError
    from audioloc_ros.head.motors.serial_link import open_port

    head = bench("tic")
    head.until(lambda: head.drive.ready)
    with pytest.raises(MotorError, match="another program"):
        open_port(str(head.board.port), 9600)
