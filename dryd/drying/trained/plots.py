"""Figures of a training, a prediction and a plan. Imports matplotlib."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from dryd.drying.bed.solver import Profiles
from dryd.drying.trained.model import MOISTURE, Model, Prediction
from dryd.drying.trained.page_law import KINETICS
from dryd.drying.trained.planning import Plan
from dryd.drying.trained.split import TEST
from dryd.drying.trained.training import Training
from dryd.formats.figure import new_figure, save_figure

_MOST_CURVES = 6
_MOST_DOTS = 3000
_TIME = "Time (min)"
_PRODUCT = "Product temperature (°C)"


def _moisture_label(ratio: bool) -> str:
    return "Moisture ratio" if ratio else "Moisture (kg/kg, dry basis)"


def _title(model: Model) -> str:
    return f"{model.kind}, trained on {model.data.origin} data"


def plot_training(training: Training, path: Path) -> None:
    """Some held-out curves, and every held-out row's error."""
    curves, tested, model = training.rows, training.subsets == TEST, training.model
    figure = new_figure(10, 4)
    left, right = figure.subplots(1, 2)
    held = [(i, rows) for i, rows in curves.each().items() if tested[rows].any()]
    for number, (index, rows) in enumerate(held[:: -(-len(held) // _MOST_CURVES)]):
        colour, minutes = f"C{number}", curves.time_s[rows] / 60
        dots = rows[tested[rows]][:: max(len(rows) // 40, 1)]
        name = curves.names[index][:50]
        left.plot(curves.time_s[dots] / 60, curves.moisture[dots], "o", ms=3, c=colour, label=name)
        for label, predicted in training.predicted.items():
            left.plot(minutes, predicted[rows], "-" if label == model.kind else ":", c=colour)
    beside = KINETICS in training.predicted and model.kind != KINETICS
    title = f"Held out (dots), {model.kind} (lines){', kinetics (dotted)' * beside}"
    left.set(xlabel=_TIME, ylabel=_moisture_label(curves.ratio), title=title)
    left.legend(fontsize=7)
    rows = np.flatnonzero(tested & (curves.moisture > 0))
    rows = np.random.default_rng(0).permutation(rows)[:_MOST_DOTS]
    for label, predicted in training.predicted.items():
        percent = 100 * (predicted[rows] / curves.moisture[rows] - 1)
        right.plot(curves.moisture[rows], percent, ".", ms=3, alpha=0.6, label=label)
    right.axhline(0, c="black", lw=0.6)
    right.set(xlabel=_moisture_label(curves.ratio), ylabel="Error (%)", title="Held-out errors")
    right.legend(markerscale=3)
    figure.suptitle(_title(model))
    save_figure(figure, path)


def _curves(model: Model, asked: Prediction) -> list[Axes]:
    """The whole curve of each output, dashed where it is outside the trained ranges."""
    last_s = max(model.reach_s(asked.conditions), asked.time_s.max())
    whole = model.predict(np.linspace(0, last_s, 200), **asked.conditions)
    outputs = {_moisture_label(whole.ratio): whole.moisture, _PRODUCT: whole.product_c}
    shown = {label: values for label, values in outputs.items() if values is not None}
    figure = new_figure(3 + 3.5 * len(shown), 4)
    axes: list[Axes] = list(figure.subplots(1, len(shown), squeeze=False)[0])
    for each, (label, values) in zip(axes, shown.items(), strict=True):
        each.plot(whole.time_s / 60, np.where(whole.inside, values, np.nan), c="C0")
        if whole.outside:
            outside = np.where(whole.inside, np.nan, values)
            each.plot(whole.time_s / 60, outside, "--", c="C1", label="outside the trained ranges")
            each.legend()
        each.set(xlabel=_TIME, ylabel=label)
    stated = (f"{name} {model.input(name).show(v)}" for name, v in asked.conditions.items())
    figure.suptitle(f"{_title(model)}\n{', '.join(stated)}", fontsize=9, wrap=True)
    return axes


def _save(axes: Axes, path: Path) -> None:
    figure = axes.get_figure(root=True)
    assert figure is not None
    save_figure(figure, path)


def plot_prediction(model: Model, prediction: Prediction, path: Path) -> None:
    axes = _curves(model, prediction)
    for each, values in zip(axes, (prediction.moisture, prediction.product_c), strict=False):
        each.plot(prediction.time_s / 60, np.asarray(values), "o", ms=3, c="C0")
    _save(axes[0], path)


def plot_plan(model: Model, plan: Plan, path: Path) -> None:
    asked = model.predict(plan.time_s, **plan.conditions)
    moist = plan.target.output == MOISTURE
    axes = _curves(model, asked)[0 if moist else 1]
    point = (plan.time_s / 60, asked.moisture[0] if moist else plan.target.value)
    axes.plot(*point, "o", c="C5")
    axes.annotate(str(plan.target), point, xytext=(6, 6), textcoords="offset points")
    _save(axes, path)


def plot_profiles(profiles: Profiles, path: Path) -> None:
    figure = new_figure(9, 6)
    fields = {
        _moisture_label(False): profiles.moisture_db,
        "Grain (°C)": profiles.grain_c,
        "Air (°C)": profiles.air_c,
        "Air humidity (kg/kg)": profiles.humidity_ratio,
    }
    for axes, (label, values) in zip(figure.subplots(2, 2).flat, fields.items(), strict=True):
        grid = (profiles.time_s[1:] / 60, profiles.height_mm[:, 0], values[1:, :, 0].T)
        figure.colorbar(axes.contourf(*grid, levels=14), label=label)
        axes.set(xlabel=_TIME, ylabel="Height above the inlet (mm)")
    figure.suptitle("Solved from the bed's equations")
    save_figure(figure, path)
