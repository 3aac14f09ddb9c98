"""The pipeline for notebooks and scripts."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from audioloc_ros.config import Config, read_parameters
from audioloc_ros.errors import InputError
from audioloc_ros.evaluation.trace import Trace, Tracer
from audioloc_ros.events import Audio
from audioloc_ros.io.recording import Recording, open_recording
from audioloc_ros.io.rows import HEADER
from audioloc_ros.io.settings import ReadOptions
from audioloc_ros.io.sound_file import BLOCK_S
from audioloc_ros.listen_pipeline import UtterancePipeline
from audioloc_ros.listening.utterance import Utterance
from audioloc_ros.pipeline import Pipeline
from audioloc_ros.replay import layered

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAP_SLICES = 20_000  # A map for every step of ten minutes; past that they are pooled.


class Result(Trace):
    """What `locate` found."""

    def __repr__(self) -> str:
        return f"<Trace of {len(self.time_s)} steps, {np.isfinite(self.azimuth_deg).sum()} with a bearing>"

    def columns(self) -> dict[str, Any]:
        """The values of every step by name, as `pandas.DataFrame` takes them."""
        columns = {name: getattr(self, name) for name in [*HEADER.strip().split(","), "pan_deg"]}
        return columns | {"sources_deg": [row[np.isfinite(row)].tolist() for row in self.sources_deg]}

    def plot(self) -> "Figure":
        """The map over time with the bearings on it, the tracking, and the responsibilities."""
        from audioloc_ros.evaluation.plots import draw_trace  # matplotlib is slow to import.

        return draw_trace(self)


def locate(
    audio: Any,
    rate_hz: int | None = None,
    *,
    bank: Path | str | None = None,
    lead: float | None = None,
    config: Path | str | None = None,
    **options: Any,
) -> Result:
    """What `audioloc locate` finds in an array of (samples, channels), or in the sound file or bag at a path.

    Floats have full scale at 1, and integers at the limit of their type. `options` are the azimuth node's settings,
    such as `mic_spacing=0.2` or `channels=(1, 5)`, and the fields of `ReadOptions`, such as `topic`.
    """
    recording, settings = _opened(audio, rate_hz, bank, config, options, tracker={"lead": lead})
    pipeline = Pipeline(settings)
    estimates = pipeline.run(recording.events(pipeline.poses.frames))
    return Result(**vars(Tracer(estimates, recording.duration_s, MAP_SLICES).whole()))


def utterances(
    audio: Any,
    rate_hz: int | None = None,
    *,
    bank: Path | str | None = None,
    pause: float | None = None,
    longest: float | None = None,
    config: Path | str | None = None,
    **options: Any,
) -> Iterator[Utterance]:
    """What `audioloc listen --each` finds, in the order in which it ends. The other arguments are as for `locate`."""
    recording, settings = _opened(audio, rate_hz, bank, config, options, separator={"pause": pause, "longest": longest})
    return UtterancePipeline(settings).run(recording.events(settings.azimuth))


def _opened(
    audio: Any, rate_hz: Any, bank: Any, config: Any, options: dict[str, Any], **nodes: dict[str, Any]
) -> tuple[Recording, Config]:
    reading = ReadOptions(**{name: options.pop(name) for name in ReadOptions.__annotations__ if name in options})
    if isinstance(audio, Path | str):
        recording = open_recording(audio, reading)
    else:
        recording = _recording_of(np.asarray(audio), rate_hz).with_head_angles(reading.head_angles)
    given = {
        "azimuth": {name: np.asarray(value).tolist() for name, value in options.items()},  # NumPy's numbers too
        "cerebellum": {"bank": None if bank is None else str(bank)},
    }
    return recording, Config().changed(**layered(recording, read_parameters(config), given | nodes))


def _recording_of(samples: np.ndarray, rate_hz: Any) -> Recording:
    if rate_hz is None or rate_hz < 1 or rate_hz != int(rate_hz):
        raise InputError(f"an array needs its sample rate as a whole number of hertz, not {rate_hz}")
    kind, size = samples.dtype.kind, round(BLOCK_S * int(rate_hz))
    if samples.ndim != 2 or kind not in "fiu" or len(samples) < samples.shape[1]:
        hint = "; transpose it" if samples.ndim == 2 and len(samples) < samples.shape[1] else ""
        raise InputError(f"expected numbers shaped (samples, channels), not {samples.dtype} {samples.shape}{hint}")
    scale = 1 if kind == "f" else 2.0 ** (1 - 8 * samples.itemsize)

    def blocks(_: object) -> Iterator[Audio]:
        for start in range(0, len(samples), size):
            block = samples[start : start + size] * scale - (kind == "u")
            yield Audio(start / int(rate_hz), int(rate_hz), block.astype(np.float32))

    return Recording(Path("array"), blocks, len(samples) / rate_hz)
