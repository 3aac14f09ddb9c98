"""The stages in order, on to the listener or to utterances."""

from collections.abc import Iterable, Iterator

from audioloc_ros.config import Config
from audioloc_ros.continuity import Continuity, Stream
from audioloc_ros.errors import InputError
from audioloc_ros.events import Audio, Event
from audioloc_ros.listening.listener import Listener
from audioloc_ros.listening.separator import Separator
from audioloc_ros.listening.utterance import Utterance
from audioloc_ros.pipeline import Pipeline

PIECE_S = 0.128  # The tracks are worked out for this much at once, and the background is that much late.


def listen_to(events: Iterable[Event], config: Config) -> Iterator[tuple[Audio, bool]]:
    """Pieces of the chosen track's sound, each with whether that track was sounding."""
    pipeline = Pipeline(config)
    listener = Listener(config.listener, pipeline.hearing.geometry, pipeline.hearing.channels)
    stream = Stream()
    for event in events:
        if not isinstance(event, Audio):
            list(pipeline.run([event]))
            continue
        _require_channels(pipeline, event)
        span = round(PIECE_S * event.rate_hz)
        for start in range(0, len(event.samples), span):
            part = _part(event, start, start + span)
            if stream.join(part) is not Continuity.SEAMLESS and (rest := listener.flush()):
                yield rest, listener.active
            yield from _piece(part, pipeline, listener)
    if rest := listener.flush():
        yield rest, listener.active


def _require_channels(pipeline: Pipeline, audio: Audio) -> None:
    if fault := pipeline.hearing.missing(audio):
        raise InputError(fault)


def _piece(audio: Audio, pipeline: Pipeline, listener: Listener) -> Iterator[tuple[Audio, bool]]:
    done, estimates, audio = 0, pipeline.step(audio), pipeline.hearing.cleaned
    if not len(audio.samples):
        return
    for estimate in estimates:
        end = round((estimate.tracks.time_s - audio.time_s) * audio.rate_hz)
        listener.follow(estimate.tracks)
        yield from _heard(listener, _part(audio, done, end))
        done = end
    listener.set_noise(pipeline.hearing.background.noise)
    yield from _heard(listener, _part(audio, done, len(audio.samples)))


def _heard(listener: Listener, audio: Audio) -> Iterator[tuple[Audio, bool]]:
    if len(audio.samples) and (mono := listener.listen(audio)):
        yield mono, listener.active


def _part(audio: Audio, start: int, end: int) -> Audio:
    return Audio(audio.time_s + start / audio.rate_hz, audio.rate_hz, audio.samples[start:end])


class UtterancePipeline:
    """Hearing, cerebellum, tracker and separator, as the nodes chain them."""

    def __init__(self, config: Config) -> None:
        self._pipeline, self._separator = Pipeline(config), Separator(config.separator)

    def take(self, event: Event) -> list[Utterance]:
        """The utterances that this event ends."""
        ended, estimates, hearing = [], list(self._pipeline.run([event])), self._pipeline.hearing
        if isinstance(event, Audio) and len((audio := hearing.cleaned).samples):
            _require_channels(self._pipeline, audio)
            ended += self._separator.record(Audio(audio.time_s, audio.rate_hz, audio.samples[:, hearing.channels]))
        for estimate in estimates:
            ended += self._separator.step(estimate.corrected, estimate.tracks)
        return ended

    def flush(self) -> list[Utterance]:
        """Those that are under way when the sound stops."""
        return self._separator.flush()

    def run(self, events: Iterable[Event]) -> Iterator[Utterance]:
        """All of a recording's, in the order in which they end."""
        for event in events:
            yield from self.take(event)
        yield from self.flush()
