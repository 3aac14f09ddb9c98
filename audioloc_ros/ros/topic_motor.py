"""Motors that another ROS node drives: commands go to its topic, and readings come from its joint states."""

import math
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import Twist, TwistStamped
from rcl_interfaces.srv import GetParameters
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import qos_profile_action_status_default, qos_profile_sensor_data
from rclpy.time import Time
from sensor_msgs.msg import JointState

from audioloc_ros.errors import InputError
from audioloc_ros.head.motors.base import MobileBase
from audioloc_ros.head.motors.flir import Flir
from audioloc_ros.head.motors.motor import Motor
from audioloc_ros.head.motors.remote import RemoteMotor
from audioloc_ros.head.motors.ros2_control import Forward, Trajectory
from audioloc_ros.head.settings import HeadSettings
from audioloc_ros.head.tuning import TUNING
from audioloc_ros.ros.conversions import stamp_s
from audioloc_ros.ros.topics import JOINT_STATES

BACK_ENDS: dict[str, type[RemoteMotor]] = {"forward": Forward, "trajectory": Trajectory, "flir": Flir}
UNDER_WAY = GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING


class CommandTopic:
    """A topic that others may command too. `on_foreign` gets each message that is not one of ours."""

    def __init__(self, node: Node, kind: Any, name: str, on_foreign: Callable[[Any], None]) -> None:
        self._clock, self.sent_s = node.get_clock(), -math.inf  # the ROS time of our last one
        self._ours: list[Any] = []  # not yet heard back
        self._publisher, self._on_foreign = node.create_publisher(kind, name, 1), on_foreign
        self.name = node.create_subscription(kind, name, self._hear, TUNING.unheard_commands).topic_name

    def publish(self, message: Any) -> None:
        """Send a command."""
        self._ours.append(message)
        del self._ours[: -TUNING.unheard_commands]
        self._publisher.publish(message)
        self.sent_s = self._clock.now().nanoseconds / 1e9

    def listeners(self) -> int:
        """How many subscribe, besides us."""
        return max(0, self._publisher.get_subscription_count() - 1)

    def _hear(self, message: Any) -> None:
        try:
            self._ours.remove(message)
        except ValueError:
            self._on_foreign(message)


def topic_motor(node: Node, settings: HeadSettings) -> Motor:
    """The back end that the settings name, on its topics."""
    try:
        return _base(node, settings) if settings.motor == "base" else _neck(node, settings)
    except InvalidTopicNameException as error:
        raise InputError(f"command_topic and state_topic must be topic names: {' '.join(str(error).split())}") from None


def _base(node: Node, settings: HeadSettings) -> Motor:
    stamped = settings.stamped_twist
    kind = TwistStamped if stamped else Twist

    def publish(rate_rad_s: float) -> None:
        message = kind()
        (message.twist if stamped else message).angular.z = rate_rad_s
        if stamped:
            message.header.stamp, message.header.frame_id = node.get_clock().now().to_msg(), settings.base_frame_id
        topic.publish(message)

    def absent() -> str:
        return "" if topic.listeners() else f"no base takes {kind.__name__} on {topic.name}; check stamped_twist too"

    motor = MobileBase(publish, absent)
    topic = CommandTopic(node, kind, settings.command_topic or "/cmd_vel", lambda _: motor.lend(time.monotonic()))
    return motor


def _neck(node: Node, settings: HeadSettings) -> Motor:
    back_end = BACK_ENDS[settings.motor]

    def note(state: Any) -> None:
        motor.note(state, stamp_s(state), node.get_clock().now().nanoseconds / 1e9, time.monotonic())

    def give_way(message: Any) -> None:
        if motor.commanded_s > time.monotonic() - TUNING.crossing_s and not motor.lent(time.monotonic()):
            topic.publish(message)  # One of ours may have crossed it, and replaced it.
        motor.lend(time.monotonic() + motor.duration_s(message, node.get_clock().now().nanoseconds / 1e9))

    kind = getattr(import_module(f"{back_end.PACKAGE}.msg"), back_end.TYPE)
    topic = CommandTopic(node, kind, settings.command_topic or back_end.TOPIC, give_way)
    motor: RemoteMotor = back_end(settings, topic.publish, topic.listeners)
    states = node.create_subscription(JointState, settings.state_topic, note, qos_profile_sensor_data)
    if states.topic_name == node.resolve_topic_name(JOINT_STATES.name) and {"pan", "tilt"} & {*motor.names}:
        raise InputError(f"the head node itself publishes pan and tilt on {states.topic_name}; use a namespace")
    controller = topic.name.rpartition("/")[0]
    if back_end is Trajectory:
        _watch_goals(node, f"{controller}/follow_joint_trajectory/_action", topic, motor)
    if back_end is not Flir and not settings.controller_joints:
        _ask_for_joints(node, controller, motor)
    return motor


def _watch_goals(node: Node, action: str, topic: CommandTopic, motor: Motor) -> None:
    """Give way to the controller's goals. Only it sees their trajectories, so one that ours replaced cannot be resent.

    It would report success for that goal when our path ends. Cancelled, the goal's owner knows to send it again.
    """
    canceller = node.create_client(CancelGoal, f"{action}/cancel_goal")

    def note(statuses: Any) -> None:
        goals = [goal.goal_info for goal in statuses.status_list if goal.status in UNDER_WAY]
        motor.lend(time.monotonic(), held=bool(goals))
        for goal in goals:
            if -TUNING.delivery_s < topic.sent_s - Time.from_msg(goal.stamp).nanoseconds / 1e9 < TUNING.crossing_s:
                canceller.call_async(CancelGoal.Request(goal_info=GoalInfo(goal_id=goal.goal_id)))

    node.create_subscription(GoalStatusArray, f"{action}/status", note, qos_profile_action_status_default)


def _ask_for_joints(node: Node, controller: str, motor: RemoteMotor) -> None:
    """A controller refuses a command that lacks one of its `joints`, so none is sent while the answer is due."""
    client = node.create_client(GetParameters, f"{controller}/get_parameters")
    asked: list[Any] = []

    def poll() -> None:
        for answer in (each.result() for each in asked if each.done()):
            motor.joints = [name for value in answer.values for name in value.string_array_value] or motor.joints
            motor.asking = False
            timer.cancel()
            return
        motor.asking = client.service_is_ready()
        if motor.asking:
            if len(asked) > TUNING.open_questions:
                client.remove_pending_request(asked.pop(0))
            asked.append(client.call_async(GetParameters.Request(names=["joints"])))

    timer = node.create_timer(TUNING.asking_period_s, poll, clock=Clock(clock_type=ClockType.STEADY_TIME))
