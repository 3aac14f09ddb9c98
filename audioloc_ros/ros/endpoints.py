"""Publishers and subscriptions that carry the stages' own values, and intra-process delivery, which rclpy lacks."""

import time
from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any

from rclpy.context import Context
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from audioloc_ros.errors import InputError
from audioloc_ros.ros.conversions import stamp_s
from audioloc_ros.ros.diagnostics import Report
from audioloc_ros.ros.topics import Topic

MAX_BACKLOG_S = 0.5
MAX_CLOCK_OFFSET_S = 2.0
DELIVERIES_PER_TASK = 16  # Then timers and services get their turn, even under overload.


class IntraProcessContext(Context):
    """Its nodes share one executor, and pass a value that nobody else subscribes to as it is, with no DDS."""

    def __init__(self) -> None:
        super().__init__()
        self.executor: Any = None
        self.subscriptions: dict[str, list[Subscription]] = defaultdict(list)
        self._due: deque[Callable[[], None]] = deque()
        self._scheduled = False

    def call_soon(self, delivery: Callable[[], None]) -> None:
        """Call this on the executor's thread, and never inside another callback. Any thread may ask."""
        self._due.append(delivery)
        self._schedule()

    def _schedule(self) -> None:
        if self._due and not self._scheduled:
            self._scheduled = True
            self.executor.create_task(self._deliver)

    def _deliver(self) -> None:
        for _ in range(DELIVERIES_PER_TASK):
            if self._due:
                self._due.popleft()()
        self._scheduled = False
        self._schedule()


def _local_subscriptions(node: Node, name: str) -> list["Subscription"]:
    return node.context.subscriptions[name] if isinstance(node.context, IntraProcessContext) else []


