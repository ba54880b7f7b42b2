"""Works out a load cell's calibration from readings of the idle dryer, and refuses bad ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from dryd.api import Failed, ScaleCalibration
from dryd.weighing.scale import push_share

_STILL_G = 1.0  # the most that readings in still air may scatter


@dataclass(frozen=True)
class Measurement:
    counts: float
    spread_counts: float
    fan: float
    temperature_c: float | None


def counts_per_g(empty: Measurement, loaded: Measurement, known_g: float) -> float:
    """Negative if the cell is wired the other way round, which does no harm."""
    change = loaded.counts - empty.counts
    if abs(change) < 200 * max(empty.spread_counts, loaded.spread_counts, 1.0):
        raise Failed(
            f"{known_g:g} g moved the reading by too little beside its noise: check that the mass "
            "is on the tray and that the tray hangs free, or use a heavier mass"
        )
    return change / known_g


def tared(
    old: ScaleCalibration,
    still: Measurement,
    blown: Sequence[Measurement],
    removed_g: float | None = None,
) -> ScaleCalibration:
    """A new zero and push. `removed_g` is a calibration mass that has just come off."""
    gain = old.counts_per_g
    if (spread_g := abs(still.spread_counts / gain)) > _STILL_G:
        raise Failed(
            f"the reading wanders by {spread_g:.1f} g in still air: check that nothing touches "
            "or shakes the tray, and try again"
        )
    left_g = (still.counts - old.zero_counts) / gain
    if removed_g is not None and abs(left_g) > 0.5 + 0.002 * removed_g:
        raise Failed(
            f"the empty tray now reads {left_g:.1f} g, not 0: check that the mass is off and that "
            "the tray hangs free, and calibrate again"
        )
    push_g = fmean(
        (each.counts - still.counts) / gain / push_share(each.fan, each.temperature_c or 25.0)
        for each in blown
    )
    return ScaleCalibration(still.counts, gain, push_g)
