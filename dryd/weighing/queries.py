"""What is impossible about new entries, and what only looks mistyped and is queried."""

import math
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from dryd.api import TRAY, BadInput, Entry, Product, Weighing
from dryd.api.units import wet_basis
from dryd.drying.moisture import moisture_of
from dryd.weighing.ledger import (
    HEAVIEST_G,
    LONGEST_NAME,
    MASS_KINDS,
    MOST_SAMPLES,
    WITHDRAWAL,
    batch_from,
)
from dryd.weighing.screening import (
    INITIAL_S,
    assumed_dry_mass_g,
    by_sample,
    first_stands_out,
    jump,
    slack_g,
)


def _check(entry: Entry, earlier: Sequence[Entry]) -> None:
    ours = (*MASS_KINDS, WITHDRAWAL)
    if entry.kind not in ours:
        return
    if (entry.replaces is not None or entry.kind == WITHDRAWAL) and not any(
        old.id == entry.replaces and old.kind in ours for old in earlier
    ):
        raise BadInput(f"there is no entry {entry.replaces}: `dryd weigh --list` shows them")
    if entry.kind == WITHDRAWAL:
        return
    name, mass_g = entry.data.get("sample"), entry.data.get("mass_g")
    if not (isinstance(name, str) and name.isprintable() and 0 < len(name) <= LONGEST_NAME):
        raise BadInput(f"a sample's name needs 1 to {LONGEST_NAME} printable characters")
    if not (isinstance(mass_g, int | float) and 0 <= mass_g <= HEAVIEST_G):
        raise BadInput(f"{name}: a mass must lie between 0 and {HEAVIEST_G / 1000:g} kg")
    if mass_g == 0 and entry.kind != "tare":
        raise BadInput(f"{name}: only a tare can be 0 g")
    if entry.time_s is not None and not math.isfinite(entry.time_s):
        raise BadInput(f"{name}: the time of a weighing must be a number")


def doubts(
    product: Product,
    earlier_entries: Sequence[Entry],
    new_entries: Sequence[Entry],
    loaded_s: float | None,
    tray_g: Sequence[float] = (),
) -> list[str]:
    """What is implausible about the new entries. Raises `BadInput` for impossible ones.

    `tray_g` is the load cell's curve, against which to check its dry mass.
    """
    for entry in new_entries:
        _check(entry, earlier_entries)
    before = batch_from(earlier_entries, loaded_s)
    after = batch_from([*earlier_entries, *new_entries], loaded_s)
    series = by_sample(after.weighings)
    if len(series) > MOST_SAMPLES:
        raise BadInput(f"a run holds at most {MOST_SAMPLES} samples")
    old = set(before.weighings)
    old_names = {weighing.sample for weighing in old}
    found: list[str] = []
    for name, weighings in series.items():
        dry_g = after.dry_masses_g.get(name)
        fresh = [index for index, weighing in enumerate(weighings) if weighing not in old]
        if fresh and name not in old_names and old_names and weighings[0].drying_s > INITIAL_S:
            found.append(f"{name} is a new sample; so far there are {', '.join(sorted(old_names))}")
        elif fresh == [0]:
            found += _first_doubts(weighings, [other[0].mass_g for other in series.values()])
        # A new tare changes every weighing of its sample, and one doubt is enough.
        each = (_weighing_doubt(product, weighings, index, dry_g) for index in fresh)
        own = list(filter(None, each))
        if fresh and fresh[-1] == len(weighings) - 1:
            own += _pace_doubts(weighings, series.values())
        found += own[:1]
    for name, dry_g in after.dry_masses_g.items():
        masses_g = [weighing.mass_g for weighing in series.get(name, ())]
        if name == TRAY:
            masses_g = [*tray_g] or masses_g or ([product.mass_g] if product.mass_g else [])
        if dry_g != before.dry_masses_g.get(name) and (masses_g or name != TRAY):
            found += _dry_mass_doubts(product, name, dry_g, masses_g)
    return found


