"""A comparison's figure: every run's curves, then a panel of bars for each measure."""

import textwrap
from collections.abc import Sequence
from itertools import takewhile
from string import ascii_lowercase
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from dryd.formats.figure import new_figure
from dryd.report.plots import WARNING_RED, time_axis
from dryd.report.thinning import extremes
from dryd.study.comparison import Comparison
from dryd.study.measures import Measure

# Okabe and Ito's colours, which readers with any colour vision can tell apart.
_COLOURS = ("#0072b2", "#009e73", "#e69f00", "#d55e00", "#cc79a7", "#56b4e9", "#555555")
_DASHES = ("-", "--", ":")
_WIDTH_IN = 7.2
_LONGEST_LABEL = 20


def short_names(names: Sequence[str]) -> list[str]:
    """For an axis, without the words that all begin with. The legend has them in full."""
    if max(map(len, names)) <= 12:
        return list(names)
    columns = zip(*(name.split()[:-1] for name in names), strict=False)
    shared = len(list(takewhile(lambda words: len(set(words)) == 1, columns)))
    rests = [" ".join(name.split()[shared:]) for name in names]
    short = [
        x if len(x) <= _LONGEST_LABEL else f"{x[: _LONGEST_LABEL - 4].rstrip()}…" for x in rests
    ]
    return short if len(set(short)) == len(short) else rests


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def _curves(comparison: Comparison, moisture: Axes | None, air: Axes | None) -> None:
    longest_s = max(found.run.totals.duration_s - found.zero_s for found in comparison.members)
    unit_s, unit = time_axis(longest_s)
    for number, members in enumerate(comparison.selection.groups.values()):
        style: dict[str, Any] = {
            "color": _colour(number),
            "ls": _DASHES[number // len(_COLOURS)],
            "lw": 0.9,
        }
        for found in members:
            if moisture and (curve := found.curve):
                marker = "." if curve.by_hand else ""
                moisture.plot(curve.drying_s / unit_s, curve.moisture_db, marker=marker, **style)
            if air:
                ticks = found.ticks
                at_s, air_c = extremes(ticks["time_s"], ticks["temperature_c"], found.gaps_s)
                air.plot((at_s - found.zero_s) / unit_s, air_c, **style)
    if moisture:
        moisture.set_ylabel(
            "Moisture (g/g, dry basis)" + "\nprovisional" * comparison.selection.provisional
        )
        moisture.set_ylim(bottom=min(0, moisture.dataLim.ymin))
    if air:
        air.set_ylabel("Measured air (°C)")
    for axes in filter(None, (moisture, air)):
        axes.set_xlabel(f"Time since {comparison.time_zero} ({unit})")


def _bars(axes: Axes, measure: Measure, labels: Sequence[str], slanted: bool) -> None:
    summaries = measure.summaries()
    for place, each in enumerate(summaries):
        count = axes.annotate(f"n={each.n}", (place, 0), (0, 3), textcoords="offset points")
        count.set(ha="center", fontsize=6, in_layout=False)
        if each.mean is None:
            continue
        values, sd = list(measure.values[each.group].values()), each.sd or 0.0
        axes.bar(place, each.mean, 0.7, color=_colour(place), alpha=0.65)
        if each.sd is not None:
            axes.errorbar(place, each.mean, sd, color="black", capsize=3, lw=0.8)
        spread = np.linspace(-0.25, 0.25, len(values) + 2)[1:-1]
        axes.plot(place + spread, values, "o", ms=2, mfc="white", mec="black", mew=0.4)
        top = (place, max(each.mean + sd, *values))
        if each.mean < 0:
            top = (place, min(each.mean - sd, *values))
        axes.annotate(
            each.letters,
            top,
            (0, 3 if each.mean >= 0 else -10),
            textcoords="offset points",
            ha="center",
        )
    slant: dict[str, Any] = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    )
    axes.set_xticks(range(len(labels)), labels, fontsize=7, **slant)
    axes.set_xlim(-0.6, len(labels) - 0.4)
    axes.use_sticky_edges = all((each.mean or 0) >= 0 for each in summaries)
    axes.margins(y=0.16)
    axes.grid(visible=False, axis="x")
    axes.set_axisbelow(True)
    axes.set_ylabel(textwrap.fill(measure.title, 24), fontsize=8)
    axes.set_title(measure.verdict, loc="right", fontsize=6.5, color="0.3")


def plot_comparison(comparison: Comparison, captioned: bool = True) -> Figure:
    members, measures = comparison.members, comparison.measures
    names = list(comparison.selection.groups)
    labels = short_names(names)
    across = 3 if len(names) <= 6 else 2 if len(names) <= 10 else 1
    across = 2 if across == 3 and len(measures) in (1, 2, 4) else across
    slanted = max(map(len, labels)) * len(names) * across > 90
    has = {
        "moisture": any(found.curve for found in members),
        "air": any(np.isfinite(found.ticks["temperature_c"]).sum() > 1 for found in members),
    }
    curves = [name for name, known in has.items() if known]
    rows = [[name for name in curves for _ in range(6 // len(curves))]] if curves else []
    cells = [str(n) for n in range(len(measures))] + ["."] * (-len(measures) % across)
    wide = [cell for cell in cells for _ in range(6 // across)]
    rows += [wide[start : start + 6] for start in range(0, len(wide), 6)]
    caption = textwrap.fill(comparison.caption(), 140) if captioned else ""
    columns = max(1, min(len(names), 110 // (max(map(len, names)) + 8)))
    margins_in = 0.4 + 0.115 * caption.count("\n") + 0.18 * -(-len(names) // columns)
    figure = new_figure(_WIDTH_IN, margins_in + len(rows) * (2.7 if slanted else 2.2))
    panels: dict[str, Axes] = {}
    for part, row in zip(figure.subfigures(len(rows), squeeze=False).flat, rows, strict=True):
        panels |= part.subplot_mosaic([row])
    _curves(comparison, panels.get("moisture"), panels.get("air"))
    for number, measure in enumerate(measures):
        _bars(panels[str(number)], measure, labels, slanted)
    for letter, axes in zip(ascii_lowercase, panels.values(), strict=False):
        axes.set_title(f"({letter})", loc="left", fontsize=9, weight="bold")
    handles = [
        Line2D([], [], color=_colour(n), ls=_DASHES[n // len(_COLOURS)], lw=2.5)
        if curves
        else Patch(color=_colour(n))
        for n in range(len(names))
    ]
    title = "SIMULATED" if comparison.selection.simulated else None
    legend = figure.legend(
        handles, names, loc="outside upper center", ncols=columns, fontsize=8, title=title
    )
    legend.get_title().set(color=WARNING_RED, weight="bold")
    if caption:
        figure.supxlabel(caption, x=0.01, ha="left", fontsize=6.5, color="0.3")
    return figure
