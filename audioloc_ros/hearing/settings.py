"""Settings of the azimuth stage."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

from audioloc_ros.continuity import MAX_CHANNELS
from audioloc_ros.errors import InputError
from audioloc_ros.settings import FrameSettings, setting

METHODS = ("learned", "gcc-phat", "xcorr")
ARRAYS = {  # the raw channels, and each one's x and y in metres
    "baxendale": ((), (0, 0.125, 0, -0.125)),
    "murray": ((), (0, 0.15, 0, -0.15)),
    "respeaker-2-hat": ((1, 2), (0, 0.029, 0, -0.029)),
    "respeaker-4-hat": ((1, 2, 3, 4), (-0.0405, 0, 0, 0.0405, 0.0405, 0, 0, -0.0405)),
    "respeaker-6-hat": (
        (1, 2, 3, 4, 5, 6),
        (-0.0232, 0.0401, -0.0463, 0, -0.0232, -0.0401, 0.0232, -0.0401, 0.0463, 0, 0.0232, 0.0401),
    ),
    "respeaker-usb": ((2, 3, 4, 5), (-0.032, 0, 0, -0.032, 0.032, 0, 0, 0.032)),
    "respeaker-xvf3800": ((3, 4, 5, 6), (0.033, -0.033, 0.033, 0.033, -0.033, 0.033, -0.033, -0.033)),
}
Positions = tuple[tuple[float, ...], ...]  # each microphone's x and y, and its z unless all are level
REFERENCES = {"respeaker-6-hat": (7, 8), "respeaker-usb": (6,)}  # the channels that carry the board's own playback
MAX_MICROPHONES = 16
SPACING_M = (0.01, 1.0)
NO_GEOMETRY = {"mic_spacing": 0.0, "array": "", "mic_positions": (), "mic_heights": ()}


@dataclass(frozen=True)
class HearingSettings(FrameSettings):
    """The microphones, and how their sound becomes a bearing."""

    method: str = setting("learned", "The estimator; xcorr is the papers'.", choices=METHODS)
    mic_spacing: float = setting(
        0.0, "Distance within a left and right pair; 0 for none.", unit="metres", low=SPACING_M[0], high=SPACING_M[1]
    )
    array: str = setting("", "A preset that gives the positions and channels.", choices=("", *ARRAYS))
    mic_positions: tuple[float, ...] = setting(
        (), "x and y of each microphone in turn, for any other array.", unit="metres", low=-1.0, high=1.0
    )
    mic_heights: tuple[float, ...] = setting(
        (), "z of each microphone in turn, if they are not all level.", unit="metres", low=-1.0, high=1.0
    )
    sources_below: bool = setting(
        False, "Both sides of a flat array or a pair sound alike. True if the sound comes from below, or from behind."
    )
    channels: tuple[int, ...] = setting(
        (), "The input channel of each microphone, counted from 1; left first in a pair.", low=1, high=MAX_CHANNELS
    )
    reference_channels: tuple[int, ...] = setting(
        (), "The input channels that carry what the robot plays, whose echo is cancelled.", low=1, high=MAX_CHANNELS
    )
    temperature: float = setting(
        20.0, "Air temperature; sets the speed of sound.", unit="°C", low=-40, high=60, live=True
    )
    background_time: float = setting(
        12.0, "How long a new steady sound is followed before it is background.", unit="s", low=1, high=120, live=True
    )
    window: float = setting(0.2, "How much sound gcc-phat and xcorr correlate.", unit="s", low=0.05, high=2)
    mics_on_head: bool = setting(True, "Whether the microphones turn with the head. With frames set, TF tells.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.array and self.mic_positions:
            raise InputError("give either array or mic_positions, not both")
        if self.mic_heights and 2 * len(self.mic_heights) != len(self.mic_positions):
            raise InputError("mic_heights must hold one z for each x and y of mic_positions")
        if not self.has_geometry:
            return  # A bag or a bank may yet give one.
        if len(self.mic_positions) % 2 or not 2 <= len(self.positions_m) <= MAX_MICROPHONES:
            raise InputError(f"mic_positions must hold x and y for each of 2 to {MAX_MICROPHONES} microphones")
        gaps = [math.dist(*pair) for pair in combinations(self.positions_m, 2)]
        if min(gaps) < SPACING_M[0] or max(gaps) > SPACING_M[1]:
            raise InputError("mic_positions must put the microphones from {} to {} metres apart".format(*SPACING_M))
        if max(math.dist(first[:2], second[:2]) for first, second in combinations(self.positions_m, 2)) < SPACING_M[0]:
            raise InputError("the microphones stand one above another, so they can tell no azimuth")
        if self.channels and not len(set(self.channels)) == len(self.channels) == len(self.positions_m):
            raise InputError(f"channels must name {len(self.positions_m)} different channels, one per microphone")
        own = self.channels or (self.array and ARRAYS[self.array][0]) or range(1, len(self.positions_m) + 1)
        if both := set(self.reference_channels).intersection(own):
            raise InputError(f"channel {min(both)} is a microphone's, so it cannot be one of reference_channels")
        if self.method == "xcorr" and len(self.positions_m) > 2:
            raise InputError("the method xcorr takes a pair of microphones")

    @property
    def references(self) -> list[int]:
        """The reference channels, counted from 0: those given, else a preset's whose channels are its own."""
        numbers = self.reference_channels or (() if self.channels else REFERENCES.get(self.array, ()))
        return [number - 1 for number in dict.fromkeys(numbers)]

    @property
    def has_geometry(self) -> bool:
        """Whether the microphones' places are given."""
        return bool(self.mic_spacing or self.array or self.mic_positions)

    def or_positions(self, positions_m: Positions) -> "HearingSettings":
        """These settings, with those places if they give none. The places of a preset bring its channels."""
        if self.has_geometry:
            return self
        flat, heights = as_settings(positions_m).values()
        if heights:
            return replace(self, mic_positions=flat, mic_heights=heights)
        if len(flat) == 4 and flat == (0, flat[1], 0, -flat[1]) and flat[1] > 0:
            return replace(self, mic_spacing=2 * flat[1])
        preset = next((name for name, (_, places) in ARRAYS.items() if places == flat), "")
        return replace(self, array=preset) if preset else replace(self, mic_positions=flat)

    @property
    def positions_m(self) -> Positions:
        """The microphones' places: those listed, else the preset's, else a pair. They are never guessed."""
        if not self.has_geometry:
            raise InputError(
                "where are the microphones? Give --mic-spacing METRES, --array NAME or --mic-positions (in a parameter "
                "file: mic_spacing, array or mic_positions), or let `audioloc doctor` measure them"
            )
        pair = (0.0, self.mic_spacing / 2, 0.0, -self.mic_spacing / 2)
        flat = [float(value) for value in self.mic_positions or (ARRAYS[self.array][1] if self.array else pair)]
        heights = [map(float, self.mic_heights)] * (len(set(self.mic_heights)) > 1)
        return tuple(zip(flat[::2], flat[1::2], *heights, strict=True))


def as_settings(positions_m: Positions) -> dict[str, tuple[float, ...]]:
    """The two settings that give those places."""
    return {
        "mic_positions": tuple(value for place in positions_m for value in place[:2]),
        "mic_heights": tuple(value for place in positions_m for value in place[2:]),
    }
