import math
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise

import pytest
from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from boards import TicBoard
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.qos import qos_profile_action_status_default
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from servo_boards import FirmataBoard
from std_msgs.msg import Float64, Float64MultiArray
from std_srvs.srv import SetBool
from trajectory_msgs.msg import JointTrajectory

from audioloc_ros.cli.doctor.neck import open_neck
from audioloc_ros.errors import InputError
from audioloc_ros.head.settings import HeadSettings
from audioloc_ros.head.tuning import TUNING
from audioloc_ros.nodes.head import SWEEP, TILT
from audioloc_ros.ros.conversions import header, stamp_s
from audioloc_ros.ros.endpoints import Publisher
from audioloc_ros.ros.topics import JOINT_STATES, TRACKS, Topic
from audioloc_ros.tracking.tracks import Track, Tracks


class Head:
    """A head node, with a tracker's and a joint state reader's ends of its topics."""

    def __init__(self, ros, **settings):
        self.ros, self.node = ros, ros.local("head", **{"motor": "simulated", **settings})
        self.states, self._tracks = ros.listen(JOINT_STATES), ros.advertise(TRACKS, self.node.settings.motor != "none")

    def hear(self, azimuth_rad):
        track = Track(1, 0.0, azimuth_rad, 0.0, azimuth_rad, 0.0, 0.01, 1.0, True, False)
        self._tracks.publish(Tracks(time.time(), 0.2, [track], track))

    def at(self, angle_rad, axis=0):
        return self.states and abs(self.states[-1].position[axis] - angle_rad) < 0.01

    def follows(self, azimuth_rad):
        self.ros.until(lambda: self.at(azimuth_rad), f"a pan of {azimuth_rad}", lambda: self.hear(azimuth_rad))


def test_by_default_nothing_turns_and_no_turn_is_reported(ros):
    head = Head(ros, motor=HeadSettings().motor)
    for _ in range(2):
        ros.says("head", "OK", lambda: head.hear(1.0))
    assert ros.call("head/enable", SetBool, data=False).success
    refusal = ros.call("head/enable", SetBool, data=True)
    assert not refusal.success and "motor is none" in refusal.message
    assert ros.set("head", max_speed=1.0).successful
    assert not head.states
    assert not head.node.count_subscribers(SWEEP.name)  # which is how self_calibrate knows to refuse at once


def test_follows_tilts_sweeps_and_holds_when_disabled(ros):
    head = Head(ros)
    head.follows(0.4)
    tilt, sweep = ros.advertise(TILT), ros.advertise(SWEEP)
    tilt.publish(Float64(data=9.0))
    ros.until(lambda: head.at(0.5, axis=1))
    ros.until(lambda: head.at(-0.1), tick=lambda: (sweep.publish(Float64(data=-0.1)), head.hear(0.4)))
    assert ros.call("head/enable", SetBool, data=False).success
    ros.until(lambda: not head.node.drive.moving)
    del head.states[:-1]
    start_s = time.monotonic()
    ros.says("head", "disabled", lambda: (head.hear(1.0), tilt.publish(Float64(data=math.nan))))
    assert all(state.position[0] == pytest.approx(-0.1, abs=0.03) for state in head.states)
    assert len(head.states) <= 5 * (time.monotonic() - start_s) + 4
    ros.call("head/enable", SetBool, data=True)
    head.follows(0.1)


def test_follows_again_after_a_stalled_link_and_stops_at_shutdown(ros, tmp_path):
    with closing(TicBoard(tmp_path / "port")) as board:
        head = Head(ros, motor="tic", port=str(board.port))
        head.follows(0.3)
        board.stalled = True
        ros.says("head", "does not answer", lambda: head.hear(-0.3))
        assert head.at(0.3)
        board.stalled = False
        head.follows(-0.3)
        assert board.shafts[0].turned == pytest.approx(-153, abs=6)
        assert all(stamp_s(one) < stamp_s(other) for one, other in pairwise(head.states))
        ros.remove(head.node)
        ros.until(lambda: board.received.endswith(bytes.fromhex("E3 00 00 00 00 00")), "a target velocity of 0")


