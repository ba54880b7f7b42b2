"""Cuts a long log down to what can be drawn, without losing a spike or bridging a gap."""

import numpy as np

from dryd.drying.curve import Array

BINS = 900


def extremes(time_s: Array, values: Array, gaps_s: Array) -> tuple[Array, Array]:
    """Few enough points to draw: each stretch's lowest and highest, broken where none is known."""
    if len(values) > 2 * BINS:
        size = -(-len(values) // BINS)
        rows = np.ma.masked_invalid(np.append(values, [np.nan] * (-len(values) % size)))
        rows, firsts = rows.reshape(-1, size), np.arange(0, len(values), size)
        edges = np.flatnonzero(np.diff(np.isnan(values)))
        picks = [firsts + rows.argmin(axis=1), firsts + rows.argmax(axis=1), edges, edges + 1]
        kept = np.unique(np.concatenate([*picks, [0, len(values) - 1]]))
        time_s, values = time_s[kept], values[kept]
    middles_s = gaps_s.mean(axis=1)
    places = np.searchsorted(time_s, middles_s)
    return np.insert(time_s, places, middles_s), np.insert(values, places, np.nan)
