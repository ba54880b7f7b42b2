"""What the operator types for `dryd weigh`, as entries; and entries, as the operator reads them."""

import re
import sys
from collections.abc import Mapping, Sequence

import click

from dryd.api import TRAY, BadInput, Entry, Json, units
from dryd.cli.weigh_book import Book
from dryd.weighing.ledger import MASS_KINDS, WITHDRAWAL, standing

HEADER = ("Entry", "Kind", "Time", "Sample", "Mass (g)", "Net (g)", "Moisture (% wb)", "Remark")
SKIPPED = "-"


def _at_terminal() -> bool:
    return sys.stdin.isatty()


def parse_grams(text: str) -> float:
    # A balance's 5.120 is never five thousand grams.
    return float(text) if re.fullmatch(r"[0-9]{1,9}\.[0-9]+", text) else units.parse_mass(text, "g")


def _words(arguments: Sequence[str]) -> list[str]:
    """One a sample, however the shell split them: `A = 5.1 g, B=4.9g` gives two."""
    words: list[str] = []
    for argument in arguments:
        word = argument.strip().rstrip(",;")
        is_unit = word.lower() in ("g", "kg", "mg")
        if words and (is_unit or word.startswith("=") or words[-1].endswith("=")):
            words[-1] += word
        elif word:
            words.append(word)
    return words


def _known_name(book: Book, typed: str) -> str:
    known = [*book.names(), TRAY]
    alike = [name for name in known if name.casefold() == typed.casefold()]
    if typed in known or not (alike or book.planned):
        return typed
    if len(alike) != 1:
        raise BadInput(f"the recipe has no sample {typed!r}: it has {', '.join(book.planned)}")
    return alike[0]


def _masses_g(book: Book, words: Sequence[str], default_names: Sequence[str]) -> dict[str, float]:
    pairs = [word.rpartition("=") for word in words]
    if all(equals for _, equals, _ in pairs):
        names = [_known_name(book, name.strip()) for name, _, _ in pairs]
    elif any(equals for _, equals, _ in pairs):
        raise BadInput("name every mass, as in A=52.31 B=51.87, or none of them")
    else:
        names = list(default_names) or [str(number + 1) for number in range(len(words))]
    if len(names) != len(words):
        raise BadInput(
            f"{len(words)} given, but the samples are {', '.join(names)}: give a mass for each, "
            f"with {SKIPPED} for one not weighed, or name them as in {names[0]}=52.31"
        )
    if twice := [name for name in names if names.count(name) > 1]:
        raise BadInput(f"{twice[0]} is named twice")
    texts = (text.strip() for _, _, text in pairs)
    return {n: parse_grams(text) for n, text in zip(names, texts, strict=True) if text != SKIPPED}


def _asked_g(names: Sequence[str]) -> dict[str, float]:
    def parse(text: str) -> float | str:
        try:
            return SKIPPED if text.strip() == SKIPPED else parse_grams(text.strip())
        except BadInput as error:
            raise click.BadParameter(str(error)) from None

    click.echo("Masses in grams. Enter alone skips a sample.", err=True)
    answers = {
        name: click.prompt(name, SKIPPED, value_proc=parse, show_default=False, err=True)
        for name in names
    }
    return {name: mass_g for name, mass_g in answers.items() if isinstance(mass_g, float)}


def _time_s(book: Book, at: str | None) -> float | None:
    if at is None:
        if book.now_s is None:
            raise BadInput("this run has ended: say when that was weighed, as in --at 35min")
        return book.now_s
    end_s = book.run.totals.duration_s if book.now_s is None else book.now_s
    if at.strip().lower() == "end":
        return end_s
    drying_s = 0.0 if at.strip() == "0" else units.parse_duration(at)
    so_far_s = 0.0 if book.loaded_s is None else end_s - book.loaded_s
    if drying_s > so_far_s + 30:
        raise BadInput(
            "--at counts from loading, and this run has dried for "
            f"{units.format_duration(so_far_s)}: give an earlier time, or --at end"
        )
    return min((book.loaded_s or 0.0) + drying_s, end_s)


