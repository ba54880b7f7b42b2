"""A run's masses, as the page lists them."""

from pathlib import Path

from dryd.api import Json
from dryd.storage.weighings import air_of, open_book
from dryd.web.jobs.history import stored_run
from dryd.weighing.ledger import standing
from dryd.weighing.listing import rows_of


def masses(folder: Path, run_id: str) -> Json:
    """The samples, the rows in force with corrections in place, and the keys of stored rounds."""
    run = stored_run(folder, run_id)
    book = open_book(run)
    rows = {row.entry: row for row in rows_of(book, air_of(run))}
    return {
        "names": book.names(),
        "rows": [rows[entry.id] for entry in standing(book.entries)],
        "keys": sorted({entry.data["round"] for entry in book.entries if "round" in entry.data}),
    }
