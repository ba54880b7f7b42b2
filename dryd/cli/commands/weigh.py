"""`dryd weigh`."""

import click

from dryd.cli.client import dryer_option
from dryd.cli.output import json_option, print_json, print_table
from dryd.errors import BadInput


@click.command()
@click.argument("masses", nargs=-1)
@click.option("--tare", is_flag=True, help="These are the samples' empty dishes.")
@click.option("--dry", is_flag=True, help="These are oven-dry masses, without the dishes.")
@click.option("--dry-in-dish", is_flag=True, help="These are oven-dry masses, with the dishes.")
@click.option("--at", metavar="TIME", help="Weighed this long after loading, not now: 0, 35min.")
@click.option("--correct", type=int, metavar="ENTRY", help="Give this entry a new mass.")
@click.option("--withdraw", type=int, metavar="ENTRY", help="Take this entry back.")
@click.option("--list", "listing", is_flag=True, help="Show all entries, corrected ones too.")
@click.option("--run", "run_id", metavar="RUN_ID", help="A finished run, or `last`.")
@click.option("--yes", "-y", is_flag=True, help="Accept entries that look implausible.")
@dryer_option
@json_option
def weigh(
    masses: tuple[str, ...],
    tare: bool,
    dry: bool,
    dry_in_dish: bool,
    at: str | None,
    correct: int | None,
    withdraw: int | None,
    listing: bool,
    run_id: str | None,
    yes: bool,
    dryer: str | None,
    as_json: bool,
) -> None:
    """Enter a round of weighings, tares or dry masses.

    MASSES are in grams unless they have a unit, and include the dish. Give one for each sample in
    order, with - for one not weighed, or name them as NAME=MASS. With none, each is asked for.

    \b
    Example:
      dryd weigh --tare 2.10 2.08 2.13
      dryd weigh 52.31 51.87 53.02
      dryd weigh --correct 5 51.78
      dryd weigh --run last --dry 4.91 4.86 4.97
    """
    from dryd.cli import weigh_entries as entries
    from dryd.cli.weigh_book import Book

    chosen = [tare, dry, dry_in_dish, correct is not None, withdraw is not None, listing]
    if sum(chosen) > 1:
        raise BadInput(
            "give just one of --tare, --dry, --dry-in-dish, --correct, --withdraw and --list"
        )
    if at is not None and any(chosen):
        raise BadInput("--at goes only with new weighings; to move one, withdraw and re-enter it")
    if masses and (listing or withdraw is not None):
        raise BadInput("--list and --withdraw take no masses")
    book = Book.open(dryer, run_id)
    shown: set[int] | None = None
    doubts: list[str] = []
    if not listing:
        if withdraw is not None:
            new = [entries.withdrawal(book, withdraw)]
        elif correct is not None:
            new = [entries.correction(book, correct, masses)]
        else:
            kind = "tare" if tare else "dry_mass" if dry or dry_in_dish else "weighing"
            new = entries.new_round(book, kind, masses, at, in_dish=dry_in_dish)
        doubts, stored = book.add(new, accept=yes)
        if not stored:
            entries.query(doubts)
            doubts, stored = book.add(new, accept=True)
        shown = {entry.id for entry in stored}
    rows = [row for row in book.rows() if shown is None or row["entry"] in shown]
    samples = book.samples_dried() if dry or dry_in_dish else []
    if as_json:
        print_json({"run_id": book.run_id, "entries": rows, "doubts": doubts, "samples": samples})
        return
    if not rows:
        click.echo(f"Nothing has been entered for {book.run_id}.")
        return
    print_table(entries.HEADER, map(entries.cells, rows))
    if any(row["net_g"] and not row["moisture_db"] for row in rows):
        click.echo(
            "A moisture needs the sample's dry mass (--dry), or else the recipe's `moisture:` and "
            "the sample's mass at loading (--at 0)."
        )
    for sample in samples:
        click.echo(entries.recomputed(sample))
