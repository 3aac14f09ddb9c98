"""The head's tuned numbers. What a board's or a driver's protocol fixes stays with its back end."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class HeadTuning:
    """Unless an origin is given, a value was chosen by hand, on simulated motors. None was fitted to hardware."""

    # The controller. Steps are those of hearing, in which the track was heard outside a dash.
    walking_rad_s: float = 0.1  # A slower track is taken to stand.
    dashing_rad_s: float = 0.8  # A head that turns faster is in a dash.
    young_steps: int = 30  # Until then a track's speed is mostly noise.
    knock_steps: int = 6  # A knock is over before a turn could learn anything.
    arrived_share: float = 0.2  # of the dead band, within which the head comes to rest
    travel_cost: float = 0.025  # of error per angle turned; else a talker in the blind sector swings it between limits
    probes_per_track: int = 2
    listen_s: float = 0.5  # at the end of a probe, with the motor quiet, unless the answer comes sooner

    # The guard and its timer.
    period_s: float = 0.02  # between commands in motion
    resting_period_s: float = 0.25  # between steps, and between joint states, at rest
    longest_step_s: float = 0.06  # three periods; after a longer one the path is the stop that had been planned
    shortest_step_s: float = 0.005
    there_rad: float = 1e-5  # A joint this near its goal has arrived.
    path_memory_s: float = 0.25  # more than any back end looks back

    # The motor's reports.
    silence_s: float = 1.0  # A motor that has not reported for this long is out of action.
    first_look_s: float = 0.25  # long enough to hear a second publisher that disagrees
    stirring_rad: float = 0.002  # A report that changes by more keeps the fast timer running,
    settle_s: float = 0.15  # for this long.
    still_rad: float = 0.05  # Reports within this of each other are one place: well above an encoder's noise.
    stuck_rad: float = 0.1  # Twice that. A joint this far from its command should be moving,
    stuck_s: float = 0.5  # and is stuck if it has not for this long.
    lag_s: float = 0.2  # A motor and its reports may trail the command by this long before the command waits.

    # A motor that others command too.
    courtesy_s: float = 2.0  # It is theirs for this long after their last command has ended.
    crossing_s: float = 0.2  # A command of theirs that comes this soon after ours may have been sent before it.
    delivery_s: float = 0.002  # Ours replaced the real controller's goals when sent up to 1 ms before their stamps.
    asking_period_s: float = 0.1  # for a controller's joints; well within first_look_s
    open_questions: int = 20
    unheard_commands: int = 200  # of ours that are remembered, to tell them from those of others

    # A mobile base.
    base_settle_s: float = 0.6  # after a turn, until it stands and the tracker no longer counts its noise as heard
    base_dead_band_rad: float = 0.06  # the least; wheels cannot make a much smaller turn
    base_there_rad: float = 0.003
    base_silence_s: float = 10.0  # A sound after this much silence is a new one.

    # Hobby servos.
    servo_gap_s: float = 0.1  # the most of the path that one pulse may skip: the longest step, and an exchange

    # A serial link.
    reply_timeout_s: float = 0.5
    retry_s: float = 0.25  # between attempts to connect
    resting_poll_s: float = 0.2  # well within a Tic's command timeout of one second

    # A trajectory controller.
    playback_delay_s: float = 0.1  # the longest step, and 40 ms for delivery, the clocks' difference and its cycle
    same_clock_s: float = 0.02  # A report stamped this near to the system clock shares it,
    trusted_s: float = 10.0  # and vouches for that for this long.
    backdated_s: float = 0.03  # more than same_clock_s, so that the first point is due by either clock

    # A FLIR unit.
    flir_interval_s: float = 0.1  # between commands
    flir_back_off: float = 0.75  # of a speed that it refused

    # A head that turns away from the sound.
    behind_rad: float = math.radians(100)
    runaway_steps: int = 90  # the least sound from behind, about three seconds
    runaway_odds: float = 4.0  # of behind to in front
    runaway_memory_steps: int = 2000


TUNING = HeadTuning()
