"""Samples weighed by hand: which weighings to believe, and the dry mass behind a moisture."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dryd.api import TRAY, Batch, Interval, Product, Weighing
from dryd.drying.moisture import moisture_of

SAME_READING_S = 30.0
"""A sample weighed again within this time was typed again, not measured again."""
INITIAL_S = 120.0
"""A first weighing up to this long after loading is the initial mass."""
MOISTURE_ERROR_WB = 0.005
"""How far the recipe's initial moisture is taken to be out, either way."""
FASTEST_LOSS_PER_S = 0.08 / 60
"""The largest share of its mass that a sample in hot air is believed to lose."""
_HIGH_FIRST = 1.08  # times the mass to which the next two weighings lead back


@dataclass(frozen=True)
class DryMass:
    """What a sample's moisture rests on."""

    mass_g: Interval
    provisional: bool

    def moisture_db(self, mass_g: float, error_g: float = 0.0) -> Interval:
        dry_g = self.mass_g
        return Interval(
            moisture_of(mass_g, dry_g.value),
            moisture_of(mass_g - error_g, dry_g.high),
            moisture_of(mass_g + error_g, dry_g.low),
        )


@dataclass(frozen=True)
class HandSample:
    name: str
    weighings: tuple[Weighing, ...]  # those believed, oldest first
    doubted: tuple[Weighing, ...]
    initial_g: float | None  # at loading
    dry: DryMass | None
    checked: bool = True  # enough weighings have followed the first for a moisture to rest on it


def slack_g(mass_g: float) -> float:
    """How far two honest weighings of one warm sample can differ."""
    return 0.02 + 0.005 * abs(mass_g)


def assumed_dry_mass_g(product: Product, initial_g: float) -> Interval | None:
    """The dry mass that the recipe's initial moisture gives."""
    if product.moisture_db is None:
        return None
    solids = 1 / (1 + product.moisture_db)
    error = min(MOISTURE_ERROR_WB, solids / 2)
    return Interval(solids * initial_g, (solids - error) * initial_g, (solids + error) * initial_g)


def dry_mass(product: Product, measured_g: float | None, initial_g: float | None) -> DryMass | None:
    if measured_g is not None:
        return DryMass(Interval(measured_g, measured_g, measured_g), provisional=False)
    assumed_g = assumed_dry_mass_g(product, initial_g) if initial_g else None
    return DryMass(assumed_g, provisional=True) if assumed_g else None


def by_sample(weighings: Iterable[Weighing]) -> dict[str, list[Weighing]]:
    series: dict[str, list[Weighing]] = {}
    for weighing in weighings:
        series.setdefault(weighing.sample, []).append(weighing)
    return series


def _loss_g_per_s(earlier: Weighing, later: Weighing) -> float:
    return (earlier.mass_g - later.mass_g) / max(later.drying_s - earlier.drying_s, 1.0)


def jump(earlier: Sequence[Weighing], weighing: Weighing) -> str | None:
    """How a weighing breaks with the few before it, if it does."""
    last = earlier[-1]
    gap_s = weighing.drying_s - last.drying_s
    loss_g, slack = last.mass_g - weighing.mass_g, 2 * slack_g(last.mass_g)
    if loss_g < -slack:
        return "a rise"
    most_g = -last.mass_g * math.expm1(-FASTEST_LOSS_PER_S * gap_s)
    if len(earlier) > 1 and last.drying_s - earlier[0].drying_s >= gap_s / 4:
        # Hotter air can triple the rate, or restart the drying after a rest.
        rate_g_per_s = max(3 * _loss_g_per_s(earlier[0], last), 0.0) + last.mass_g * 0.002 / 60
        most_g = min(most_g, rate_g_per_s * gap_s)
    return "a steep fall" if loss_g > most_g + slack else None


def first_stands_out(first: Weighing, second: Weighing, third: Weighing, times: float) -> bool:
    """Whether a short first interval lost mass so many times faster than the second.

    Diffusion from a fresh surface alone makes it 2.4 times.
    """
    gap_s = second.drying_s - first.drying_s
    most_g = times * max(_loss_g_per_s(second, third), 0.0) * gap_s + 4 * slack_g(second.mass_g)
    return gap_s <= 900 and first.mass_g - second.mass_g > most_g


def _first_is_wrong(first: Weighing, second: Weighing, third: Weighing) -> bool:
    """The next two agree with each other, and lead back to quite another mass."""
    if jump([second], third):
        return False
    if jump([first], second):
        return bool(jump([first], third)) or first.mass_g > second.mass_g
    return first_stands_out(first, second, third, times=5)


