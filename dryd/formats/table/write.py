"""Writes tables as CSV or .xlsx. Text stays text: no cell becomes a formula or a link."""

import io
import math
import re
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import IO, Any, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from dryd.errors import BadInput
from dryd.formats.table.cells import column_letters

Value = str | float | bool | None
Sheet = Mapping[str, Sequence[Value] | NDArray[Any]]
"""Columns of equal length, by header. None and NaN are empty cells."""
Report = Callable[[int, int], None]
"""Takes the rows written so far, and their total."""

XLSX_ROWS = 1_048_575
_ROWS_AT_ONCE = 20_000
_DIGITS = ".13g"  # enough for Unix time in milliseconds
_LONGEST_TEXT = 32_767
_UNSAFE_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class _Form(NamedTuple):
    """How a kind of file writes a cell."""

    cell: Callable[[Value], str]
    number: str  # what stands round a finite one


def sheet_of(rows: Iterable[Mapping[str, Value]]) -> Sheet:
    """Columns from rows, which need not all have the same keys."""
    rows = list(rows)
    headers = dict.fromkeys(header for row in rows for header in row)
    return {header: [row.get(header) for row in rows] for header in headers}


def check_output(
    path: Path, inputs: Iterable[Path] = (), suffixes: Sequence[str] = (".csv", ".xlsx")
) -> None:
    """Refuse a name of the wrong kind, or an input's, before any work is done."""
    if path.suffix.lower() not in suffixes:
        raise BadInput(f"{path}: the name must end in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise BadInput(f"{path}: there is no folder {path.parent}")
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise BadInput(f"{path} is the file being read: choose another name for the output")


def write_sheets(path: Path, sheets: Mapping[str, Sheet], report: Report | None = None) -> None:
    """Every sheet to an .xlsx file, or the first to a .csv file, which needs no `report`."""
    check_output(path)
    if path.suffix.lower() == ".xlsx":
        path.write_bytes(_xlsx(sheets, report))
    else:
        with path.open("w", encoding="utf-8", newline="") as stream:
            write_csv(stream, next(iter(sheets.values())))


def write_csv(stream: TextIO, sheet: Sheet) -> None:
    stream.write(",".join(map(_csv_cell, sheet)) + "\n")
    for start in range(0, _length(sheet), _ROWS_AT_ONCE):
        columns = [_cells(cells[start : start + _ROWS_AT_ONCE], _CSV) for cells in sheet.values()]
        stream.write("\n".join(map(",".join, zip(*columns, strict=True))) + "\n")


def _length(sheet: Sheet) -> int:
    return max(map(len, sheet.values()), default=0)


def _cells(cells: Sequence[Value] | NDArray[Any], form: _Form) -> list[str]:
    # Logs repeat a few values, and writing a float out is the slow part.
    if isinstance(cells, np.ndarray) and (cells == cells[0]).all():
        return [form.cell(cells.item(0))] * len(cells)
    if isinstance(cells, np.ndarray) and cells.dtype != object:
        values, where = np.unique(cells, return_inverse=True)
        if 2 * len(values) > len(cells):
            return _array_cells(cells, form)
        return list(np.array(_array_cells(values, form), dtype=object)[where].tolist())
    cells = list(cells)
    written = {cell: form.cell(cell) for cell in set(cells) if isinstance(cell, str)}
    return [written[cell] if isinstance(cell, str) else form.cell(cell) for cell in cells]


def _array_cells(values: NDArray[Any], form: _Form) -> list[str]:
    """As `form.cell` would write them, but with one call for all the finite numbers."""
    if values.dtype.kind != "f":
        return list(map(form.cell, values.tolist()))
    whole = (np.abs(values) < 1e13).all() and (values == values.round()).all()
    digits, numbers = ("%d", values.astype(np.int64)) if whole else (f"%{_DIGITS}", values)
    texts = ((form.number.format(digits) + ",") * len(numbers) % tuple(numbers.tolist())).split(",")
    for index in np.flatnonzero(~np.isfinite(values)).tolist():
        texts[index] = form.cell(None)
    return texts[:-1]


def _csv_cell(value: Value) -> str:
    if isinstance(value, float):
        return format(value, _DIGITS) if math.isfinite(value) else ""
    if isinstance(value, str):
        if value.lstrip().startswith(("=", "+", "-", "@")):
            value = f"'{value}"
        # Semicolons and tabs too: a spreadsheet that splits there would start a new cell.
        quoted = any(mark in value for mark in ',";\t\r\n')
        return '"{}"'.format(value.replace('"', '""')) if quoted else value
    return "" if value is None else str(value).lower()


def _xlsx_cell(value: Value) -> str:
    if isinstance(value, str):
        text = _UNSAFE_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", value[:_LONGEST_TEXT])
        return f'<c t="inlineStr"><is><t xml:space="preserve">{escape(text, False)}</t></is></c>'
    if isinstance(value, bool):
        return f'<c t="b"><v>{value:d}</v></c>'
    if value is None or not math.isfinite(value):
        return "<c/>"
    return _XLSX.number.format(format(value, _DIGITS))


_CSV, _XLSX = _Form(_csv_cell, "{}"), _Form(_xlsx_cell, "<c><v>{}</v></c>")


def _xlsx(sheets: Mapping[str, Sheet], report: Report | None) -> bytes:
    """XlsxWriter takes five microseconds a cell, so it writes all but the rows of values."""
    if (longest := max(map(_length, sheets.values()))) > XLSX_ROWS:
        raise BadInput(f"{longest:,} rows are more than a worksheet holds: write a .csv file")
    parts = {f"xl/worksheets/sheet{n}.xml": sheet for n, sheet in enumerate(sheets.values(), 1)}
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(_headers_only(sheets)) as frame,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for name in frame.namelist():
            with book.open(name, "w") as part:
                if sheet := parts.get(name):
                    _fill(part, frame.read(name).decode(), sheet, report)
                else:
                    part.write(frame.read(name))
    return packed.getvalue()


def _headers_only(sheets: Mapping[str, Sheet]) -> io.BytesIO:
    import xlsxwriter

    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, sheet in sheets.items():
            page = book.add_worksheet(name)
            page.freeze_panes(1, 0)
            for index, (header, cells) in enumerate(sheet.items()):
                texts = [header, *(cell for cell in cells[:200] if isinstance(cell, str))]
                page.set_column(index, index, min(60, max(10, *map(len, texts)) + 2))
                page.write_string(0, index, _inert(header), bold)
    return packed


def _fill(part: IO[bytes], frame: str, sheet: Sheet, report: Report | None) -> None:
    """A cell with no address follows the one before it, so an empty one is written too."""
    count = _length(sheet)
    extent = f'<dimension ref="A1:{column_letters(len(sheet) - 1)}{count + 1}"/>'
    head, end, tail = re.sub("<dimension [^>]*>", extent, frame).partition("</sheetData>")
    part.write(head.encode())
    for start in range(0, count, _ROWS_AT_ONCE):
        columns = [_cells(cells[start : start + _ROWS_AT_ONCE], _XLSX) for cells in sheet.values()]
        rows = enumerate(map("".join, zip(*columns, strict=True)), start + 2)
        part.write("".join(f'<row r="{number}">{row}</row>' for number, row in rows).encode())
        if report:
            report(start + len(columns[0]), count)
    part.write((end + tail).encode())


def _inert(text: str) -> str:
    """XlsxWriter takes a string within <r> and </r> as its own markup, and copies it unescaped."""
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text
