"""What the robot hears, as rviz markers. They are drawn round the microphones, with the base's axes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from audioloc_ros.hearing.percept import Percept
from audioloc_ros.rigid import Rigid, Vector, about_z, inverse, product, rotated, toward
from audioloc_ros.tracking.tracks import Track

Colour = tuple[float, float, float]
Place = tuple[float, float, float]

COLOURS: dict[str, Colour] = {
    "map": (0.35, 0.7, 0.9),
    "raw": (0.75, 0.75, 0.75),
    "corrected": (1.0, 0.65, 0.1),
    "predicted": (0.9, 0.45, 0.85),
    "truth": (0.2, 0.85, 0.5),
}
TRACK_COLOURS: list[Colour] = [(1.0, 0.9, 0.3), (0.5, 0.6, 1.0), (1.0, 0.45, 0.35), (0.4, 0.95, 0.95)]
WHITE: Colour = (0.95, 0.95, 0.95)
PORT: Colour = (0.9, 0.25, 0.25)
STARBOARD: Colour = (0.25, 0.75, 0.35)
ARROW_M = {"raw": 0.9, "corrected": 1.0, "predicted": 1.1}
MAP_M = (0.3, 0.75)
TRACK_M = 1.2
TRAIL_M_PER_S = 0.08  # A trail drifts outward with age, so that even a standing source shows its past.
TEXT_M = 0.09
SPACE_M = 0.4 * TEXT_M  # rviz2 takes the width of a space from scale.x, and 0 for about a metre.
PANEL = (-0.25, 0.9)  # x and y where the legend starts, behind the head
SHOWN_CONTEXTS = 7
LIFETIME_S = 1


def polar(azimuth_rad: float, radius_m: float, elevation_rad: float | None = None) -> Place:
    x, y, z = toward(azimuth_rad, elevation_rad or 0.0)
    return radius_m * x, radius_m * y, radius_m * z


def placed(marker: Marker, frame: str, origin_m: Vector) -> Marker:
    """In that frame, where the microphones are. The zero stamp has rviz use the newest transform, on any clock."""
    marker.header.frame_id, at = frame, marker.pose.position
    at.x, at.y, at.z = Rigid(origin_m).apply((at.x, at.y, at.z))
    return marker


def array(percept: Percept) -> Iterator[Marker]:
    """The microphones, red to port and green to starboard, and a nose along their x axis."""
    pose = percept.pose
    rotation = product(inverse(pose.base_tilt), product(about_z(pose.pan_rad), pose.latest_tilt))
    centre, nose = (0.0, 0.0, 0.0), rotated(rotation, (0.13, 0.0, 0.0))
    yield _marker("head", 0, Marker.ARROW, WHITE, (0.03, 0.06, 0.06), [centre, nose])
    for number, (x, y, z) in enumerate(percept.geometry.points_m.tolist(), 1):
        at, colour = rotated(rotation, (x, y, z)), PORT if y > 0 else STARBOARD if y < 0 else WHITE
        yield _marker("head", 2 * number - 1, Marker.LINE_STRIP, WHITE, (0.02, 0, 0), [centre, at])
        yield _marker("head", 2 * number, Marker.SPHERE, colour, (0.045,) * 3, at=at)


def audio_motor_map(directions_rad: Sequence[float], evidence: np.ndarray, closed: bool) -> Marker:
    """A curve that bulges toward the evidence. It is scaled to its own range, since each method has its unit."""
    heights = (evidence - evidence.min()) / (np.ptp(evidence) or 1)
    radii_m = MAP_M[0] + (MAP_M[1] - MAP_M[0]) * heights
    places = list(map(polar, directions_rad, radii_m.tolist()))
    return _marker("map", 0, Marker.LINE_STRIP, COLOURS["map"], (0.012, 0, 0), places + places[:closed])


def bearing(kind: str, azimuth_rad: float, elevation_rad: float | None, confidence: float) -> Marker:
    """An arrow, the paler the less sure."""
    ends = [polar(azimuth_rad, radius_m, elevation_rad) for radius_m in (0.15, ARROW_M[kind])]
    return _marker(kind, 0, Marker.ARROW, COLOURS[kind], (0.014, 0.05, 0.08), ends, alpha=0.4 + 0.6 * confidence)


def track(track: Track, attended: bool, trail: Iterable[tuple[float, float]]) -> Iterator[Marker]:
    """A ball, large if attended and pale while unheard, with its id and its trail of (age, azimuth).

    A known elevation raises it, on an arc that reaches one spread each way, over a line to the level.
    """
    colour, number = TRACK_COLOURS[track.id % len(TRACK_COLOURS)], track.id % 2**31
    size, azimuth_rad = 0.11 if attended else 0.06, track.azimuth_in_base_rad
    elevation_rad, spread_rad = track.elevation_in_base_rad, track.elevation_spread_rad
    at = polar(azimuth_rad, TRACK_M, elevation_rad)
    if elevation_rad is not None and spread_rad is not None:
        arc = [polar(azimuth_rad, TRACK_M, elevation_rad + share * spread_rad) for share in (-1, 0, 1)]
        yield _marker("spreads", number, Marker.LINE_STRIP, colour, (0.02, 0, 0), arc)
        yield _marker("heights", number, Marker.LINE_STRIP, colour, (0.005, 0, 0), [at, (*at[:2], 0.0)])
    yield _marker("tracks", number, Marker.SPHERE, colour, (size,) * 3, at=at, alpha=1.0 if track.heard else 0.5)
    clear_of_trail_rad = azimuth_rad + (0.13 if track.rate_in_base_rad_s > 0.1 else -0.13)
    yield _text("ids", number, f"#{track.id}", colour, polar(clear_of_trail_rad, TRACK_M, elevation_rad))
    places = [polar(azimuth, TRACK_M + TRAIL_M_PER_S * age_s, elevation_rad) for age_s, azimuth in trail]
    if len(places) > 1:
        yield _marker("trails", number, Marker.LINE_STRIP, colour, (0.01, 0, 0), places, alpha=0.8)


def truth(place: Place) -> Iterator[Marker]:
    """Where the source really is, and the line to it."""
    yield _marker("truth", 0, Marker.CUBE, COLOURS["truth"], (0.09,) * 3, at=place)
    yield _marker("truth", 1, Marker.LINE_STRIP, COLOURS["truth"], (0.005, 0, 0), [(0.0, 0.0, 0.0), place])


def responsibilities(percept: Percept) -> Iterator[Marker]:
    """A bar for each of the most responsible contexts."""
    shares = {name: share for name, share in percept.responsibilities.items() if 0 <= share <= 1}
    shown = sorted(sorted(shares, key=shares.__getitem__)[-SHOWN_CONTEXTS:])
    for row, name in enumerate(shown):
        x, colour = _row(row), COLOURS["corrected"] if name == percept.context else WHITE
        bar = [(x, -0.75, 0.0), (x, -0.76 - 0.5 * shares[name], 0.0)]
        yield _marker("responsibilities", 2 * row, Marker.LINE_STRIP, colour, (0.06, 0, 0), bar)
        yield _text("responsibilities", 2 * row + 1, name, colour, (x, -0.45, 0.0))


def legend(kinds: Sequence[str]) -> Iterator[Marker]:
    for row, kind in enumerate(kinds):
        yield _text("legend", row, kind, COLOURS[kind], (_row(row), PANEL[1], 0.0))


def fault(text: str) -> Marker:
    return _text("fault", 0, text, (1.0, 0.3, 0.3), (0.5, 0.0, 0.1))


def _row(row: int) -> float:
    return PANEL[0] - 1.2 * TEXT_M * row


def _text(namespace: str, number: int, text: str, colour: Colour, at: Place) -> Marker:
    return _marker(namespace, number, Marker.TEXT_VIEW_FACING, colour, (SPACE_M, 0, TEXT_M), at=at, text=text)


def _marker(
    namespace: str,
    number: int,
    kind: int,
    colour: Colour,
    scale: Sequence[float],
    places: Sequence[Place] = (),
    at: Place = (0.0, 0.0, 0.0),
    alpha: float = 1.0,
    **fields: Any,
) -> Marker:
    marker = Marker(ns=namespace, id=number, type=kind, **fields)
    marker.color = ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=min(max(alpha, 0.0), 1.0))
    marker.scale.x, marker.scale.y, marker.scale.z = map(float, scale)
    marker.pose.position.x, marker.pose.position.y, marker.pose.position.z = at
    marker.pose.orientation.w = 1.0
    marker.points = [Point(x=x, y=y, z=z) for x, y, z in places]
    marker.lifetime.sec = LIFETIME_S
    return marker
