"""A run's masses, as the page lists them."""

from pathlib import Path

from dryd.api import Json
from dryd.web.jobs.history import stored_run
from dryd.weighing.ledger import batch_from, drying_s, standing
from dryd.weighing.screening import hand_samples


def masses(folder: Path, run_id: str) -> list[Json]:
    """The entries in force, each weighing with what it comes to."""
    run = stored_run(folder, run_id)
    entries, loaded_s = run.entries(), run.totals.loaded_s
    samples = {s.name: s for s in hand_samples(run.product, batch_from(entries, loaded_s))}
    current = standing(entries)
    tares_g = {e.data["sample"]: e.data["mass_g"] for e in current if e.kind == "tare"}
    rows = []
    for entry in current:
        row = {"id": entry.id, "kind": entry.kind, "corrected": bool(entry.replaces), **entry.data}
        if entry.kind == "weighing":
            sample, at_s = samples[row["sample"]], drying_s(entry, loaded_s)
            net_g = row["mass_g"] - tares_g.get(sample.name, 0.0)
            row |= {
                "drying_s": at_s,
                "moisture_db": sample.dry and sample.dry.moisture_db(net_g),
                "provisional": sample.dry and sample.dry.provisional,
                "left_out": any((w.drying_s, w.mass_g) == (at_s, net_g) for w in sample.doubted),
            }
        rows.append(row)
    return rows
