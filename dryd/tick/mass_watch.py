"""Calls the operator when a step waits on the product, and nothing could end the wait."""

import math

from dryd.api import Estimate, Problem, Round, StepPlan
from dryd.api.units import format_duration
from dryd.recipe import Weighing

PATIENCE_S = 1800.0
_ROUNDS_MISSED = 2.5
_PROGRESS = 0.002  # the share of its mass that a product must lose to count as drying
_LEVEL_SHARE = 0.2  # of the drying time, for which the mass may stand still

FROZEN_CELL = Problem(
    "load_cell_stuck",
    "The load cell's counts have frozen, so they are ignored. Check its wiring, and weigh by hand "
    "meanwhile: a step that waits on the mass will otherwise run to its time limit.",
)


class MassWatch:
    def __init__(self, weighing: Weighing) -> None:
        self._every_s = weighing.every_s or 0.0
        self._round: Round | None = None
        self._apart_s = 0.0  # between the last two rounds
        self._heard_s: float | None = None
        self._fell = (0.0, math.inf)  # when the mass last fell, and to what

    def problem(
        self, drying_s: float, waiting: StepPlan | None, estimate: Estimate | None
    ) -> Problem | None:
        """`waiting` is the plan that ends on the product, if one is in force."""
        latest = estimate.rounds[-1] if estimate and estimate.rounds else None
        if waiting is None or self._heard_s is None:
            self._heard_s, self._fell = drying_s, (drying_s, math.inf)
            return None
        if latest is None:
            if estimate and estimate.confirmed_db:  # a model needs no weighings
                self._heard_s, self._fell = drying_s, (drying_s, math.inf)
        elif latest is not self._round and waiting.sample in (None, *latest.masses_g):
            self._take(latest, drying_s)
        patience_s = max(PATIENCE_S, _ROUNDS_MISSED * (self._every_s or self._apart_s))
        if drying_s - self._heard_s > patience_s:
            cause = (
                f"Nothing has been weighed for {format_duration(patience_s)}",
                "Check that the tray is loaded and in place, or enter masses with `dryd weigh`",
            )
        elif waiting.target_db and self._heard_s - self._fell[0] > max(
            patience_s, _LEVEL_SHARE * drying_s
        ):
            cause = (
                "The mass has stopped falling, and the target moisture is not confirmed",
                "Check the product, the tares and the recipe's moisture, or enter a dry mass",
            )
        else:
            return None
        text = f"{cause[0]}, so this step may run to its time limit. {cause[1]}."
        return Problem("moisture_unconfirmed", text)

    def _take(self, latest: Round, drying_s: float) -> None:
        before, self._round = self._round, latest
        if before and latest.drying_s > before.drying_s:
            self._apart_s = latest.drying_s - before.drying_s
        self._heard_s = drying_s
        mass_g = sum(latest.masses_g.values())
        if abs(mass_g - self._fell[1]) > _PROGRESS * mass_g:
            self._fell = (drying_s, mass_g)