def new_round(
    book: Book, kind: str, arguments: Sequence[str], at: str | None, in_dish: bool
) -> list[Entry]:
    time_s = _time_s(book, at) if kind == "weighing" else book.now_s
    names = book.names() or ([TRAY] if kind == "dry_mass" else [])
    if words := _words(arguments):
        masses_g = _masses_g(book, words, names)
    else:
        masses_g = _asked_g(names) if names and _at_terminal() else {}
    if not masses_g:
        raise BadInput("no mass was given: write them as in `dryd weigh 52.31 51.87`")
    if in_dish:
        tares = (entry.data for entry in standing(book.entries) if entry.kind == "tare")
        tares_g = {tare["sample"]: tare["mass_g"] for tare in tares}
        for name, mass_g in masses_g.items():
            if not tares_g.get(name, mass_g) < mass_g:
                raise BadInput(f"{name} needs a tare under {mass_g:g} g: enter it with --tare")
            masses_g[name] = round(mass_g - tares_g[name], 9)
    return [Entry(kind, {"sample": n, "mass_g": mass_g}, time_s) for n, mass_g in masses_g.items()]


def _original(book: Book, number: int) -> Entry:
    found = [entry for entry in book.entries if entry.id == number and entry.kind in MASS_KINDS]
    if not found:
        raise BadInput(f"this run has no mass with entry number {number}: --list shows them")
    if later := [entry.id for entry in book.entries if entry.replaces == number]:
        raise BadInput(f"entry {number} has been replaced already, by entry {later[-1]}")
    return found[0]


def correction(book: Book, number: int, arguments: Sequence[str]) -> Entry:
    original, words = _original(book, number), _words(arguments)
    masses_g = _masses_g(book, words, [original.data["sample"]]) if len(words) == 1 else {}
    if not masses_g:
        raise BadInput(f"give the one right mass, as in `dryd weigh --correct {number} 51.78`")
    [(name, mass_g)] = masses_g.items()
    return Entry(original.kind, {"sample": name, "mass_g": mass_g}, original.time_s, number)


def withdrawal(book: Book, number: int) -> Entry:
    return Entry(WITHDRAWAL, {}, _original(book, number).time_s, number)


def query(doubts: Sequence[str]) -> None:
    """Return only if the operator stands by the entries."""
    text = "this looks wrong:\n" + "\n".join(f"  {doubt}" for doubt in doubts)
    if not _at_terminal():
        raise BadInput(f"{text}\nNothing was stored. Enter it again, or add --yes if it is right.")
    click.echo(text[0].upper() + text[1:], err=True)
    if not click.confirm("Store it all the same?", err=True):
        raise BadInput("nothing was stored: enter the round again")


def _percent(moisture_db: float) -> str:
    return f"{100 * units.wet_basis(moisture_db):.1f}" if moisture_db > -0.5 else "below 0"


def cells(row: Mapping[str, Json]) -> list[str]:
    moisture, shown = row["moisture_db"], ""
    if moisture:
        shown = _percent(moisture["value"])
        if row["provisional"]:
            shown += f" ({_percent(moisture['low'])} to {_percent(moisture['high'])}, provisional)"
    remarks = [
        row["replaces"] and f"replaces {row['replaces']}",
        row["replaced_by"] and f"replaced by {row['replaced_by']}",
        row["left_out"] and "left out: its neighbours contradict it",
    ]
    return [
        str(row["entry"]),
        row["kind"].replace("_", " "),
        "" if row["drying_s"] is None else units.format_duration(row["drying_s"]),
        row["sample"] or "",
        *("" if row[key] is None else f"{row[key]:.10g}" for key in ("mass_g", "net_g")),
        shown,
        "; ".join(filter(None, remarks)),
    ]


def recomputed(sample: Mapping[str, Json]) -> str:
    first, latest = _percent(sample["first_db"]), _percent(sample["latest_db"])
    return f"Sample {sample['sample']}: by its dry mass, it went from {first} to {latest} % wb."
