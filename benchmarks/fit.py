"""CPU time of fitting, reading and exporting, and whether nesting and intervals hold."""

import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import xlsxwriter

from dryd.api import Product, Record
from dryd.drying.fit import MODELS, fit_curve
from dryd.errors import BadInput
from dryd.formats.table import read_table
from dryd.storage.archive import WholeRun, add_runs
from dryd.storage.runs import Totals, new_heading

Figure = tuple[str, float, float]  # label, value, most allowed


def cpu_s(job: Callable[..., object], *arguments: object) -> float:
    """Of this process and its children."""
    before = sum(os.times()[2:4]) + time.process_time()
    job(*arguments)
    return sum(os.times()[2:4]) + time.process_time() - before


def fitting() -> list[Figure]:
    random, time_min = np.random.default_rng(0), np.linspace(0, 300, 25)
    seconds, worse, missed = [], 0, 0
    for _ in range(100):
        n = random.uniform(0.5, 1.6)
        ratio = np.exp(-((time_min / random.uniform(50, 250)) ** n)) + random.normal(0, 0.01, 25)
        start_s = time.process_time()
        fits = fit_curve(time_min, ratio)
        seconds.append(time.process_time() - start_s)
        pairs = [(name, other) for name, model in MODELS.items() for other in model.contains]
        worse += sum(not fits[a].rmse <= fits[b].rmse * (1 + 1e-9) for a, b in pairs)
        low, high = fits["page"].intervals["n"]
        missed += not low <= n <= high
    return [
        ("all models, slowest curve, with SciPy's import (s)", max(seconds), 1),
        ("all models, 100 curves (s)", sum(seconds), 30),
        ("models that fit worse than one they contain", worse, 0),
        ("95 % intervals of Page's n that miss, of 100", missed, 10),
    ]


def refuse(path: Path) -> None:
    try:
        read_table(path)
    except BadInput:
        return
    sys.exit(f"{path.name} was not refused")


def reading(folder: Path) -> list[Figure]:
    log, stray, bomb = folder / "log.csv", folder / "stray.xlsx", folder / "bomb.xlsx"
    values = np.random.default_rng(0).uniform(0, 100, (300_000, 4))
    np.savetxt(log, values, "%.4f", ",", header="a,b,c,d", comments="")
    with xlsxwriter.Workbook(stray) as book:
        page = book.add_worksheet()
        page.write("A1", 1)
        page.write("XFD1048576", 1)
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(260_000_000))
    read_s = cpu_s(lambda: [column.numbers() for column in read_table(log).columns])
    return [
        ("read 300,000 rows of 4 columns (s)", read_s, 3),
        ("refuse a cell at XFD1048576 (s)", cpu_s(refuse, stray), 1),
        ("refuse a zip bomb (s)", cpu_s(refuse, bomb), 1),
    ]


def exporting(folder: Path) -> list[Figure]:
    count, random = 72 * 3600, np.random.default_rng(0)
    time_s = np.arange(count, dtype=float)
    air_c = np.round(16 * random.normal(60, 0.1, count)) / 16
    heater = random.uniform(0.2, 0.4, count).round(4)
    mass_g = 100 + 900 * np.exp(-time_s / 60_000) + random.normal(0, 0.2, count)
    records = [
        Record(t, 1.8e9 + t, 0, 60.0, c, (c,), h, 1.0, 1.0, True, mass_g=g)
        for t, c, h, g in np.column_stack([time_s, air_c, heater, mass_g]).tolist()
    ]
    heading = new_heading("simulated", "recipe", "Long", None, simulated=True)
    totals = Totals("completed", "", count, 0.0)
    (folder / "simulated").mkdir()
    add_runs(folder / "simulated", [WholeRun(heading, totals, Product(None, 1000, 9), records)])
    os.environ["DRYD_STATE_DIR"] = str(folder)
    command = [Path(sys.executable).with_name("dryd"), "export", "last", "-o"]
    csv_s, xlsx_s = (
        cpu_s(subprocess.check_call, [*command, folder / n]) for n in ("a.csv", "a.xlsx")
    )
    return [
        ("export 72 h as CSV, a mass every tick (s)", csv_s, 2),
        ("the same as .xlsx (s)", xlsx_s, 5),
    ]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        figures = fitting() + reading(Path(folder)) + exporting(Path(folder))
    for label, value, most in figures:
        print(f"{label:52} {value:6.2f}  at most {most}{'  MISSED' * (value > most)}")
    return int(any(value > most for _, value, most in figures))


if __name__ == "__main__":
    sys.exit(main())
