"""Reads from the run log what a weighing book needs."""

from dataclasses import dataclass

from dryd.storage.archive import StoredRun
from dryd.weighing.book import Book


@dataclass(frozen=True)
class DriedSample:
    sample: str
    dry_mass_g: float | None
    first_db: float
    latest_db: float


def open_book(run: StoredRun, now_s: float | None = None) -> Book:
    """`now_s` is the run's time, if it is live or suspended."""
    return Book(
        run.product,
        run.entries(),
        run.totals.loaded_s,
        end_s=run.totals.duration_s if now_s is None else now_s,
        live=now_s is not None,
        planned=run.setup.samples,
        imported=run.heading.kind == "imported",
    )


def tray_masses_g(run: StoredRun) -> list[float]:
    """The load cell's curve, or nothing if it had no load."""
    from dryd.storage.run_curves import curves_of  # numpy, which a weighing does without

    return [g for curve in curves_of(run) if not curve.by_hand for g in curve.mass_g.tolist()]


def dried_samples(run: StoredRun) -> list[DriedSample]:
    """The first and latest moisture of each sample whose dry mass is measured."""
    from dryd.storage.run_curves import curves_of

    return [
        DriedSample(c.sample, c.dry_mass_g, float(c.moisture_db[0]), float(c.moisture_db[-1]))
        for c in curves_of(run)
        if not c.provisional
    ]
