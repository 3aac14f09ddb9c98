"""Settings of the simulator node."""

import math
from dataclasses import dataclass

from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.settings import FrameSettings, setting

CEILING_M = 4.0  # of a room for a talker who is above the head
PAIR_M = ((0.0, 0.125), (0.0, -0.125))  # the simulated microphones, unless others are given: the first paper's bar
TETRAHEDRON_M = ((0.05, 0.05, -0.05), (0.05, -0.05, 0.05), (-0.05, -0.05, -0.05), (-0.05, 0.05, 0.05))


@dataclass(frozen=True)
class SimulatorSettings(FrameSettings):
    """A talker in a room."""

    azimuth: float = setting(0.8, "Where the talker starts.", unit="rad", low=-math.pi, high=math.pi, live=True)
    elevation: float = setting(0.0, "How far above the head the talker is.", unit="rad", low=-0.55, high=1.0)
    walk_speed: float = setting(0.5, "The talker's usual speed; 0 to stand.", unit="rad/s", low=0, high=3, live=True)
    walk_time: float = setting(0.0, "The talker stops after walking this long; 0 for never.", unit="s", low=0, high=1e6)
    distance: float = setting(1.5, "From the head to the talker.", unit="metres", low=0.6, high=2.2)
    rt60: float = setting(0.35, "The room's reverberation time.", unit="s", low=0, high=1.5)
    noise: float = setting(0.02, "The microphones' hiss, as a share of the talker's amplitude at 1 m.", low=0, high=10)
    motor_noise: float = setting(0.05, "The motor's whine at 1 rad/s, on the same scale.", low=0, high=10)
    head_radius: float = setting(0.0, "Of a solid ball between the microphones.", unit="metres", low=0, high=0.3)
    mic_positions: tuple[float, ...] = setting(
        (), "The true x and y of each microphone. Empty is the azimuth node's.", unit="metres", low=-1.0, high=1.0
    )
    mic_heights: tuple[float, ...] = setting((), "The z that goes with each.", unit="metres", low=-1.0, high=1.0)
    rate: int = setting(16000, "Sample rate.", unit="Hz", low=8000, high=96000)
    teach: bool = setting(False, "Publish the truth as a teacher too, a few times a second.", live=True)
    seed: int = setting(0, "Chooses the voice, the walk and the echoes.", low=0, high=2**31)

    @property
    def microphones(self) -> HearingSettings:
        """The true ones."""
        return HearingSettings(mic_positions=self.mic_positions, mic_heights=self.mic_heights).or_positions(PAIR_M)
