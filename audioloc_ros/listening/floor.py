"""Who has the floor: the attended talker, except that one who is in mid-utterance finishes first."""

import math

from audioloc_ros.continuity import went_back
from audioloc_ros.tracking.tracks import Track, Tracks

PAUSE_S = 0.2  # after a track was last heard, which itself outlasts its sound by 0.4 s
ENDLESS_S = 12.0  # Whoever goes on for longer, as a television does, has no claim to finish,
REST_S = 2.0  # until they have been silent for this long.


class Floor:
    """Follows when each voice began, and when it was last heard."""

    def __init__(self) -> None:
        self._id: int | None = None
        self._spans_s: dict[int, tuple[float, float]] = {}

    def holder(self, tracks: Tracks) -> Track | None:
        """Take one step."""
        now_s = tracks.time_s
        spans_s = self._spans_s = {
            id_: span
            for id_, span in self._spans_s.items()
            if now_s - span[1] < REST_S and not went_back(span[1], now_s)
        }
        for track in tracks.tracks:
            if track.heard and track.speech > 0.5:
                spans_s[track.id] = spans_s.get(track.id, (now_s,))[0], now_s
        held = next((track for track in tracks.tracks if track.id == self._id), None)
        began_s, heard_s = spans_s.get(held.id if held else -1, (-math.inf, -math.inf))
        holder = held if now_s - heard_s < PAUSE_S and now_s - began_s < ENDLESS_S else tracks.attended
        self._id = holder.id if holder else None
        return holder
