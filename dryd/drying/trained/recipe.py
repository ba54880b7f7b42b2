"""A plan for the air's temperature, written as a recipe."""

import json
import math

from dryd.api import BadInput, units
from dryd.drying.conditions import INITIAL, TEMPERATURE
from dryd.drying.trained.model import MOISTURE, Model
from dryd.drying.trained.planning import Plan
from dryd.durations import format_duration

_PATIENCE = 1.5  # times the planned time, after which the run is given up
_COOL_C = 35.0


def _comment(text: str) -> str:
    return "# " + "".join(each if each.isprintable() else " " for each in text)


def recipe_of(model: Model, plan: Plan, product: str | None = None) -> str:
    """It ends on the measured moisture, so a poor plan costs time and not the product."""
    if plan.setting.name != TEMPERATURE or plan.target.output != MOISTURE:
        raise BadInput(
            "a recipe sets the air's temperature to reach a moisture, and this plan does not: "
            "leave out -o"
        )
    values, air = plan.conditions, f"{plan.value:.1f} °C"
    start = model.predict(0.0, **values)
    initial_db = None if start.ratio else float(values.get(INITIAL, start.moisture[0]))
    lines = {
        "name": product and json.dumps(" ".join(product.split()), ensure_ascii=False),
        # A table's mass is a sample's, and only a stored run's is the batch's.
        "mass": "mass" in values and not model.input("mass").column and f"{values['mass']:g} g",
        "moisture": initial_db and units.format_moisture(initial_db),
        "thickness": "thickness" in values and f"{values['thickness']:g} mm",
    }
    stated = [f"  {key}: {text}" for key, text in lines.items() if text]
    if initial_db is None:
        end = [f"    for: {format_duration(plan.time_s)}"]
    else:
        target_db = plan.target.value * (initial_db if plan.target.ratio else 1.0)
        longest = format_duration(60 * math.ceil(_PATIENCE * plan.time_s / 60))
        end = [f"    until: {units.format_moisture(target_db)}", f"    at_most: {longest}"]
    others = (name for name in values if name != TEMPERATURE and not lines.get(name))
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
            "  - load: Put the product in",
            f"  - hold: {air}",
            *end,
            *([f"  - cool: {_COOL_C:g} °C"] if plan.value > _COOL_C else []),
            "",
        ]
    )
