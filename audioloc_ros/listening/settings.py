"""Settings of the listener."""

from dataclasses import dataclass

from audioloc_ros.settings import FrameSettings, setting

LONGEST_S = 28.0


@dataclass(frozen=True)
class ListenerSettings(FrameSettings):
    """Whom to listen to, and how."""

    track: int = setting(
        -1, "The id of the track to listen to; -1 for the attended one.", low=-1, high=2**31 - 1, live=True
    )
    beam: str = setting("mvdr", "The beamformer.", choices=("mvdr", "delay-and-sum"), live=True)
    suppression: float = setting(
        10.0,
        "The most that mvdr's Wiener filter takes off a noisy bin; 0 for none.",
        unit="dB",
        low=0,
        high=30,
        live=True,
    )


@dataclass(frozen=True)
class SeparatorSettings(FrameSettings):
    """Where speech is cut into utterances."""

    pause: float = setting(0.6, "The silence that ends an utterance.", unit="s", low=0.3, high=3, live=True)
    longest: float = setting(
        14.0, "Longer speech is cut, at a shorter pause if it has one.", unit="s", low=4, high=LONGEST_S, live=True
    )
