"""What a single cell holds: nothing, a number, a time, a unit or text."""

import re
import unicodedata

Cell = str | float

MISSING = frozenset(
    {"", "-", "--", "---", "–", "—", ".", "?", "na", "n/a", "n.a.", "nan", "nd", "n.d."}
    | {"none", "null", "missing", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
)
SWITCH = {
    **dict.fromkeys(("true", "on", "yes", "high"), 1.0),
    **dict.fromkeys(("false", "off", "no", "low"), 0.0),
}
SECONDS_PER = {
    name: seconds
    for seconds, names in {
        1e-9: "ns nanosecond nanoseconds",
        1e-6: "us μs microsecond microseconds",
        0.001: "ms millisecond milliseconds",
        1.0: "s sec secs second seconds",
        60.0: "min mins minute minutes",
        3600.0: "h hr hrs hour hours",
        86400.0: "d day days",
    }.items()
    for name in names.split()
}
_BASIS = r"(?:[wd]\.? ?b\.?)"
UNIT = (
    rf"(?:{'|'.join(SECONDS_PER)}|[mk]?g|gms?|gr|grams?|[mc]m|m/s|k?w|k|[°º] ?[cf]|deg ?[cf]|c|f"
    rf"|k?g/k?g(?: ?{_BASIS})?|% ?{_BASIS}?|{_BASIS})"
)
NUMBER = re.compile(
    rf"([-+]?(?:\d+(?:[.,]\d+|[ ']\d{{3}})*[.,]?|[.,]\d+))(e[-+]?\d+)?"
    rf"(?: ?(?:±|\+/-) ?\d+(?:[.,]\d+)?)? ?({UNIT})?",
    re.IGNORECASE,
)
CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?([.,]\d+)? ?([ap]m)?", re.IGNORECASE)
DATE = re.compile(r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[T ,]+(\d+:.*))?")
_UNIT_CELL = re.compile(rf"{UNIT}|\(.*\)|\[.*\]|-|[hms]+(?::[ms]+)+", re.IGNORECASE)


def plain(text: str) -> str:
    """Without padding, full-width forms, no-break spaces or typeset minus signs."""
    if text.isascii():
        return text.strip()
    typeset = text.replace("º", "°").replace("−", "-").replace("’", "'")
    return unicodedata.normalize("NFKC", typeset).strip()


def text_of(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else f"{cell:.15g}"


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.strip().lower() in MISSING


def is_value(cell: Cell) -> bool:
    """A number, a time or a date."""
    if not isinstance(cell, str):
        return True
    text = plain(cell)
    return len(text) < 64 and any(form.fullmatch(text) for form in (NUMBER, CLOCK, DATE))


def is_word(cell: Cell) -> bool:
    return not is_missing(cell) and not is_value(cell)


def is_unit(cell: Cell) -> bool:
    return isinstance(cell, str) and _UNIT_CELL.fullmatch(plain(cell)) is not None


def split_header(header: str) -> tuple[str, str | None]:
    """`Time (min)`, `Time [min]`, `time_min`, `Time, min` and `t/min` give a name and a unit."""
    text = " ".join(plain(header).split())[:200]
    match = re.fullmatch(r"(.+?) ?[(\[](.*)[)\]]", text) or re.fullmatch(
        rf"(.+?)(?: in |[ _,/]+)({UNIT}|pct|percent)", text, re.IGNORECASE
    )
    return (match[1], match[2].strip() or None) if match else (text, None)


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def column_index(letters: str) -> int:
    return sum((ord(c) - ord("A") + 1) * 26**i for i, c in enumerate(reversed(letters))) - 1


class CellError(ValueError):
    """A cell cannot be read. Its column adds the file, the row and the value to the reason."""

    def __init__(self, cell: Cell, reason: str) -> None:
        super().__init__(reason)
        self.cell = cell