def _qos(topic: Topic, reliable: bool, latched: bool) -> QoSProfile:
    return QoSProfile(
        depth=topic.depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


class Publisher:
    """Publishes reliably, which every kind of subscriber can hear."""

    def __init__(self, node: Node, topic: Topic) -> None:
        self.topic = topic
        self.publisher = node.create_publisher(topic.type, topic.name, _qos(topic, True, topic.latched))
        self._local = _local_subscriptions(node, self.publisher.topic_name)

    @property
    def wanted(self) -> bool:
        """Whether anyone subscribes."""
        return bool(self.publisher.get_subscription_count())

    def publish(self, value: Any) -> None:
        """Send a value, which must not change afterwards. Any thread may call this."""
        if self.topic.latched or self.publisher.get_subscription_count() > len(self._local):
            self.publisher.publish(self.topic.write(value))
        else:
            for subscription in tuple(self._local):  # One may close meanwhile, on the executor's thread.
                subscription.put(value)


class Subscription:
    """On a stream, a node that has fallen behind skips what is stale. A callback refuses a message with InputError."""

    def __init__(self, node: Node, topic: Topic, callback: Callable[[Any], None], required: bool = False) -> None:
        self.topic, self.required, self.name = topic, required, node.resolve_topic_name(topic.name)
        self.received = self.skipped = self.refused = 0
        self._node, self._callback = node, callback
        self._reported, self._received_at_match, self._refusal = (0, 0), 0, ""
        self._age_s: float | None = None
        self._from_dds: deque[Any] = deque(maxlen=topic.depth)
        self._from_local: deque[Any] = deque(maxlen=topic.depth)
        self._last_by_dds = self._draining = False
        self._timely_s = time.monotonic()  # when it last kept up
        self._subscribe(_qos(topic, True, topic.latched))
        _local_subscriptions(node, self.name).append(self)

    def close(self) -> None:
        """Unsubscribe."""
        local = _local_subscriptions(self._node, self.name)
        local[:] = [other for other in local if other is not self]
        self._from_dds.clear()
        self._from_local.clear()
        self._node.destroy_subscription(self._dds)

    def match_publishers(self) -> None:
        """If nothing came since the last call, ask for no more than the publishers offer; else DDS connects nothing."""
        before, self._received_at_match = self._received_at_match, self.received
        if self._silent_since(before) and (publishers := self._node.get_publishers_info_by_topic(self.name)):
            offers = [publisher.qos_profile for publisher in publishers]
            reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
            latched = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
            if (qos := _qos(self.topic, reliable, latched and self.topic.latched)) != self._dds.qos_profile:
                self._node.destroy_subscription(self._dds)
                self._subscribe(qos)

    def put(self, value: Any) -> None:
        """Take a value from a node in this process. The callback gets it from the executor, like any other."""
        self._from_local.append(value)
        self._node.context.call_soon(self._on_local)

    def _subscribe(self, qos: QoSProfile) -> None:
        self._dds = self._node.create_subscription(self.topic.type, self.topic.name, self._on_message, qos)

    def _on_local(self) -> None:
        if not self._draining:  # When an outside subscriber has just gone, DDS may still hold older messages.
            (self._drain if self._last_by_dds else self._deliver)()
        self._last_by_dds = False

    def _on_message(self, message: Any) -> None:
        if self._from_local and not self._draining:  # It is older: an outside subscriber has just come.
            self._deliver()
        self._from_dds.append(message)
        self._last_by_dds = True
        if not self._draining:
            late = self.topic.skips and abs(self._age(message)) > MAX_BACKLOG_S
            (self._drain if late else self._deliver)()

    def _drain(self, lengths: tuple[int, ...] = ()) -> None:
        """Deliver once the queue has stopped growing. An executor takes a message in every second turn at least."""
        self._draining = lengths != (len(self._from_dds),) * 2
        if self._draining:
            self._node.executor.create_task(self._drain, (*lengths[-1:], len(self._from_dds)))
        else:
            self._deliver()

    def _deliver(self) -> None:
        """Stale is measured from the newest stamp, so clocks need not agree. A fast replay's bursts are no backlog."""
        items = [queue.popleft() for queue in (self._from_dds, self._from_local) for _ in range(len(queue))]
        if not items:
            return
        now_s = time.monotonic()
        behind = self.topic.skips and now_s - self._timely_s > MAX_BACKLOG_S
        if not behind or abs(self._age(items[-1])) < MAX_BACKLOG_S:  # After a stall, DDS yields its backlog in parts.
            self._timely_s = now_s
        for item in items:
            if behind and abs(self._stamp_s(items[-1]) - self._stamp_s(item)) > MAX_BACKLOG_S:
                self.skipped += 1
                continue
            self.received += 1
            try:
                if self.topic.stream and self._age_s is None:
                    self._age_s = self._age(item)
                self._callback(self.topic.read(item) if isinstance(item, self.topic.type) else item)
            except InputError as error:
                self.refused, self._refusal = self.refused + 1, str(error)

    def _stamp_s(self, item: Any) -> float:
        return stamp_s(item) if isinstance(item, self.topic.type) else item.time_s

    def _age(self, item: Any) -> float:
        return self._node.get_clock().now().nanoseconds / 1e9 - self._stamp_s(item)

    def _silent_since(self, received: int) -> bool:
        return self.received == (0 if self.topic.latched else received)

    def diagnose(self, report: Report, elapsed_s: float) -> None:
        """Report on the time since the last call."""
        name, (received, skipped) = self.name, self._reported
        if self.required and self._silent_since(received):
            nobody = "" if self._node.count_publishers(name) else ", which nobody publishes"
            report.warn(f"waiting for {name}{nobody}")
        if self.received:
            report.values[f"{self.topic.name} rate (Hz)"] = (self.received - received) / elapsed_s
            report.values[f"{self.topic.name} skipped"] = self.skipped
            report.values[f"{self.topic.name} refused"] = self.refused
        if self._age_s is not None:
            report.values[f"{self.topic.name} latency (ms)"] = 1000 * self._age_s
        if self.skipped > skipped:
            report.warn(f"overloaded: dropping old messages on {name}")
        elif abs(self._age_s or 0.0) > MAX_CLOCK_OFFSET_S:
            report.warn(
                f"the stamps on {name} are seconds off. Unless the link is slow, they are from another clock: "
                "synchronise the computers, or give all nodes the same use_sim_time"
            )
        if self._refusal:
            report.error(f"{name}: {self._refusal}")
        self._reported, self._refusal, self._age_s = (self.received, self.skipped), "", None
