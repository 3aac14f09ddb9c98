"""The head node: tracks in, motor commands and joint states out."""

import math
from pathlib import Path
from typing import Any

from sensor_msgs.msg import JointState
from std_msgs.msg import Float64
from std_srvs.srv import SetBool

from audioloc_ros.errors import InputError
from audioloc_ros.head.drive import Drive
from audioloc_ros.head.gearing import head_angles
from audioloc_ros.head.motors.motor import Reading
from audioloc_ros.head.motors.steppers import open_stepper
from audioloc_ros.head.runaway import RunawayWatch
from audioloc_ros.head.settings import NO_MOTOR, SERIAL_MOTORS, TOPIC_MOTORS, HeadSettings
from audioloc_ros.head.tuning import TUNING
from audioloc_ros.io.bag.message_types import PAN_JOINT, TILT_JOINT
from audioloc_ros.ros.conversions import header
from audioloc_ros.ros.diagnostics import Report
from audioloc_ros.ros.node import StageNode
from audioloc_ros.ros.topic_motor import topic_motor
from audioloc_ros.ros.topics import JOINT_STATES, TRACKS, Service, Topic
from audioloc_ros.tracking.tracks import Tracks


def _angle(message: Float64) -> float:
    if not math.isfinite(message.data):
        raise InputError("an angle is not finite")
    return message.data


def _angle_or_nan(message: Float64) -> float:
    return message.data if math.isnan(message.data) else _angle(message)


TILT = Topic(
    "tilt",
    Float64,
    "Optional: the tilt to keep, in radians, positive up; NaN follows again.",
    depth=1,
    read=_angle_or_nan,
)
SWEEP = Topic("sweep", Float64, "A pan that overrides the tracks for as long as it is repeated.", depth=1, read=_angle)
ENABLE = Service("enable", SetBool, "Let the head move, or make it brake and hold its place.")


def _enable_nothing(request: SetBool.Request, response: SetBool.Response) -> None:
    response.success, response.message = not request.data, NO_MOTOR


class HeadNode(StageNode[HeadSettings]):
    """Commands the motors as soon as tracks arrive. Its fast timer runs only while the head moves."""

    def __init__(self, **options: Any) -> None:
        super().__init__("head", **options)
        if self.settings.motor == "none":
            self.serve(ENABLE, _enable_nothing)
            return
        self._joint_states = self.advertise(JOINT_STATES)
        self._published = Reading(-math.inf, ())
        self._withheld: Reading | None = None
        self._changing = self._late_tracks = False
        self._runaway = RunawayWatch()
        self._pushed = self.settings.motor in SERIAL_MOTORS  # The link's thread publishes each reading as it comes.
        self._neck = self.settings.motor != "base"  # A base's turn is its odometry's to report.
        if self.settings.motor in TOPIC_MOTORS:
            self.drive = Drive(self.settings, topic_motor(self, self.settings))
        else:
            self.drive = Drive(self.settings, open_stepper(self.settings, self.now_s, self._publish))
        self._stop_file = Path(self.settings.stop_file).expanduser() if self.settings.stop_file else None
        if self._stop_file and self._stop_file.exists():
            self.drive.enable(False)
        self._fast = self.every(TUNING.period_s, self._step)
        self.every(TUNING.resting_period_s, self._step)
        self.subscribe(TRACKS, self._follow)
        self.subscribe(TILT, self._tilt, required=False)
        if self._neck:
            self.subscribe(SWEEP, self._sweep, required=False)
        self.serve(ENABLE, self._enable)

    def apply(self, settings: HeadSettings) -> None:
        if settings.motor != "none":
            self.drive.configure(settings)

    def _follow(self, tracks: Tracks) -> None:
        now_s = self.now_s()
        self.drive.follow(tracks, now_s)
        if tracks.attended or self.drive.moving:
            self._step()
        self._late_tracks = abs(now_s - tracks.time_s) > self.settings.stale_time
        if self._neck and self.drive.ready and self.drive.enabled:
            self._runaway.hear(tracks)

    def _tilt(self, tilt_rad: float) -> None:
        if self.settings.axes < 2:
            raise InputError("this head has no tilt motor; if it has, set tilt_motor")
        self.drive.aim_tilt(tilt_rad)
        self._step()

    def _sweep(self, pan_rad: float) -> None:
        self.drive.aim_pan(pan_rad, self.now_s())
        self._step()

    def _enable(self, request: SetBool.Request, response: SetBool.Response) -> None:
        if request.data and self._stop_file:
            self._stop_file.unlink(missing_ok=True)
        self.drive.enable(request.data)
        self._step()
        if not request.data and self._stop_file:
            try:
                self._stop_file.touch()
            except OSError as error:
                raise InputError(f"the head holds still, but would move again after a restart: {error}") from None
        response.message = "the head follows" if request.data else "the head holds still"

    def _step(self) -> None:
        drive = self.drive
        drive.step(self.now_s())
        if drive.reading is not None and self._neck and not self._pushed:
            self._publish(drive.reading)
        if drive.moving:
            self._fast.reset()  # Also after tracks, which have just done its work.
        elif not self._fast.is_canceled():
            self._fast.cancel()

    def _publish(self, reading: Reading) -> None:
        last = self._published
        if reading is last:
            return
        if (
            reading.angles_rad == last.angles_rad
            and not self._changing
            and 0 <= reading.time_s - last.time_s < 0.9 * TUNING.resting_period_s
        ):
            self._withheld = reading
            return
        # Readers interpolate, so they need the last moment of a rest as well as the first.
        readings = [self._withheld, reading] if self._withheld and reading.angles_rad != last.angles_rad else [reading]
        self._published, self._withheld, self._changing = reading, None, reading.angles_rad != last.angles_rad
        for each in readings:
            position = head_angles(self.settings, each)
            self._joint_states.publish(
                JointState(header=header(each.time_s), name=[PAN_JOINT, TILT_JOINT], position=position)
            )

    def diagnose(self, report: Report) -> None:
        report.values["motor"] = self.settings.motor
        if self.settings.motor == "none":
            return
        drive = self.drive
        report.values["pan (deg)"], report.values["tilt (deg)"] = map(math.degrees, drive.angles_rad)
        report.values["reconnections"] = max(0, drive.reconnections)
        report.values["moved by something else"] = drive.yielding
        if drive.gave_up:
            report.warn("the base stopped after a full circle, never having faced the sound; is it the robot's own?")
        if drive.problem:
            report.error(f"the motor is out of action: {drive.problem}")
        elif drive.stuck:
            report.error("the motor reports its angle but does not move; is its controller active?")
        if self._runaway.running_away:
            report.warn(
                "every sound seems to come from behind; if the head turns away from you, "
                "the channels are swapped or the motor is reversed: run audioloc doctor"
            )
        if self._late_tracks:
            report.warn("the tracks are older than stale_time, or stamped by another clock, so the head holds")
        if drive.motor.advice:
            report.warn(drive.motor.advice)
        if not drive.enabled:
            report.warn("disabled; the enable service lets the head move")

    def destroy_node(self) -> None:
        if hasattr(self, "drive"):  # rclpy also destroys a node that refused its settings.
            self.drive.close()
        super().destroy_node()