def test_an_arduino_is_waited_for_with_no_error(ros, tmp_path, monkeypatch):
    monkeypatch.setattr("pyfirmata2.pyfirmata2.BOARD_SETUP_WAIT_TIME", 2.5)
    with closing(FirmataBoard(tmp_path / "port")) as board:
        head = Head(ros, motor="firmata", port=str(board.port), servo_channels=[9])
        ros.says("head", str(board.port))
        assert ros.statuses["/audioloc/head"].level == DiagnosticStatus.WARN
        ros.says("head", "OK", lambda: head.hear(0.2))


class Driver:
    """The far side of a motor's topics: it reports where the test says that the joints are."""

    def __init__(self, ros, kind, names, positions, topic="/controller/in"):
        self.commands = ros.listen(Topic(topic, kind, ""))
        self._states = ros.advertise(Topic("/joint_states", JointState, ""))
        self.names, self.positions = names, positions

    def report(self, time_s=None):
        self._states.publish(JointState(header=header(time_s or time.time()), name=self.names, position=self.positions))


def test_forward_controller_gets_geared_angles_in_its_order_and_is_believed_over_them(ros):
    gearing = {"pan_gear_ratio": 2.0, "pan_reversed": True, "pan_max": 0.3, "tilt_motor": True, "tilt_first": True}
    head = Head(ros, motor="forward", command_topic="/controller/in", **gearing)
    driver = Driver(ros, Float64MultiArray, ["wheel", "tilt_joint", "pan_joint"], [7.0, 0.1, -0.2])
    ros.says("head", "does not move", lambda: (driver.report(), head.hear(1.0)))
    assert list(driver.commands[0].data) == pytest.approx([0.1, -0.2], abs=0.08)
    arrived_rad = 1e-3 + TUNING.arrived_share * head.node.settings.dead_band
    assert -0.6 <= min(command.data[1] for command in driver.commands) <= -0.6 + 2 * arrived_rad
    assert {tuple(state.position) for state in head.states} == {(0.1, 0.1)}


@pytest.mark.parametrize("motor", ["forward", "trajectory"])
def test_the_controllers_other_joints_stay_where_they_are_and_another_publisher_is_not_fought(ros, motor):
    kind = Float64MultiArray if motor == "forward" else JointTrajectory
    ros.node.declare_parameter("joints", ["roll", "pan_joint"])
    name = f"{ros.node.get_fully_qualified_name()}/in"
    head = Head(ros, motor=motor, command_topic=name, max_speed=0.3)
    driver = Driver(ros, kind, ["pan_joint", "roll"], [0.0, 0.4], name)
    other, ours = ros.advertise(Topic(name, kind, "")), []

    def tick():
        ours[:] = [
            each.data if motor == "forward" else each.points[-1].positions for each in driver.commands if each != kind()
        ]
        driver.positions = [ours[-1][1], ours[-1][0] - 0.01] if ours else [0.0, 0.4]  # The roll joint sags.
        driver.report()
        head.hear(1.5)

    ros.until(lambda: driver.positions[0] > 0.1, tick=tick)
    ros.until(lambda: head.node.drive.yielding, tick=lambda: (other.publish(kind()), tick()))
    ros.spin(0.3, tick)
    sent, stopped_rad = len(ours), driver.positions[0]
    ros.spin(1.0, tick)
    assert len(ours) == sent and not (head.node.drive.problem or head.node.drive.stuck)
    ros.until(lambda: driver.positions[0] > stopped_rad + 0.1, tick=tick)
    assert {command[0] for command in ours} == {0.4}


def test_nothing_is_sent_while_a_trajectory_action_runs(ros):
    status = "/controller/follow_joint_trajectory/_action/status"
    goals = ros.node.create_publisher(GoalStatusArray, status, qos_profile_action_status_default)
    goals.publish(GoalStatusArray(status_list=[GoalStatus(status=GoalStatus.STATUS_EXECUTING)]))
    head = Head(ros, motor="trajectory", command_topic="/controller/in")
    driver = Driver(ros, JointTrajectory, ["pan_joint"], [0.0])
    ros.until(lambda: head.node.drive.yielding, tick=driver.report)
    ros.spin(2.5, lambda: (driver.report(), head.hear(1.0)))
    assert not driver.commands
    goals.publish(GoalStatusArray(status_list=[GoalStatus(status=GoalStatus.STATUS_SUCCEEDED)]))
    ros.until(lambda: driver.commands, tick=lambda: (driver.report(), head.hear(1.0)))