def _first_doubts(weighings: Sequence[Weighing], firsts_g: Sequence[float]) -> Iterator[str]:
    first, usual_g = weighings[0], median(firsts_g)
    if len(firsts_g) >= 3 and not usual_g / 3 < first.mass_g < usual_g * 3:
        yield f"sample {first.sample}: {first.mass_g:g} g net, where others are near {usual_g:g} g"


def _last_loss(weighings: Sequence[Weighing]) -> float:
    return 1 - weighings[-1].mass_g / max(weighings[-2].mass_g, 1e-9)


def _pace_doubts(
    weighings: Sequence[Weighing], all_series: Iterable[Sequence[Weighing]]
) -> Iterator[str]:
    """Errors too small to be impossible: above all in the first weighing, on which all rests."""
    if len(weighings) < 2:
        return
    before, last = weighings[-2:]
    losses = [
        _last_loss(other)
        for other in all_series
        if len(other) > 1
        and abs(other[-1].drying_s - last.drying_s) + abs(other[-2].drying_s - before.drying_s)
        < 120
    ]
    loss, usual = _last_loss(weighings), median(losses)
    if len(losses) >= 3 and abs(loss - usual) > 0.02 + 0.6 * abs(usual):
        yield (
            f"sample {last.sample}: {before.mass_g:g} g to {last.mass_g:g} g net is a loss of "
            f"{loss:.1%}, where the others lost about {usual:.1%}: check both weighings"
        )
    if len(weighings) == 3 and first_stands_out(weighings[0], before, last, times=3):
        yield (
            f"sample {last.sample}: its first weighing, {weighings[0].mass_g:g} g net, is high "
            f"beside {before.mass_g:g} g and {last.mass_g:g} g, and its moisture rests on that one"
        )


def _weighing_doubt(
    product: Product, weighings: Sequence[Weighing], index: int, dry_g: float | None
) -> str | None:
    weighing = weighings[index]
    said = f"sample {weighing.sample}: {weighing.mass_g:g} g net"
    if weighing.mass_g <= 0:
        return f"{said}, so the tare is at least as heavy as the weighing"
    if dry_g is not None and weighing.mass_g < dry_g - slack_g(dry_g):
        return f"{said} is less than its dry mass, {dry_g:g} g"
    if index == 0:
        return None
    previous = weighings[index - 1]
    if change := jump(weighings[max(index - 3, 0) : index], weighing):
        minutes = (weighing.drying_s - previous.drying_s) / 60
        return f"{said} is {change} from {previous.mass_g:g} g, {minutes:.0f} min before"
    assumed = assumed_dry_mass_g(product, weighings[0].mass_g)
    if dry_g is None and assumed and weighing.mass_g < assumed.low:
        return (
            f"{said} is less than the dry mass, {assumed.value:.4g} g, that its first weighing "
            "and the recipe's moisture give: is the tare right?"
        )
    return None


def _dry_mass_doubts(
    product: Product, name: str, dry_g: float, masses_g: Sequence[float]
) -> Iterator[str]:
    """What is implausible about a dry mass, beside the sample's net masses in order of time."""
    said = f"sample {name}: a dry mass of {dry_g:g} g"
    if not masses_g:
        yield f"{said}, but no sample of that name has been weighed"
        return
    first_g, lightest_g = masses_g[0], min(masses_g)
    assumed = assumed_dry_mass_g(product, first_g)
    if dry_g > lightest_g + slack_g(lightest_g):
        yield f"{said} is over its lightest weighing, {lightest_g:.5g} g net: leave the dish out"
    elif assumed and first_g > 0 and not 2 / 3 < dry_g / assumed.value < 3 / 2:
        found_wb, stated_wb = (wet_basis(moisture_of(first_g, g)) for g in (dry_g, assumed.value))
        yield (
            f"{said} makes its initial moisture {100 * found_wb:.1f} % wb, "
            f"where the recipe says {100 * stated_wb:.1f} % wb"
        )
