"""Gating and global-nearest-neighbour association: which source goes to which track."""

from itertools import product

from audioloc_ros.hearing.percept import Percept, Source
from audioloc_ros.tracking.track_state import TrackState
from audioloc_ros.tracking.tuning import TUNING

Costs = dict[TrackState, float]


def gate(source: Source, tracks: list[TrackState], attended: TrackState | None, percept: Percept) -> Costs:
    """The tracks that expect the source, each with its cost |e| / (g₀ + k σ) < 1, for an innovation e.

    The elevation has a gate of its own, and the higher cost counts.
    """
    costs = {}
    for track in tracks:
        gate_rad = min(TUNING.gate_rad + TUNING.gate_sigmas * track.predictor.spread_rad, TUNING.widest_gate_rad)
        cost = track.distance_rad(source, percept) / gate_rad
        if cost < 1 and (cost := max(cost, track.elevation.cost(source, percept))) < 1:
            # Of two tracks on one source, the one that is not attended starves.
            costs[track] = 0.0 if track is attended and cost <= TUNING.surely_attended else cost
    return costs


def associate(gated: list[Costs]) -> list[TrackState | None]:
    """Each source's track: the one-to-one assignment with the least Σ wⁱ cᵢ. Source i costs 1 if it is left out.

    Where two want one track, all assignments are tried, which for three sources are few.
    """
    best: list[TrackState | None] = [min(costs, key=costs.__getitem__) if costs else None for costs in gated]
    if len(set(best)) == len(best):
        return best
    assignments: list[tuple[float, list[TrackState | None]]] = [(0.0, [])]
    for rank, costs in enumerate(gated):
        assignments = [
            (total + cost * TUNING.rank_weight**rank, [*taken, track])
            for (total, taken), (track, cost) in product(assignments, [*costs.items(), (None, 1.0)])
            if track is None or track not in taken
        ]
    return min(assignments, key=lambda assignment: assignment[0])[1]
