"""A plan for the air's temperature or speed, written as a recipe."""

import json
import math
from collections.abc import Mapping

from dryd.api import BadInput, units
from dryd.drying.conditions import AIR_SPEED, FACES, FAN, INITIAL, SHAPE, TEMPERATURE, Value
from dryd.drying.geometry import SIZES, SLAB, shape_named
from dryd.drying.trained.model import MOISTURE, Model
from dryd.drying.trained.planning import Plan
from dryd.durations import format_duration

_PATIENCE = 1.5  # times the planned time, after which the run is given up
_COOL_C = 35.0


def _comment(text: str) -> str:
    return "# " + "".join(each if each.isprintable() else " " for each in text)


def _fan(model: Model, values: Mapping[str, Value]) -> list[str]:
    """The setting that the runs had, where that gives the planned speed. Later steps keep it."""
    speed = model.find(AIR_SPEED) if AIR_SPEED in values else None
    if FAN in values and (speed is None or speed.covers(values[AIR_SPEED])):
        return [f"    fan: {values[FAN]:.3g} %"]
    return [f"    fan: {values[AIR_SPEED]:.3g} m/s"] if speed else []


def recipe_of(model: Model, plan: Plan, product: str | None = None) -> str:
    """It ends on the measured moisture, so a poor plan costs time and not the product."""
    values = plan.conditions
    settable = plan.setting.name in (TEMPERATURE, AIR_SPEED, FAN) and TEMPERATURE in values
    if not settable or plan.target.output != MOISTURE:
        raise BadInput(
            "a recipe sets the air's temperature and speed to reach a moisture, and this plan "
            "does not: leave out -o"
        )
    air_c, shape = float(values[TEMPERATURE]), shape_named(values.get(SHAPE, SLAB))
    air, size = f"{air_c:.1f} °C", SIZES[shape]
    start = model.predict(0.0, **values)
    initial_db = None if start.ratio else float(values.get(INITIAL, start.moisture[0]))
    lines = {
        "name": product and json.dumps(" ".join(product.split()), ensure_ascii=False),
        # A table's mass is a sample's, and only a stored run's is the batch's.
        "mass": "mass" in values and not model.input("mass").column and f"{values['mass']:g} g",
        "moisture": initial_db and units.format_moisture(initial_db),
        SHAPE: shape != SLAB and shape,
        size: size in values and f"{values[size]:g} mm",
        FACES: FACES in values and f"{values[FACES]:g}",
    }
    stated = [f"  {key}: {text}" for key, text in lines.items() if text]
    if initial_db is None:
        end = [f"    for: {format_duration(plan.time_s)}"]
    else:
        target_db = plan.target.value * (initial_db if plan.target.ratio else 1.0)
        longest = format_duration(60 * math.ceil(_PATIENCE * plan.time_s / 60))
        end = [f"    until: {units.format_moisture(target_db)}", f"    at_most: {longest}"]
    others = (name for name in values if name not in (TEMPERATURE, FAN) and not lines.get(name))
    remarks = [
        f"Planned with the {model.kind} model of {model.data.source} ({model.data.origin} data).",
        *(f"It assumes {n} {model.input(n).show(values[n])}." for n in others if n != INITIAL),
        *(f"Caution: {each}." for each in (*plan.outside, *plan.doubts)),
    ]
    return "\n".join(
        [
            *map(_comment, remarks),
            f"name: To {plan.target} in {format_duration(plan.time_s)}",
            *(["product:", *stated] if stated else []),
            "steps:",
            f"  - preheat: {air}",
            *_fan(model, values),
            "  - load: Put the product in",
            f"  - hold: {air}",
            *end,
            *([f"  - cool: {_COOL_C:g} °C"] if air_c > _COOL_C else []),
            "",
        ]
    )
