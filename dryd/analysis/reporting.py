"""One run's report: its numbers, its page and its figures."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dryd.api import Json
from dryd.formats.table import check_output
from dryd.report.methods import methods
from dryd.storage.archive import StoredRun
from dryd.study import wording
from dryd.study.findings import Findings, parse_target

if TYPE_CHECKING:
    from dryd.report.plots import Plot


class Report:
    def __init__(self, run: StoredRun, target: str | float | None) -> None:
        self._found = Findings(run, parse_target(target))

    def statements(self) -> list[wording.Statement]:
        """Each result in words, with the convention behind it."""
        return wording.results(self._found)

    def cautions(self) -> list[str]:
        return wording.cautions(self._found)

    def document(self) -> dict[str, Json]:
        found = self._found
        return found.document() | {"cautions": self.cautions(), "methods": methods(found)}

    @cached_property
    def plots(self) -> "dict[str, Plot]":
        """Each has a matplotlib `figure` and a `caption`."""
        from dryd.report.plots import plots_of

        return plots_of(self._found)

    def save(self, path: Path | str) -> None:
        """As one self-contained page."""
        from dryd.report.html import render

        check_output(Path(path), suffixes=(".html", ".htm"))
        Path(path).write_text(render(self._found, self.plots), encoding="utf-8")

    def save_figures(self, folder: Path | str) -> list[Path]:
        """Each figure in every format, then their captions. Gives the files."""
        from dryd.formats.figure import SUFFIXES, save_figure

        heading, files = self._found.run.heading, []
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, plot in self.plots.items():
            for suffix in SUFFIXES:
                files.append(Path(folder, f"{heading.run_id}-{name}{suffix}"))
                save_figure(plot.figure, files[-1])
        mark = "SIMULATED. " * heading.simulated
        captions = Path(folder, f"{heading.run_id}-captions.txt")
        lines = (f"{name}: {mark}{plot.caption}\n" for name, plot in self.plots.items())
        captions.write_text("".join(lines), encoding="utf-8")
        return [*files, captions]
