"""A book's entries, each with what it comes to and what became of it."""

from dataclasses import dataclass, replace

from dryd.api import Interval
from dryd.weighing.air import Air
from dryd.weighing.book import Book
from dryd.weighing.ledger import MASS_KINDS, WITHDRAWAL, batch_from, drying_s, latest_g, standing
from dryd.weighing.samples import hand_samples


@dataclass(frozen=True)
class Row:
    """Its fields are the keys of `dryd weigh --json`."""

    entry: int
    kind: str
    sample: str | None
    mass_g: float | None
    drying_s: float | None
    replaces: int | None
    replaced_by: int | None
    # Only a weighing that is in force has these.
    net_g: float | None = None
    moisture_db: Interval | None = None
    provisional: bool | None = None
    left_out: bool = False
    reason: str | None = None  # for which it is left out
    kept: bool = False  # by the operator


def rows_of(book: Book, air: Air | None = None) -> list[Row]:
    """In the order of entry, corrected and withdrawn ones too."""
    current = {entry.id: entry for entry in standing(book.entries)}
    tares_g = latest_g(current.values(), "tare")
    batch = batch_from(book.entries, book.loaded_s)
    judged = hand_samples(book.product, batch, air, book.imported)
    dry_masses = {sample.name: sample.dry for sample in judged}
    reasons = {each.entry: why for sample in judged for each, why in sample.left_out}
    kept = {each.entry for each in batch.weighings if each.kept}
    successors = {entry.replaces: entry.id for entry in book.entries}
    rows = []
    for entry in book.entries:
        if entry.kind not in (*MASS_KINDS, WITHDRAWAL):
            continue
        weighed = entry.kind == "weighing"
        row = Row(
            entry.id,
            entry.kind,
            entry.data.get("sample"),
            entry.data.get("mass_g"),
            drying_s(current.get(entry.id, entry), book.loaded_s) if weighed else None,
            entry.replaces,
            successors.get(entry.id),
        )
        if weighed and entry.id in current:
            name = entry.data["sample"]
            net_g, dry = entry.data["mass_g"] - tares_g.get(name, 0.0), dry_masses[name]
            why = reasons.get(entry.id)
            row = replace(row, net_g=net_g, left_out=bool(why), reason=why, kept=entry.id in kept)
            if dry:
                row = replace(row, moisture_db=dry.moisture_db(net_g), provisional=dry.provisional)
        rows.append(row)
    return rows
