"""A run's masses, as the page lists them."""

from pathlib import Path

from dryd.api import Json
from dryd.storage.weighings import open_book
from dryd.web.jobs.history import stored_run
from dryd.weighing.ledger import standing
from dryd.weighing.listing import rows_of


def masses(folder: Path, run_id: str) -> Json:
    """The samples, the rows in force with corrections in place, and the keys of stored rounds."""
    book = open_book(stored_run(folder, run_id))
    rows = {row.entry: row for row in rows_of(book)}
    return {
        "names": book.names(),
        "rows": [rows[entry.id] for entry in standing(book.entries)],
        "keys": sorted({entry.data["round"] for entry in book.entries if "round" in entry.data}),
    }
