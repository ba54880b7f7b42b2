"""The cells of a CSV or other text file."""

import csv
import io
import re
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from dryd.errors import BadInput
from dryd.formats.table.cells import is_value
from dryd.formats.table.limits import MAX_COLUMNS, check_extent

SEPARATORS = "\t;|, "  # a tie goes to the one that is least likely to stand inside a cell
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_OTHER_SEPARATOR = re.compile(r"[\t;|]|,(?!\d)")


def read_text(path: Path) -> tuple[list[list[str]], str]:
    """Every row, and the separator."""
    # With no chunk to judge by its looks, the first encoding in which the bytes are valid wins.
    decoded = from_bytes(path.read_bytes(), steps=1, chunk_size=0, cp_isolation=_ENCODINGS)
    text = str(decoded.best() or "\0")
    if "\0" in text:
        raise BadInput(f"{path} is not a table: save it as CSV UTF-8, .xlsx, .xls or .ods")
    check_extent(path, max(text.count("\n"), text.count("\r")), 1)
    sample = text[:200_000].splitlines()[:200]
    separator = max(SEPARATORS, key=lambda mark: _count_values(sample, mark))
    if separator == " ":
        text = re.sub(r"(?m) +(?=[(\[])", "\N{NO-BREAK SPACE}", text)  # `Time (min)` is one name
    else:
        widest = max((line.count(separator) for line in sample), default=0)
        check_extent(path, 1, widest + 1)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    rows: list[list[str]] = []
    widest = 1
    try:
        while batch := list(islice(reader, MAX_COLUMNS)):
            rows += batch
            widest = max(widest, *map(len, batch))
            check_extent(path, len(rows), widest)
    except csv.Error as error:
        raise BadInput(
            f"{path}, at or before line {reader.line_num}: a quotation mark is left open, "
            f"or a cell is far too long ({error})"
        ) from None
    return rows, separator


def _count_values(lines: list[str], separator: str) -> float:
    if separator == " ":  # as in `3/14/25 9:05 AM, 520`, where spaces only pad and join
        lines = [line for line in lines if not _OTHER_SEPARATOR.search(line.strip())]
    split = (line[:2000] for line in lines if separator in line)
    rows = csv.reader(split, delimiter=separator, skipinitialspace=True)
    count = sum(is_value(cell[:64]) for row in islice(rows, 200) for cell in row)
    return count * (0.75 if separator == " " else 1)  # spaces also stand in titles and stamps
