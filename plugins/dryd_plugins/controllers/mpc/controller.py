"""Joins the observer and the planner into a controller."""

from collections.abc import Mapping
from math import isfinite

from dryd.api import Airflow, Setpoints, Situation, ThermalModel
from dryd.thermal.chamber import LOAD
from dryd_plugins.controllers.mpc.observer import Observer
from dryd_plugins.controllers.mpc.planner import Planner
from dryd_plugins.controllers.mpc.temper import temper_for

TRIED_C = 12.0  # a rise up to this is planned for whole
# An empty dryer's air leads its probe by up to this, which ends a preheat sooner, with warm trays.
LEAD_C = 1.5
LEAD_GAIN = 4.0
EMPTY_UNTRIED_SHARE = 0.25
DOOR_PEAK_C = 3.0  # over the setpoint, should the door shut now,
DOOR_DOUBT = 0.1  # less this share of the drop
LOADING_PEAK_C = 3.8  # in its place, when a batch will take some of that heat


class Mpc:
    """The planner works in the model's own power, of which the real heater has `gain` at most."""

    def __init__(self, model: ThermalModel, period_s: float, smoothing: float = 1.0) -> None:
        self._model = model
        self._period_s = period_s
        self._untried_share = temper_for(model).untried_share
        self._observer = Observer(model, period_s)
        self._planner = Planner(model, period_s, self._observer.history, smoothing)
        self._situation = Situation(model.fan, model.vent, (Airflow(0, model.fan, model.vent),))
        self._door_came = False  # and has gone, though the recipe still allows for it
        self._power = 0.0
        self._learn = True
        self._started = False

    def foresee(self, situation: Situation) -> None:
        observer, self._situation = self._observer, situation
        observer.set_air(situation.fan, situation.vent)
        # If no heat is missing yet, the operator has confirmed first and will open the door next.
        if situation.just_loaded and observer.fresh > observer.air.per_degree:
            observer.expect_batch()
            self._door_came = True
        self._door_came &= situation.door_expected

    def step(self, temperature_c: float, setpoints_c: Setpoints) -> float:
        observer, planner, situation = self._observer, self._planner, self._situation
        door = not self._learn or (situation.door_expected and not self._door_came)
        self._learn = True
        if self._started:
            observer.advance(self._power, door)
        if not isfinite(temperature_c):
            self._power = 0.0
            return 0.0
        if not self._started:
            observer.start_unheated(temperature_c)
            self._started = True
        observer.correct(float(temperature_c), door)

        now_c, gain = float(setpoints_c[0]), observer.adaptation.gain
        gap_c = max(now_c - temperature_c, 0.0)
        known, door_load = observer.known(door, situation.empty)
        planner.look_ahead(situation.ahead, observer.chambers.lateness, observer.adaptation.late)
        power = planner.power(
            known, gain * self._power, gain, setpoints_c, self._offset_c(gap_c, door)
        )
        if door_load > 0:
            known[LOAD] -= door_load
            peak_c = LOADING_PEAK_C if situation.empty else DOOR_PEAK_C
            power = min(power, planner.most_power(known, now_c + peak_c - DOOR_DOUBT * gap_c))
        self._power = power / gain
        return self._model.heater_for(self._power)

    def _offset_c(self, gap_c: float, door: bool) -> float:
        """How far from the setpoint to aim, with the reading this far under it.

        The model's error grows with the rise that the probe has yet to confirm.
        """
        offset_c = 0.0 if door else -self._untried_share * max(gap_c - TRIED_C, 0.0)
        if not self._situation.empty:
            return offset_c
        lead_c = min(LEAD_GAIN * gap_c, LEAD_C, LEAD_C - EMPTY_UNTRIED_SHARE * (gap_c - 4))
        return min(lead_c, LEAD_C + offset_c)

    def applied(self, heater: float, *, learn: bool = True) -> None:
        self._power, self._learn = self._model.power(heater), learn

    def start(self, temperature_c: float, heater: float) -> None:
        self._power, self._learn, self._started = self._model.power(heater), True, True
        self._observer.start(temperature_c, self._power)

    def diagnostics(self) -> Mapping[str, float]:
        observer = self._observer
        here, adaptation = observer.air.chamber.model, observer.adaptation
        return {
            "gain_c": adaptation.gain * here.gain_c,
            "dead_time_s": max(here.dead_time_s + adaptation.late * self._period_s, 0.0),
            "load_c": observer.load / observer.air.per_rise,
            "noise_c": observer.upsets.noise_variance**0.5,
        }
