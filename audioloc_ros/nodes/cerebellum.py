"""The cerebellum node: percepts and a teacher's bearings in, corrected percepts out."""

from dataclasses import replace
from typing import Any

from audioloc import msg
from audioloc.srv import ForgetContext, FreezeContext, ListContexts, SelfCalibrate
from geometry_msgs.msg import PointStamped
from rclpy.callback_groups import ReentrantCallbackGroup
from std_srvs.srv import Trigger

from audioloc_ros.calibration.lessons import MEMORY_S
from audioloc_ros.calibration.teachers import Teachers
from audioloc_ros.cerebellum.cerebellum import Cerebellum
from audioloc_ros.cerebellum.settings import CerebellumSettings
from audioloc_ros.errors import InputError
from audioloc_ros.hearing.percept import SOUND_AGE_S, Percept
from audioloc_ros.io.bag.message_types import read_lesson
from audioloc_ros.io.bank_store import BankStore
from audioloc_ros.nodes.head import SWEEP
from audioloc_ros.pose import AT_REST, PoseBuffer
from audioloc_ros.ros.conversions import stamp_s
from audioloc_ros.ros.diagnostics import Report
from audioloc_ros.ros.node import REPORT_PERIOD_S, StageNode
from audioloc_ros.ros.self_calibration import SweepCall
from audioloc_ros.ros.topics import CORRECTED, PERCEPT, TEACHER, Service

LIST = Service("list_contexts", ListContexts, "The bank's contexts, and their present responsibilities.")
SAVE = Service("save", Trigger, "Write the bank's file now, rather than within two seconds.")
FREEZE = Service("freeze", FreezeContext, "Stop a context from learning, or let it learn again.")
FORGET = Service("forget", ForgetContext, "Delete a context.")
SELF_CALIBRATE = Service("self_calibrate", SelfCalibrate, "Sweep the head past a standing source, and learn from it.")

UNHEARD_LESSONS = 100
SAVE_PERIOD_S = 1.0


