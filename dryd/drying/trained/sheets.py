"""A model's record and answers as tables, for the terminal and for spreadsheets alike."""

from typing import Any

import numpy as np

from dryd.drying.bed.solver import Profiles
from dryd.drying.trained.model import Model, Prediction
from dryd.drying.trained.networks.deep_bed import DeepBed
from dryd.drying.trained.networks.mlp import Mlp, Part
from dryd.drying.trained.radial.rbf import Rbf
from dryd.drying.trained.training import Training
from dryd.formats.table import Sheet, sheet_of


def parts_of(model: Model) -> dict[str, Part]:
    if not isinstance(model, Mlp):
        return {}
    return {"general": model.general} | {f"only {k}": part for k, part in model.levels.items()}


def about(model: Model) -> dict[str, Any]:
    """Everything but the weights."""
    kept = {"kind", "version", "data", "seed", "inputs", "last_s", "ratio", "scores", "errors"}
    document = model.model_dump(mode="json", include=kept) | {"doubts": model.doubts}
    if isinstance(model, Mlp):
        parts = parts_of(model).items()
        document |= {
            "networks": {k: [str(m.network) for m in p.committee.members] for k, p in parts},
            "sensitivity": {label: part.sensitivity for label, part in parts},
            "preferred": model.preferred,
        }
    elif isinstance(model, DeepBed):
        document["networks"] = {"deep-bed": [str(model.committee.members[0].network)]}
    elif isinstance(model, Rbf):
        document["terms"] = {name: surface.terms for name, surface in model.surfaces.items()}
    return document


def training_sheets(training: Training) -> dict[str, Sheet]:
    curves, model = training.rows, training.model
    unit = "" if curves.ratio else " (db)"
    rows = {
        "curve": np.array(curves.names)[curves.curve],
        "subset": training.subsets,
        "data": np.full(len(curves), curves.origin),
        **{e.name + f" ({e.unit})" * bool(e.unit): curves.values[e.name] for e in curves.inputs},
        "time (min)": curves.time_s / 60,
        "moisture ratio" if curves.ratio else "moisture (db)": curves.moisture,
        **{label + unit: values for label, values in training.predicted.items()},
    }
    scores = (
        {"model": label, "subset": subset, **score.model_dump()}
        for label, by_subset in model.scores.items()
        for subset, score in by_subset.items()
    )
    sheets: dict[str, Sheet] = {"Rows": rows, "Scores": sheet_of(scores)}
    if parts := parts_of(model):
        sheets["Sensitivity"] = sheet_of({"model": k, **p.sensitivity} for k, p in parts.items())
    return sheets


def prediction_sheet(prediction: Prediction) -> dict[str, Any]:
    moisture = prediction.moisture
    columns = {"time_min": prediction.time_s / 60}
    if prediction.ratio:
        columns["moisture_ratio"] = moisture
    else:
        columns |= {"moisture_db": moisture, "moisture_wb": moisture / (1 + moisture)}
    if prediction.product_c is not None:
        columns["product_c"] = prediction.product_c
    return columns | {"in_range": prediction.inside}


def profile_sheet(profiles: Profiles) -> dict[str, Any]:
    """One bed's: a row for each time and layer."""
    height_mm, time_s = np.meshgrid(profiles.height_mm[:, 0], profiles.time_s)
    fields = ("moisture_db", "grain_c", "air_c", "humidity_ratio")
    return {"time_min": time_s.ravel() / 60, "height_mm": height_mm.ravel()} | {
        name: getattr(profiles, name).ravel() for name in fields
    }
