"""A run's entries, read from its log and added to through its daemon while it is running."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from dryd import paths
from dryd.api import TRAY, BadInput, Entry, Json
from dryd.cli.client import ask
from dryd.storage.archive import StoredRun, find_run
from dryd.storage.runs import RUNNING
from dryd.weighing.ledger import MASS_KINDS, WITHDRAWAL, batch_from, doubts, drying_s, standing
from dryd.weighing.screening import hand_samples

if TYPE_CHECKING:
    from dryd.weighing.moisture_curves import Curve


@dataclass
class Book:
    run: StoredRun
    entries: list[Entry]
    loaded_s: float | None
    planned: Sequence[str] = ()  # the samples that the recipe names
    now_s: float | None = None  # the run's time, while it is running

    @classmethod
    def open(cls, dryer: str | None, run_id: str | None) -> "Book":
        if run_id is not None:
            run = find_run(run_id)
            if run.totals.outcome != RUNNING:
                return cls(run, run.entries(), run.totals.loaded_s, run.setup.get("samples", ()))
            if run.folder.name == paths.SIMULATED:
                raise BadInput(f"{run.heading.run_id} is a simulation in progress: let it end")
            dryer = run.heading.dryer
        live = ask(dryer, "status")["run"]
        if live is None or live["kind"] != "recipe":
            raise BadInput("no recipe is running: for a finished run, add --run last or --run ID")
        run = find_run(live["run_id"])
        planned = live["weighing"]["samples"]
        return cls(run, run.entries(), live["loaded_s"], planned, live["duration_s"])

    @property
    def run_id(self) -> str:
        return self.run.heading.run_id

    def names(self) -> list[str]:
        """The samples, in the order in which unnamed masses are taken."""
        entered = (entry.data["sample"] for entry in standing(self.entries))
        return list(self.planned or dict.fromkeys(name for name in entered if name != TRAY))

    def add(self, new: Sequence[Entry], accept: bool) -> tuple[list[str], list[Entry]]:
        """The doubts, and the entries as committed: none if they are in doubt and not accepted."""
        tray_g: list[float] = []
        if any(entry.kind == "dry_mass" and entry.data["sample"] == TRAY for entry in new):
            tray_g = [g for c in self._curves() if not c.by_hand for g in c.mass_g.tolist()]
        found = doubts(self.run.product, self.entries, new, self.loaded_s, tray_g)
        if found and not accept:
            return found, []
        if self.now_s is None:
            stored = self.run.add_entries(new)
        else:
            fields = [asdict(entry) for entry in new]
            # The daemon would judge the tray by the recipe's mass, and here it has been weighed.
            reply = ask(
                self.run.heading.dryer, "weigh", entries=fields, accept=accept or bool(tray_g)
            )
            found = found or reply["doubts"]
            stored = [Entry(**entry) for entry in reply["entries"]]
        self.entries += stored
        return found, stored

    def rows(self) -> list[dict[str, Json]]:
        """Every entry, with what it comes to and what became of it."""
        current = {entry.id: entry for entry in standing(self.entries)}
        tares_g = {e.data["sample"]: e.data["mass_g"] for e in current.values() if e.kind == "tare"}
        batch = batch_from(self.entries, self.loaded_s)
        judged = hand_samples(self.run.product, batch, self.run.heading.kind == "imported")
        samples = {sample.name: sample for sample in judged}
        successors = {entry.replaces: entry for entry in self.entries}
        rows = []
        for entry in self.entries:
            if entry.kind not in (*MASS_KINDS, WITHDRAWAL):
                continue
            successor = successors.get(entry.id)
            row: dict[str, Json] = {
                "entry": entry.id,
                "kind": entry.kind,
                "sample": entry.data.get("sample"),
                "mass_g": entry.data.get("mass_g"),
                **dict.fromkeys(("drying_s", "net_g", "moisture_db", "provisional")),
                "left_out": False,
                "replaces": entry.replaces,
                "replaced_by": successor and successor.id,
            }
            if entry.kind == "weighing":
                row["drying_s"] = drying_s(current.get(entry.id, entry), self.loaded_s)
            if entry.kind == "weighing" and entry.id in current:
                sample = samples[row["sample"]]
                row["net_g"] = net_g = row["mass_g"] - tares_g.get(sample.name, 0.0)
                doubted = {(weighing.drying_s, weighing.mass_g) for weighing in sample.doubted}
                row["left_out"] = (row["drying_s"], net_g) in doubted
                if sample.dry:
                    row["moisture_db"] = asdict(sample.dry.moisture_db(net_g))
                    row["provisional"] = sample.dry.provisional
            rows.append(row)
        return rows

    def _curves(self) -> "list[Curve]":
        from dryd.storage.moisture import curves_of  # numpy, which a weighing does without

        # The log of a run in progress may not have its time of loading yet.
        return curves_of(replace(self.run, totals=replace(self.run.totals, loaded_s=self.loaded_s)))

    def samples_dried(self) -> list[dict[str, Json]]:
        """The first and latest moisture of each sample whose dry mass is measured."""
        return [
            {
                "sample": curve.sample,
                "dry_mass_g": curve.dry_mass_g,
                "first_db": float(curve.moisture_db[0]),
                "latest_db": float(curve.moisture_db[-1]),
            }
            for curve in self._curves()
            if not curve.provisional
        ]