class CerebellumNode(StageNode[CerebellumSettings]):
    """Corrects the bearings, learns, and keeps its bank's file up to date."""

    def __init__(self, **options: Any) -> None:
        super().__init__("cerebellum", **options)
        self._store = BankStore(self.settings.bank)
        self._stage = Cerebellum(self.settings, self._store.saved)
        self._poses = self.follow_poses(PoseBuffer(self.settings)) if self.settings.uses_tf else None
        self._teachers = Teachers(self._stage, self._poses)
        self._corrected, self._pan = (
            self.advertise(CORRECTED.in_frame(self.settings.mic_frame_id)),
            self.advertise(SWEEP),
        )
        self._newest: Percept | None = None
        self._sweep: SweepCall | None = None
        self._mismatch = ""
        self.every(SAVE_PERIOD_S, self._poll_store)
        self.subscribe(PERCEPT, self._correct)
        self.subscribe(TEACHER, self._teach, required=False)
        for service, callback in (LIST, self._list), (SAVE, self._save), (FREEZE, self._freeze), (FORGET, self._forget):
            self.serve(service, callback)
        self.every(REPORT_PERIOD_S, self._watch_sweep)
        # In a group of its own, so that percepts keep coming while the call waits.
        group = ReentrantCallbackGroup()
        self.create_service(SELF_CALIBRATE.type, f"~/{SELF_CALIBRATE.name}", self._self_calibrate, callback_group=group)

    def apply(self, settings: CerebellumSettings) -> None:
        if settings.context and settings.context != self.settings.context:
            self._stage.bank.check_open(settings.context)
        self._stage.settings = settings

    def _correct(self, percept: Percept) -> None:
        if not percept.method and percept.pose == AT_REST:  # Another estimator need know neither time nor pose.
            self._poses, percept.time_s = self._poses or self.follow_poses(), percept.time_s or self.now_s()
            percept.pose = self._poses.at(percept.time_s, SOUND_AGE_S)
        try:
            self._newest, self._mismatch = self._teachers.correct([percept])[0], ""
        except InputError as error:
            self._newest, self._mismatch = replace(percept, spectrum=None), str(error)
        self._corrected.publish(self._newest)
        if self._sweep is not None:
            self._sweep.hear(percept)

    def _teach(self, point: PointStamped) -> None:
        if (lesson := read_lesson(point, stamp_s(point))) is None:
            raise InputError("a lesson's point has no direction")
        if not self._mismatch:
            self._teachers.teach(lesson)

    def _poll_store(self) -> None:
        if self.settings.save:
            self._stage.bank = self._store.poll(self._stage.bank)

    def _watch_sweep(self) -> None:
        if self._sweep is not None:
            self._sweep.watch()

    def _list(self, _: Any, response: ListContexts.Response) -> None:
        shares = self._newest.responsibilities if self._newest else {}
        contexts = self._stage.bank.contexts
        response.contexts = [
            msg.Context(
                name=name,
                lessons=len(context.trials),
                frozen=context.frozen,
                swept=context.swept,
                responsibility=shares.get(name, 0.0),
            )
            for name, context in contexts.items()
        ]
        response.message = ", ".join(contexts) or "there are none"

    def _save(self, _: Any, response: Trigger.Response) -> None:
        if not self.settings.save:
            raise InputError("the parameter save is false, so no file is written")
        self._stage.bank = self._store.save(self._stage.bank)
        if self._store.problem:
            raise InputError(self._store.problem)
        response.message = f"saved {self._store.path}" if self._store.path.exists() else "nothing has been learned"
        if held_back := len(self._stage.learner.held_back):
            response.message += f"; lessons held back until it is clear whether this place is new: {held_back}"

    def _freeze(self, request: FreezeContext.Request, response: FreezeContext.Response) -> None:
        self._stage.bank = self._stage.bank.with_frozen(request.name, request.frozen)
        response.message = f"{'froze' if request.frozen else 'thawed'} {request.name!r}"

    def _forget(self, request: ForgetContext.Request, response: ForgetContext.Response) -> None:
        self._stage.bank = self._stage.bank.without(request.name)
        response.message = f"forgot {request.name!r}"

    async def _self_calibrate(self, request: SelfCalibrate.Request, response: SelfCalibrate.Response) -> Any:
        if self._sweep is not None:
            response.message = "a sweep is already under way"
            return response
        try:
            if self._mismatch or self._newest is None:
                raise InputError(self._mismatch or "no sound has arrived yet; is the azimuth node running?")
            self._sweep = SweepCall(self, self._stage, self._pan, self._newest, request.context)
            await self._sweep.ended
            self._sweep.conclude(response)
        except InputError as error:
            response.message = f"{error}. Nothing was changed."
        finally:
            self._sweep = None
        self.get_logger().info(response.message)
        return response

    def diagnose(self, report: Report) -> None:
        stage, store = self._stage, self._store
        report.values["contexts"] = len(stage.bank.contexts)
        report.values["lessons"] = sum(len(context.trials) for context in stage.bank.contexts.values())
        report.values["context"] = (self._newest and self._newest.context) or "none"
        if self._sweep is not None:
            report.values["sweep (%)"] = self._sweep.percent
        if self._mismatch:
            report.error(f"not correcting: {self._mismatch}")
        if store.problem:
            report.error(f"not saving: {store.problem}")
        elif store.saved.contexts and not self.settings.bank:
            report.warn(f"no bank is set, so lessons go to {store.path}; set bank to that file to use them next time")
        if stage.learner.full:
            report.warn("this place is new, but the bank has max_contexts already; forget one")
        if self._teachers.lessons.fault:
            report.warn(f"lessons are left out: {self._teachers.lessons.fault}")
        if self._teachers.lessons.unheard >= UNHEARD_LESSONS:
            report.warn(f"the teacher's lessons meet no sound from a still head within the last {MEMORY_S:.0f} s")
        if self._newest is not None and self._teachers.lessons.ahead_s > self._newest.time_s + MEMORY_S:
            report.warn("the teacher's stamps are ahead of the sound's, so they are from another clock")

    def destroy_node(self) -> None:
        if hasattr(self, "_stage") and self.settings.save:
            self._teachers.finish()
            if spare := self._store.close(self._stage.bank):
                self.get_logger().error(f"{self._store.problem}; what was learned is in {spare}")
        super().destroy_node()
