"""Steps a run's controller, tells it what the recipe knows, and hands over to it after a gap."""

from dryd.api import Airflow, Capabilities, Sample, Setpoints, Situation, ThermalModel
from dryd.tick.guards import GuardedController

HOLDING_LAG_S = 120.0
MOST_UNHEATED_S = 60.0


class AirControl:
    def __init__(
        self, controller: GuardedController, model: ThermalModel, device: Capabilities
    ) -> None:
        self.controller = controller
        self.model = self._here = model
        self.load_power = 0.0  # recent heater output beyond what the empty dryer would need
        self.gap_s: float | None = None  # set until the controller has taken over after one
        self._device = device

    def driven(self, airflows: tuple[Airflow, ...]) -> tuple[Airflow, ...]:
        """What dryd does not drive stays as it was when the dryer was tuned."""
        fan, vent = self._device.fan, self._device.vent
        if fan and vent:
            return airflows
        return tuple(
            Airflow(a.periods, a.fan if fan else 1, a.vent if vent else 1) for a in airflows
        )

    def heater(
        self,
        temperature_c: float,
        setpoints_c: Setpoints,
        situation: Situation,
        sample: Sample,
        learn: bool,
        tracking: bool,
    ) -> float:
        period_s, (_, fan, vent) = self._device.period_s, situation.ahead[0]
        if (fan, vent) != (self._here.fan, self._here.vent):
            self._here = self.model.at(fan, vent)
        empty_dryer = self._here.holding_heater(temperature_c)
        if self.gap_s is not None:
            # The air may have cooled meanwhile, so only the load's share of the power carries over.
            holding = min(max(empty_dryer + self.load_power, 0.0), 1.0)
            off_s = self.gap_s - (self._device.heat_ends_after_s or 0.0)
            unheated = round(min(off_s, self._here.dead_time_s, MOST_UNHEATED_S) / period_s)
            steady = Situation(fan, vent, situation.ahead[:1])
            self.controller.take_over(temperature_c, holding, unheated, steady)
            self.gap_s = None
        elif learn and tracking:
            excess = sample.heater - empty_dryer
            self.load_power += (excess - self.load_power) * period_s / HOLDING_LAG_S
        return self.controller.control(temperature_c, setpoints_c, situation, sample.heater, learn)
