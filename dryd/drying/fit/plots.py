"""Fitted curves above their residuals."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from dryd.drying.fit.results import Result
from dryd.formats.figure import new_figure

_MOST_NAMED = 20


def plot_fits(results: Sequence[Result]) -> Figure:
    """One curve with its three best models, or several curves with the best of each."""
    figure = new_figure(7.5, 5.5)
    curves, residuals = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    alone, drawn = len(results) == 1, []
    for number, result in enumerate(results):
        curve = result.curve
        name = curve.name + " (simulated)" * curve.simulated + " (provisional)" * curve.provisional
        marker = {
            "marker": "osD^v"[number % 5],
            "ms": 4 if len(curve.ratio) < 60 else 1.5,
            "ls": "",
        }
        shade = "black" if alone else f"C{number}"
        (points,) = curves.plot(curve.time_min, curve.ratio, color=shade, mfc="none", **marker)
        if alone or not result.sound:
            drawn.append((points, name))
        times = np.linspace(0, curve.time_min.max(), 300)
        for place, fit in enumerate(result.sound[: 3 if alone else 1]):
            shade = f"C{number + place}"
            (line,) = curves.plot(
                times, fit.predict(times), color=shade, ls=("-", "--", ":")[place]
            )
            errors = curve.ratio - fit.predict(curve.time_min)
            residuals.plot(curve.time_min, errors, color=shade, **marker)
            label = f"{fit.model}, RMSE {fit.rmse:.2g}"
            drawn.append((line, label) if alone else ((points, line), f"{name}: {fit.model}"))
    if len(drawn) <= _MOST_NAMED:
        curves.legend(*zip(*drawn, strict=True), fontsize=8)
    elif any(result.curve.simulated for result in results):
        curves.set_title("Includes simulated runs")
    curves.set_ylabel("Moisture ratio")
    residuals.axhline(0, color="black", linewidth=0.6)
    residuals.set(xlabel="Time (min)", ylabel="Measured − fitted")
    return figure