def _led_back_g(first: Weighing, second: Weighing, third: Weighing, solids: float) -> float:
    """The first weighing as Newton's model has it from the next two."""
    steps = (second.drying_s - first.drying_s) / (third.drying_s - second.drying_s)
    start_g, dry_g = second.mass_g, 0.0
    for _ in range(4):
        fall = max((second.mass_g - dry_g) / (third.mass_g - dry_g), 1.0)
        start_g = dry_g + (second.mass_g - dry_g) * math.exp(min(steps * math.log(fall), 5.0))
        dry_g = min(solids * start_g, 0.95 * third.mass_g)
    return start_g


def _heads_below(weighings: Sequence[Weighing], mass_g: float) -> bool:
    """Whether the rate, falling in step with the mass, would last to below this mass."""
    last = weighings[-1]
    clear = [w for w in weighings[1:] if w.mass_g - last.mass_g > 20 * slack_g(last.mass_g)]
    middle = clear[-1] if clear else weighings[1]
    earlier = weighings[: weighings.index(middle)]
    early = min(earlier, key=lambda w: abs(2 * middle.drying_s - last.drying_s - w.drying_s))
    before, now = _loss_g_per_s(early, middle), _loss_g_per_s(middle, last)
    left_g = (middle.mass_g + last.mass_g) / 2 - mass_g
    return now * (early.mass_g - last.mass_g) / 2 > (before - now) * left_g


def _is_stray(before: Sequence[Weighing], weighing: Weighing, after: Weighing | None) -> bool:
    if after is None:
        return bool(jump(before, weighing))
    if jump(before, after):
        # Two in a row that break with the past are a real change, if they agree with each other.
        return bool(jump(before, weighing) and jump([weighing], after))
    return bool(jump(before, weighing)) or after.mass_g > weighing.mass_g + 2 * slack_g(
        weighing.mass_g
    )


def _hand_sample(
    product: Product, weighings: Sequence[Weighing], measured_g: float | None
) -> HandSample:
    name = weighings[0].sample
    distinct = [
        weighing
        for weighing, after in zip(weighings, [*weighings[1:], None], strict=True)
        if after is None or after.drying_s - weighing.drying_s >= SAME_READING_S
    ]
    doubted = [weighing for weighing in distinct if weighing.mass_g <= 0]
    rest = [weighing for weighing in distinct if weighing.mass_g > 0]
    initial_g = product.mass_g if name == TRAY else None
    if rest and rest[0].drying_s <= INITIAL_S:
        initial_g = rest[0].mass_g
        if len(rest) >= 3 and _first_is_wrong(*rest[:3]):
            doubted.append(rest.pop(0))
            lost_g = _loss_g_per_s(rest[0], rest[1]) * (rest[0].drying_s - doubted[-1].drying_s)
            initial_g = rest[0].mass_g + max(lost_g, 0.0)
    believed = rest[:1]
    for index in range(1, len(rest)):
        after = rest[index + 1] if index + 1 < len(rest) else None
        stray = _is_stray(believed[-3:], rest[index], after)
        (doubted if stray else believed).append(rest[index])
    dry = dry_mass(product, measured_g, initial_g)
    if not (dry and dry.provisional):
        return HandSample(name, tuple(believed), tuple(doubted), initial_g, dry)
    checked = len(believed) > 2
    if checked and believed[0].drying_s <= INITIAL_S:
        # A start that is only somewhat high looks like diffusion from a fresh surface. The end
        # tells them apart, as no true curve heads below its dry mass.
        first, second, third = believed[:3]
        led_g = _led_back_g(first, second, third, dry.mass_g.value / first.mass_g)
        if first.mass_g > _HIGH_FIRST * led_g:
            checked = len(believed) > 3
            if checked and _heads_below(believed[1:], dry.mass_g.low):
                doubted.insert(0, believed.pop(0))
                initial_g, dry = led_g, dry_mass(product, None, led_g)
    return HandSample(name, tuple(believed), tuple(doubted), initial_g, dry, checked)


def _as_given(
    product: Product, weighings: Sequence[Weighing], measured_g: float | None
) -> HandSample:
    first = weighings[0]
    initial_g = first.mass_g if first.drying_s <= INITIAL_S else None
    dry = dry_mass(product, measured_g, initial_g)
    return HandSample(first.sample, tuple(weighings), (), initial_g, dry)


def hand_samples(product: Product, batch: Batch, as_given: bool = False) -> list[HandSample]:
    """Each sample, with any weighing that its neighbours contradict set aside.

    An old table is taken `as_given`: it may come from a logger, or from a far quicker dryer.
    """
    build = _as_given if as_given else _hand_sample
    return [
        build(product, weighings, batch.dry_masses_g.get(name))
        for name, weighings in by_sample(batch.weighings).items()
    ]
