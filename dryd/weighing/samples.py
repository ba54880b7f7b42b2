"""A hand-weighed sample as all else sees it: the weighings believed, and its dry mass."""

from dataclasses import dataclass, replace

from dryd.api import TRAY, Batch, Interval, Product, Weighing
from dryd.weighing.air import Air
from dryd.weighing.dry_mass import DryMass, curve_g, dry_mass
from dryd.weighing.screening import INITIAL_S, Screened, screened, slack_g


@dataclass(frozen=True)
class HandSample:
    name: str
    weighings: tuple[Weighing, ...]  # those believed, oldest first
    left_out: tuple[tuple[Weighing, str], ...]  # each with the reason
    initial_g: float | None  # at loading
    dry: DryMass | None


def _curve_g(sample: Screened, air: Air) -> Interval | None:
    """One high weighing looks like levelling off, so the curve must do that without its last."""
    points = [(weighing.drying_s, weighing.mass_g) for weighing in sample.weighings]
    error_g = slack_g(points[-1][1]) / 8
    now, before = curve_g(points, error_g, air), curve_g(points[:-1], error_g, air)
    if now and now.low and before and before.low:
        return replace(now, low=min(now.low, before.low))
    return now and Interval(0.0, 0.0, now.high)


def hand_samples(
    product: Product, batch: Batch, air: Air | None = None, as_given: bool = False
) -> list[HandSample]:
    """Without the `air`, no curve checks a stated moisture."""
    samples = []
    for sample in screened(batch, as_given):
        name, weighings = sample.name, sample.weighings
        initial_g = product.mass_g if name == TRAY and not as_given else None
        if weighings and weighings[0].drying_s <= INITIAL_S:
            initial_g = weighings[0].mass_g
        curve = _curve_g(sample, air) if air and weighings and not as_given else None
        dry = dry_mass(product, batch.dry_masses_g.get(name), initial_g, curve)
        samples.append(HandSample(name, weighings, sample.left_out, initial_g, dry))
    return samples