@pytest.mark.parametrize("replaced", [True, False])
def test_a_goal_in_mid_turn_is_cancelled_only_if_a_command_of_ours_replaced_it(ros, replaced):
    action, cancels = "/controller/follow_joint_trajectory/_action", []
    goals = ros.node.create_publisher(GoalStatusArray, f"{action}/status", qos_profile_action_status_default)
    ros.node.create_service(CancelGoal, f"{action}/cancel_goal", lambda asked, answer: cancels.append(asked) or answer)
    head = Head(ros, motor="trajectory", command_topic="/controller/in", max_speed=0.1)
    driver = Driver(ros, JointTrajectory, ["pan_joint"], [0.0])
    ros.until(lambda: len(driver.commands) > 10, tick=lambda: (driver.report(), head.hear(1.0)))
    goal = GoalInfo(stamp=header(time.time() + (-0.1 if replaced else 0.5)).stamp)
    goal.goal_id.uuid[0] = 7
    goals.publish(GoalStatusArray(status_list=[GoalStatus(goal_info=goal, status=GoalStatus.STATUS_EXECUTING)]))
    ros.until(lambda: head.node.drive.yielding and len(cancels) >= replaced, tick=driver.report)
    ros.spin(0.3, driver.report)
    # A stamp in the request would cancel every earlier goal too.
    assert [each.goal_info for each in cancels] == [GoalInfo(goal_id=goal.goal_id)] * replaced


@pytest.mark.parametrize("kind", [Twist, TwistStamped])
def test_a_base_turns_on_the_spot_and_is_stopped_at_shutdown(ros, kind):
    head = Head(ros, motor="base", stamped_twist=kind is TwistStamped)
    ros.says("head", f"no base takes {kind.__name__} on /cmd_vel")
    messages = ros.listen(Topic("/cmd_vel", kind, ""))

    def rates():
        return [getattr(message, "twist", message).angular.z for message in messages]

    ros.until(lambda: min(rates(), default=0) < -0.59, tick=lambda: head.hear(-3.0))
    ros.remove(head.node)
    ros.until(lambda: rates()[-1] == 0)
    assert min(rates()) >= -0.6 and not head.states
    assert kind is Twist or (messages[-1].header.frame_id == "base_link" and time.time() - stamp_s(messages[-1]) < 30)


def test_a_pause_in_the_joint_states_in_mid_move_causes_no_leap(ros):
    head = Head(ros, motor="forward", command_topic="/controller/in")
    driver = Driver(ros, Float64MultiArray, ["pan_joint"], [-1.0])

    def tick():
        driver.positions = driver.commands[-1].data if driver.commands else [-1.0]
        driver.report()
        head.hear(1.5)

    ros.until(lambda: driver.positions[0] > -0.8, tick=tick)
    ros.spin(0.9, lambda: head.hear(1.5))
    ros.until(lambda: head.at(1.5), tick=tick)
    steps = [after.data[0] - before.data[0] for before, after in pairwise(driver.commands)]
    assert max(map(abs, steps)) < 0.31  # braking from max_speed, should this process be held up


def test_a_blocked_joint_with_a_noisy_encoder_is_reported(ros):
    head, noise = Head(ros, motor="forward", command_topic="/controller/in"), random.Random(0)
    driver = Driver(ros, Float64MultiArray, ["pan_joint"], [-1.0])

    def tick():
        driver.positions = [noise.gauss(-1.0, 0.003)]
        driver.report()
        head.hear(1.5)

    ros.says("head", "does not move", tick)
    assert max(command.data[0] for command in driver.commands) < -1.0 + 0.72


def test_a_failed_read_of_a_flir_is_not_reported_as_its_angle(ros):
    head = Head(ros, motor="flir", command_topic="/controller/in")
    driver = Driver(ros, JointState, ["ptu_pan", "ptu_tilt"], [0.3, 0.0])
    ros.until(lambda: head.at(0.3), tick=driver.report)
    driver.positions = [-1.0, 0.0]
    ros.says("head", "not reported", driver.report)
    assert {state.position[0] for state in head.states} == {0.3}


