"""What every node has: settings as parameters, topics that survive bad messages, and diagnostics."""

import math
import time
from array import array
from collections.abc import Callable, Iterable
from dataclasses import Field, fields, replace
from functools import partial
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.parameter import Parameter

from audioloc_ros.config import ROS_OWN, Config, own_values
from audioloc_ros.errors import InputError
from audioloc_ros.io.bag.message_types import odometry_yaw, read_pan, read_transform
from audioloc_ros.pose import PoseBuffer
from audioloc_ros.ros import topics
from audioloc_ros.ros.conversions import header, stamp_s
from audioloc_ros.ros.diagnostics import Report
from audioloc_ros.ros.endpoints import Publisher, Subscription
from audioloc_ros.settings import Settings

REPORT_PERIOD_S = 1.0
MATCH_PERIOD_S = 1.0
DISCOVERY_S = 2.0
START_REPORTS = 5

S = TypeVar("S", bound=Settings)


class StageNode(Node, Generic[S]):
    """A node whose settings are the `Config` entry of its name. Override `destroy_node` to clean up."""

    def __init__(self, name: str, config: Config | None = None, **options: Any) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True, **options)
        self.settings: S = declare_settings(self, name, config or Config())
        self.add_on_set_parameters_callback(self._change_settings)
        self._inputs: list[Subscription] = []
        self._diagnostics = self.advertise(topics.DIAGNOSTICS)
        self._reported_s, self._reports, self._logged = time.monotonic(), 0, set[str]()
        self._two_heads, self._first_look_s = False, math.inf
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self.every(MATCH_PERIOD_S, self._match_publishers)
        # On a clock of its own: the EventsExecutor fires a due timer twice if another on its clock is reset just then.
        self.create_timer(REPORT_PERIOD_S, self._report, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def apply(self, settings: S) -> None:
        """Override to pass a live change on to the stage. Raise InputError to refuse it."""

    def diagnose(self, report: Report) -> None:
        """Override to add to the diagnostics, and for nothing else. Rates, latency and waits are already there."""

    def now_s(self) -> float:
        """ROS time."""
        return self.get_clock().now().nanoseconds / 10**9

    def every(self, period_s: float, callback: Callable[[], None]) -> Any:
        """A timer on real time, which runs on while a simulation is paused."""
        return self.create_timer(period_s, callback, clock=self._steady_clock)

    def advertise(self, topic: topics.Topic) -> Publisher:
        """A publisher."""
        return Publisher(self, topic)

    def subscribe(self, topic: topics.Topic, callback: Callable[[Any], None], required: bool = True) -> Subscription:
        """A subscription. While a required one is silent, the node says that it waits for it."""
        self._inputs.append(Subscription(self, topic, callback, required))
        return self._inputs[-1]

    def unsubscribe_all(self) -> None:
        """End every subscription."""
        while self._inputs:
            self._inputs.pop().close()

    def serve(self, service: topics.Service, callback: Callable[[Any, Any], Any]) -> None:
        """Offer a service with `success` and `message` in its response. InputError is a failure with that text."""

        def respond(request: Any, response: Any) -> Any:
            try:
                response.success = True
                callback(request, response)
            except (InputError, OSError) as error:
                response.success, response.message = False, str(error)
            return response

        self.create_service(service.type, f"~/{service.name}", respond)

    def follow_poses(self, poses: PoseBuffer | None = None) -> PoseBuffer:
        """A buffer that is kept fed from joint states and odometry, and from TF if its frames need that."""
        poses = poses or PoseBuffer()

        def add_transforms(static: bool, message: Any) -> None:
            for stamped in message.transforms:
                poses.add(read_transform(stamped, static))

        def add_pan(message: Any) -> None:
            if pan := read_pan(message, stamp_s(message)):
                poses.add(pan)

        self.subscribe(topics.JOINT_STATES, add_pan, required=False)
        self.subscribe(topics.ODOM, lambda odom: poses.yaw.add(stamp_s(odom), odometry_yaw(odom)), required=False)
        for topic in (topics.TF, topics.TF_STATIC) if poses.frames.uses_tf else ():
            self.subscribe(topic, partial(add_transforms, topic.latched), required=False)
        return poses

    def shares_namespace_with_a_robot(self) -> bool:
        """Whether a real head may be listening here, in which case simulated or replayed sound must stay unsent."""
        namespace = self.get_namespace()
        names = [name for name, where in self.get_node_names_and_namespaces() if where == namespace]
        self._first_look_s = min(self._first_look_s, time.monotonic())
        starting = time.monotonic() - self._first_look_s < DISCOVERY_S
        # A second head that comes later is ours, restarted: DDS remembers a killed node for 20 s.
        self._two_heads = names.count("head") > 1 and (starting or self._two_heads)
        return "capture" in names or self._two_heads

    def _change_settings(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            if values := setting_values(parameters):
                settings = replace(self.settings, **values)
                self.apply(settings)
                self.settings = settings
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _match_publishers(self) -> None:
        for subscription in self._inputs:
            subscription.match_publishers()

    def _report(self) -> None:
        report, now_s = Report(), time.monotonic()
        for subscription in self._inputs:
            subscription.diagnose(report, now_s - self._reported_s)
        self._reported_s = now_s
        self.diagnose(report)
        if self._diagnostics.wanted:
            status = report.status(self.get_fully_qualified_name())
            self._diagnostics.publish(topics.DIAGNOSTICS.type(header=header(self.now_s()), status=[status]))
        self._log(report)

    def _log(self, report: Report) -> None:
        """Each trouble once while it lasts. Waiting is no trouble until the others have had time to start."""
        self._reports += 1
        warnings = [text for text in report.warnings if self._reports > START_REPORTS or not text.startswith("waiting")]
        for text in report.errors:
            if text not in self._logged:
                self.get_logger().error(text)
        for text in warnings:
            if text not in self._logged:
                self.get_logger().warning(text)
        self._logged = {*report.errors, *warnings}


def declare_settings(node: Node, name: str, config: Config) -> Any:
    """The settings of the node of that name, with the overrides that it was started with, declared as parameters."""
    overrides = node.get_parameters_by_prefix("").values()  # The node has declared them all, misspelt ones too.
    settings = getattr(config.changed(**{name: own_values(name, setting_values(overrides))}), name)
    for overridden in setting_values(overrides):
        node.undeclare_parameter(overridden)
    for entry in fields(settings):
        value = getattr(settings, entry.name)
        value = list(value) if isinstance(value, tuple) else value
        node.declare_parameter(entry.name, value, _descriptor(entry), ignore_override=True)
    return settings


def setting_values(parameters: Iterable[Parameter]) -> dict[str, Any]:
    """The values of those parameters that are not ROS's own."""
    return {
        parameter.name: list(parameter.value) if isinstance(parameter.value, array) else parameter.value
        for parameter in parameters
        if not parameter.name.startswith(ROS_OWN)
    }


def _descriptor(entry: Field) -> ParameterDescriptor:
    spec = entry.metadata["spec"]
    default: Any = entry.default  # It may lie below the range, for "not given".
    descriptor = ParameterDescriptor(
        description=spec.description + (f" [{spec.unit}]" if spec.unit else ""),
        additional_constraints=f"one of: {', '.join(map(repr, spec.choices))}" if spec.choices else "",
        read_only=not spec.live,
        dynamic_typing=True,  # The settings check types, and unlike ROS they take 1 for 1.0.
    )
    if math.isfinite(spec.high - spec.low):
        if entry.type is float:
            descriptor.floating_point_range = [
                FloatingPointRange(from_value=float(min(spec.low, default)), to_value=float(spec.high))
            ]
        elif entry.type is int:
            descriptor.integer_range = [IntegerRange(from_value=int(spec.low), to_value=int(spec.high))]
    return descriptor
