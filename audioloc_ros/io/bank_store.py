"""The bank on disk: a NumPy archive of a JSON header and plain arrays, which several may write at once."""

import json
import os
import shutil
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from audioloc_ros.cerebellum.bank import MAX_TRIALS, Bank, Context, Trial, merged
from audioloc_ros.cerebellum.manifold import manifold_of
from audioloc_ros.cerebellum.settings import MAX_CONTEXTS, check_name
from audioloc_ros.errors import InputError
from audioloc_ros.hearing.settings import HearingSettings, as_settings

FORMAT = "audioloc bank"
VERSION = 1
MAX_BYTES = 64 << 20  # twice the fullest bank


class _NewerError(Exception):
    pass


def load_bank(path: Path | str, missing_ok: bool = False) -> Bank:
    """The bank in that file; an empty one if no file is named."""
    if not path:
        return Bank()
    file = Path(path).expanduser()
    if not file.exists():
        if missing_ok:
            return Bank(origin=str(path))
        raise InputError(f"there is no bank {path}; audioloc calibrate makes one")
    with file.open("rb") as stream:
        try:
            return replace(_read(stream), origin=str(path))
        except _NewerError as error:
            raise InputError(
                f"{path} is a bank of version {error}, which is newer than this audioloc reads ({VERSION}); upgrade"
            ) from None
        except Exception as error:  # zipfile, NumPy and json each fail in many ways on damaged bytes.
            raise InputError(f"{path} is damaged or is not a bank, and was left as it is") from error


def update_bank(path: Path | str, change: Callable[[Bank], Bank]) -> Bank:
    """Read, change and replace the file, in turn with other writers. A kill leaves the old bank or the new one."""
    import fcntl  # Only writing needs it, and Windows has none.

    file = Path(path).expanduser().resolve()
    file.parent.mkdir(parents=True, exist_ok=True)
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)  # The file itself is replaced, and a lock on it would go with it.
        old = load_bank(path, missing_ok=True)
        new = change(old)
        if new.contexts != old.contexts:
            _replace(file, new)
            os.fsync(folder)
        return new
    finally:
        os.close(folder)


def _replace(file: Path, bank: Bank) -> None:
    if file.exists() and not os.access(file, os.W_OK):
        raise InputError(f"{bank.origin} is read-only, and was left as it is")
    draft = file.with_name(f".{file.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as stream:
            if file.exists():
                shutil.copymode(file, draft)
            _write(stream, bank)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _write(stream: BinaryIO, bank: Bank) -> None:
    header = {
        "format": FORMAT,
        "version": VERSION,
        **{f"{name}_m": values for name, values in as_settings(bank.positions_m).items()},
        "method": bank.method,
        "contexts": [
            {"name": name, "trials": len(context.trials), "frozen": context.frozen, "swept": context.swept}
            for name, context in bank.contexts.items()
        ],
    }
    trials = [trial for context in bank.contexts.values() for trial in context.trials]
    np.savez(
        stream,
        header=np.frombuffer(json.dumps(header).encode(), np.uint8),
        trials=np.array([(trial.truth_rad, trial.tdoa, trial.share) for trial in trials], float),
        fibres=np.array([trial.fibres for trial in trials], np.float32),
    )


def _read(stream: BinaryIO) -> Bank:
    _require(sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) <= MAX_BYTES)
    stream.seek(0)
    archive = np.load(stream, allow_pickle=False)
    header = json.loads(archive["header"].tobytes())
    _require(header["format"] == FORMAT)
    if header["version"] > VERSION:
        raise _NewerError(header["version"])
    places = {"mic_positions": header["mic_positions_m"], "mic_heights": header.get("mic_heights_m", ())}
    positions_m = HearingSettings(method=header["method"], **places).positions_m
    numbers = archive["trials"].astype(float).reshape(-1, 3)
    fibres = archive["fibres"].astype(np.float32).reshape(len(numbers), 4, len(manifold_of(positions_m).frequencies_hz))
    _require((abs(numbers[:, :2]) < 4).all() and (numbers[:, 2] > 0).all() and (numbers[:, 2] <= 1).all())
    _require(np.isfinite(fibres).all() and (abs(fibres) <= 1.01 * fibres[:, 3:] + 1e-6).all())

    rows = zip(numbers.tolist(), fibres, strict=True)
    trials = (Trial(truth_rad, reading, sums, share) for (truth_rad, reading, share), sums in rows)
    contexts = {}
    for entry in header["contexts"]:
        check_name(entry["name"])
        _require(0 < entry["trials"] <= MAX_TRIALS)
        own = tuple(islice(trials, entry["trials"]))
        contexts[entry["name"]] = Context(own, bool(entry["frozen"]), bool(entry["swept"]))
    _require(len(contexts) == len(header["contexts"]) <= MAX_CONTEXTS)
    _require(sum(entry["trials"] for entry in header["contexts"]) == len(numbers))
    return Bank(contexts, positions_m, header["method"])


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError("inconsistent")


def spare_path() -> Path:
    """A new file for lessons that have nowhere else to go."""
    name = f"learned-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.bank"
    return Path(os.environ.get("ROS_HOME") or "~/.ros", "audioloc", name).expanduser()


class BankStore:
    """`saved` is what the file held when last seen. Raises InputError at once if the file cannot be used."""

    def __init__(self, path: str) -> None:
        self.path = Path(path).expanduser() if path else spare_path()
        self.problem = ""
        self._stamp = self._stat()
        self.saved = load_bank(self.path, missing_ok=True)
        self._pool = ThreadPoolExecutor(1, "bank")
        self._job: tuple[Bank, Future[Bank]] | None = None

    def poll(self, bank: Bank) -> Bank:
        """Save and look for others' changes, without waiting for the disk. Returns the bank to go on with."""
        if self._job is not None and self._job[1].done():
            bank = self._collect(bank)
        if self._job is None and (bank.contexts != self.saved.contexts or self._stat() not in (None, self._stamp)):
            self._job = bank, self._pool.submit(self._exchange, bank)
        return bank

    def save(self, bank: Bank) -> Bank:
        """The same, but it waits. Afterwards `problem` says whether it worked."""
        bank = self._collect(bank)
        if bank.contexts or self.saved.contexts:
            self._job = bank, self._pool.submit(self._exchange, bank)
        return self._collect(bank)

    def close(self, bank: Bank) -> Path | None:
        """Save for the last time. If the file refuses, the lessons go to a spare one, which is returned."""
        bank = self.save(bank)
        self._pool.shutdown()
        if not self.problem or bank.contexts == self.saved.contexts:
            return None
        update_bank(spare := spare_path(), lambda old: merged(Bank(), bank, old))
        return spare

    def _exchange(self, bank: Bank) -> Bank:
        self._stamp = self._stat()  # Taken first, so that a write just after ours is not missed.
        base = self.saved if self._stamp else Bank()  # A file that has vanished has not forgotten its contexts.
        return update_bank(self.path, lambda theirs: merged(base, bank, theirs))

    def _collect(self, bank: Bank) -> Bank:
        if self._job is None:
            return bank
        (sent, job), self._job = self._job, None
        try:
            saved = job.result()
            bank = bank if saved.contexts == sent.contexts else merged(sent, bank, saved)
            self.saved, self.problem = saved, ""
        except (InputError, OSError) as error:
            self.problem = str(error)
        return bank

    def _stat(self) -> tuple[int, int] | None:
        try:
            found = self.path.stat()
        except OSError:
            return None
        return found.st_ino, found.st_mtime_ns
