"""A thermal model on disk: one versioned JSON object."""

import json
import os
import tempfile
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any

from dryd.api.thermal import ThermalModel
from dryd.errors import BadInput

VERSION = 2
MAX_BYTES = 4_000_000
FIRST_BOUNDS = {
    "gain_c": (0.1, 5000.0),
    "air_lag_s": (0.1, 1_000_000.0),
    "dead_time_s": (0.0, 3600.0),
    "element_lag_s": (0.0, 100_000.0),
    "probe_lag_s": (0.0, 3600.0),
    "wall_coupling": (0.0, 20.0),
    "wall_lag_s": (0.0, 1_000_000.0),
    "power_exponent": (0.3, 3.0),
    "ambient_c": (-50.0, 200.0),
    "rmse_c": (0.0, 1000.0),
    "fan": (0.0, 1.0),
    "vent": (0.0, 1.0),
}
"""All that version 1 holds. The others keep their defaults, which mean the same dryer."""
BOUNDS = FIRST_BOUNDS | {
    "tray_share": (0.0, 0.99999),
    "tray_lag_s": (0.1, 100_000.0),
    "radiant_share": (0.0, 1.0),
    "wall_leak": (0.0, 100.0),
    "eddy_c": (0.0, 10.0),
    "exhaust_share": (0.0, 1.0),
    "fan_exponent": (0.0, 5.0),
    "shut_vent": (0.0, 1.0),
    "vent_exponent": (0.1, 5.0),
    "film_exponent": (0.0, 2.0),
    "element_exponent": (0.0, 2.0),
    "probe_exponent": (0.0, 2.0),
    "delay_exponent": (0.0, 1.5),
    "carried_share": (0.0, 1.0),
}
MOST_CURVE_POINTS = 101


def check_bounds(model: ThermalModel) -> None:
    """Raise ValueError, naming the first parameter that no dryer could have."""
    for name, (low, high) in BOUNDS.items():
        if not _is_number(value := getattr(model, name)):
            raise ValueError(f"{name} is missing or not a number")
        if not low <= value <= high:
            raise ValueError(f"{name} is {value}, outside {low:g} to {high:g}")
    if model.direct_loss <= 0:
        raise ValueError("wall_leak lets the walls lose more than all of the heat")
    if model.exhaust_share == 1 and model.shut_vent == 0:
        raise ValueError("exhaust_share and shut_vent leave a dryer that loses no heat")
    if not isinstance(model.airflow_measured, bool):
        raise ValueError("airflow_measured is not true or false")
    if (curve := model.power_curve) != () and not (
        isinstance(curve, tuple)
        and len(curve) <= MOST_CURVE_POINTS
        and all(map(_is_number, curve))
        and (curve[0], curve[-1]) == (0, 1)
        and all(low < high for low, high in pairwise(curve))
    ):
        raise ValueError(
            f"power_curve does not rise from 0 to 1 in up to {MOST_CURVE_POINTS} points"
        )


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _model_of(document: dict[str, Any], version: int) -> ThermalModel:
    names = {*FIRST_BOUNDS} if version < 2 else {*BOUNDS, "power_curve", "airflow_measured"}
    if unknown := document.keys() - names - {"tunings"}:
        raise ValueError(f"{min(unknown)!r} is not one of its parameters")
    if missing := names - document.keys():
        raise ValueError(f"{min(missing)} is missing or not a number")
    if not isinstance(document.get("tunings", {}), dict):
        raise ValueError("its tunings are not a mapping")
    if isinstance(curve := document.get("power_curve"), list):
        document["power_curve"] = tuple(curve)
    check_bounds(model := ThermalModel(**document))
    return model


def load_model(path: Path) -> ThermalModel:
    """Raises FileNotFoundError if there is none, and BadInput if it cannot be trusted."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    try:
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 1_000_000} MB")
        document = json.loads(content)
        if not isinstance(document, dict) or not isinstance(document.get("version"), int):
            raise ValueError("it has no version")
        version = document.pop("version")
        if version <= VERSION:
            return _model_of(document, version)
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"{path} is not a sound thermal model: {error}. Run `dryd autotune` to make a new one."
        ) from None
    raise BadInput(
        f"{path} was written by a newer dryd (format {version}, and this one reads {VERSION}). "
        "Upgrade dryd, or run `dryd autotune` again."
    )


def save_model(model: ThermalModel, path: Path) -> None:
    """Replace the file in one step, so that a power cut leaves the old model or the new one."""
    try:
        check_bounds(model)
        text = json.dumps({"version": VERSION, **asdict(model)}, indent=2, allow_nan=False)
    except ValueError as error:
        raise BadInput(f"this thermal model cannot be stored: {error}") from None
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            # The daemon and the people who use it are different users, and a model is no secret.
            os.fchmod(descriptor, 0o644)
            file.write(text + "\n")
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