def test_trajectory_controller_gets_paths_that_are_already_due_and_end_at_rest(ros):
    head = Head(ros, motor="trajectory", command_topic="/controller/in", pan_joint="neck")
    driver = Driver(ros, JointTrajectory, ["neck"], [0.0])

    def tick():
        driver.positions = driver.commands[-1].points[-1].positions if driver.commands else [0.0]
        driver.report()
        head.hear(0.9)

    ros.until(lambda: head.at(0.9), tick=tick)
    assert 0 < time.time() - stamp_s(driver.commands[-1]) < 30
    for command in driver.commands:
        first, last = command.points[0].time_from_start, command.points[-1]
        assert (command.joint_names, first.sec, first.nanosec, list(last.velocities)) == (["neck"], 0, 0, [0])


def test_a_racing_ros_clock_does_not_hurry_the_head(ros):
    clock, states = Publisher(ros.node, Topic("/clock", Clock, "")), ros.listen(JOINT_STATES)
    ros.start("head", ros_args=["-p", "use_sim_time:=true"], motor="simulated", max_speed=0.5)
    sweep, start_s = ros.advertise(SWEEP), time.monotonic()

    def tick():
        clock.publish(Clock(clock=header(1 + 5 * (time.monotonic() - start_s)).stamp))
        sweep.publish(Float64(data=1.5))

    ros.until(lambda: states and states[-1].position[0] > 0.05, tick=tick)
    from_rad, from_s = states[-1].position[0], stamp_s(states[-1])
    ros.until(lambda: states[-1].position[0] > 1.0, tick=tick)
    real_s = (stamp_s(states[-1]) - from_s) / 5
    assert (states[-1].position[0] - from_rad) / real_s < 0.55  # The stamps are as coarse as the clock's ticks.


def test_a_stopped_head_restarts_stopped_until_it_is_enabled(ros, tmp_path):
    for enabled in (False, True):
        head = Head(ros, stop_file=str(tmp_path / "stopped"))
        assert head.node.drive.enabled != enabled
        assert ros.call("head/enable", SetBool, data=enabled).success
        ros.remove(head.node)
    Head(ros, stop_file=str(tmp_path / "stopped")).follows(0.2)


def test_a_stop_that_cannot_be_remembered_still_stops_and_says_so(ros, tmp_path):
    head = Head(ros, stop_file=str(tmp_path / "missing" / "stopped"))
    answer = ros.call("head/enable", SetBool, data=False)
    assert not answer.success and "after a restart" in answer.message and not head.node.drive.enabled


def test_flir_gets_two_angles_and_a_foreign_clock_is_named(ros):
    head = Head(ros, motor="flir", command_topic="/controller/in")
    driver = Driver(ros, JointState, ["ptu_pan", "ptu_tilt"], [0.0, 0.2])
    ros.says("head", "from another clock", lambda: (driver.report(time_s=5.0), head.hear(0.08)))
    ros.until(
        lambda: driver.commands and driver.commands[-1].position[0] > 0.07,
        tick=lambda: (driver.report(5.0), head.hear(0.08)),
    )
    assert list(driver.commands[-1].position) == pytest.approx([0.08, 0.2], abs=0.01)
    assert list(driver.commands[-1].velocity) == [3.0, 3.0]
    assert stamp_s(head.states[-1]) > 1e9
    ros.says("head", "ptu_pan and ptu_tilt not reported on /joint_states")


def test_a_topic_that_cannot_exist_is_refused_in_words(ros):
    with pytest.raises(InputError, match="must be topic names"):
        ros.local("head", motor="forward", command_topic="head controller")


def test_the_doctor_can_turn_a_head_through_its_topics(ros):
    def turn():
        with open_neck(HeadSettings(motor="forward", command_topic="/controller/in")) as neck:
            neck.turn_to(neck.start_rad + neck.turn_rad)

    def tick():
        driver.positions = driver.commands[-1].data if driver.commands else [1.5]
        driver.report()

    with ThreadPoolExecutor() as pool:
        turned = pool.submit(turn)
        driver = Driver(ros, Float64MultiArray, ["pan_joint"], [1.5])
        ros.until(turned.done, tick=tick)
        turned.result()
    assert driver.positions[0] == pytest.approx(1.15, abs=0.02)  # to the right, since the limit is on the left
