"""Recipes to choose from, and what one would do on this dryer."""

from pathlib import Path

from dryd.api import Capabilities, Json, Takes
from dryd.formats.yaml import read_text
from dryd.recipe import advice, ahead, timeline
from dryd.recipe.shipped import shipped_recipes
from dryd.registry.recipes import read_recipe
from dryd.thermal.store import load_model

MOST_STEPS_SHOWN = 40


def shipped() -> dict[str, str]:
    return {path.stem: read_text(path) for path in shipped_recipes()}


def preview(
    text: str,
    source: str,
    limit_c: float,
    fan_speeds: tuple[tuple[float, float], ...],
    model_file: Path | None,
    simulated: bool,
    device: Capabilities,
) -> Json:
    recipe = read_recipe(text, source, limit_c, dict(fan_speeds))
    needs_model = device.takes is Takes.POWER
    model = load_model(model_file) if needs_model and model_file and model_file.exists() else None
    remarks = advice(recipe, model, device)
    if needs_model and model is None and not simulated:
        remarks.insert(0, "This dryer has not been tuned: run `dryd autotune` first.")
    steps = [
        {
            "label": slot.step.plan.label,
            "fixed": slot.step.plan.duration_s is not None,
            "longest_s": slot.step.plan.longest_s,
            "fan": slot.step.fan,
            "vent": slot.step.vent,
        }
        for slot in timeline(recipe)[:MOST_STEPS_SHOWN]
    ]
    return {
        "name": recipe.name,
        "product": recipe.product,
        "max_duration_s": recipe.max_duration_s,
        "step_count": len(recipe.steps),
        "steps": steps,
        "plan": ahead.outlook(recipe.steps, 0, recipe.steps[0].plan, 0.0).setpoints,
        "advice": remarks,
    }
