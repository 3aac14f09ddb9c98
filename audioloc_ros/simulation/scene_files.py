"""Writes a take as a sound file or a bag, with its labels."""

import os
import shutil
from collections import deque
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np
import soundfile

from audioloc_ros.errors import InputError
from audioloc_ros.events import Audio, Pan
from audioloc_ros.io.bag.message_types import PAN_JOINT, PLAIN_AUDIO, TILT_JOINT
from audioloc_ros.io.new_files import require_new
from audioloc_ros.io.tables import sidecar, write_head_angles, write_labels
from audioloc_ros.rigid import toward
from audioloc_ros.settings import BASE_FRAME, HEAD_FRAME
from audioloc_ros.simulation.scene_render import Take

ORIGIN_NS = 10**9  # A stamp of zero would mean that there is none.
Chunks = Iterable[tuple[Audio, Pan]]


def write_take(take: Take, chunks: Chunks, path: Path) -> list[Path]:
    """Write new files, or none if anything goes wrong. A path with no suffix becomes a bag."""
    if path.suffix.lower() not in ("", ".wav", ".flac"):
        raise InputError(f"{path} must end in .wav or .flac, or have no suffix for a bag")
    labels, angles = sidecar(path, "labels"), sidecar(path, "angles")
    require_new(path, labels, angles)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        if path.suffix:
            _write_sound(take, chunks, path, angles)
        else:
            _write_bag(take, chunks, path)
        if found := take.labels():
            write_labels(labels, found)
    except BaseException:
        shutil.rmtree(path, ignore_errors=True)
        for file in path, labels, angles:
            file.unlink(missing_ok=True)
        raise
    return [file for file in (path, labels, angles) if file.exists()]


def _write_sound(take: Take, chunks: Chunks, path: Path, angles_path: Path) -> None:
    angles = [Pan(0.0, take.pan_rad(0.0))]
    try:
        with soundfile.SoundFile(os.fsencode(path), "w", take.rate_hz, take.channels, "PCM_16") as file:
            for audio, pan in chunks:
                file.write(_pcm(audio))
                angles.append(pan)
    except RuntimeError as error:
        raise InputError(f"{path} cannot be written: {error}") from error
    if take.scene.head.sweep_deg:
        write_head_angles(angles_path, angles)


def _write_bag(take: Take, chunks: Chunks, path: Path) -> None:
    from audioloc_ros.io.bag.writer import BagWriter, header, message  # Only a bag needs the bag libraries.

    bag = BagWriter(path)
    bag.write_settings(ORIGIN_NS, {"azimuth": asdict(take.scene.microphones)})
    info = {"channels": take.channels, "sample_rate": take.rate_hz, "sample_format": "S16LE"}
    bag.write_fields("audio_info", ORIGIN_NS, **info, bitrate=0, coding_format="wave")
    truths = deque(
        sorted(
            ((each.start_s + each.end_s) / 2, each.azimuth_rad, each.elevation_rad or 0.0)
            for each in take.labels(short=True)
        )
    )
    for audio, pan in chunks:
        now_ns = _stamp(pan.time_s)
        joints = {"name": [PAN_JOINT, TILT_JOINT], "position": np.array([pan.angle_rad, 0.0])}
        bag.write_fields(
            "joint_states", now_ns, header=header(now_ns), **joints, velocity=np.zeros(0), effort=np.zeros(0)
        )
        data = message(PLAIN_AUDIO, data=_pcm(audio).view(np.uint8).ravel())
        bag.write_fields("audio_stamped", now_ns, header=header(_stamp(audio.time_s), HEAD_FRAME), audio=data)
        while truths and truths[0][0] <= pan.time_s:
            time_s, in_head_rad, elevation_rad = truths.popleft()
            x, y, z = toward(in_head_rad + take.pan_rad(time_s), elevation_rad)
            point = message("geometry_msgs/msg/Point", x=x, y=y, z=z)
            bag.write_fields("truth", now_ns, header=header(_stamp(time_s), BASE_FRAME), point=point)
    bag.close()


def _stamp(time_s: float) -> int:
    return ORIGIN_NS + round(time_s * 1e9)


def _pcm(audio: Audio) -> np.ndarray:
    return np.round(audio.samples * 32768).clip(-32768, 32767).astype("<i2")
