"""The thermal model, run backwards: what heat does the reading imply?

Every heat is in °C: the steady rise over the room that it would hold. The model says

    stored + rise = heat        stored = air_lag_s * d(air)/dt + wall_coupling * (air - wall)

The left side needs only the reading, and the right only the power applied. Both pass through the
same smoothing, so they agree in a healthy dryer whatever the setpoint does.
"""

from dataclasses import dataclass, field
from math import ceil, exp

from dryd.api import PERIOD_S, ThermalModel
from dryd.api.board import LOWEST_HEATING_FAN

EARLY, LATE = 0.6, 1.4  # the true delay, against the model's
LONGEST_GAP_S = 600.0  # past this, little of the old state is left


def response_s(model: ThermalModel) -> float:
    """How long the reading takes to answer the heater."""
    return model.dead_time_s + model.element_lag_s + model.probe_lag_s + 2 * PERIOD_S


def _pull(lag_s: float) -> float:
    return 1 - exp(-PERIOD_S / lag_s) if lag_s else 1.0


class Timing:
    """The model's lags and delays in periods, at one fan speed."""

    def __init__(self, model: ThermalModel, fan: float) -> None:
        self.model = model
        # Slow air takes longer to arrive.
        slower = max(model.fan, LOWEST_HEATING_FAN) / max(fan, LOWEST_HEATING_FAN)
        lags_s = model.element_lag_s + model.probe_lag_s
        early_s = EARLY * model.dead_time_s * min(slower, 1) - (1 - EARLY) * lags_s
        late_s = LATE * model.dead_time_s * max(slower, 1) + (LATE - 1) * lags_s
        self.early = int(max(early_s, 0) / PERIOD_S)
        self.usual = round(model.dead_time_s / PERIOD_S)
        self.late = ceil(late_s / PERIOD_S) + 1
        self.answer_s = late_s + lags_s
        # Heat for this long lifts the reading by as much. Slow parts flatten a short pulse.
        self.pulse_lag_s = model.air_lag_s + 2 * lags_s
        self.element = _pull(model.element_lag_s)
        self.probe = _pull(model.probe_lag_s)
        self.wall = _pull(model.wall_lag_s)
        # A slope times the air lag magnifies the probe's noise, so a slow dryer needs more.
        self.smooth = _pull(max(2.0, model.air_lag_s / 50))


@dataclass
class HeatBalance:
    time_s: float | None = None
    reading_c: float = 0.0
    wall_c: float = 0.0
    smoothed_c: list[float] = field(default_factory=lambda: [0.0, 0.0])
    lagged_c: list[float] = field(default_factory=lambda: [0.0] * 4)  # the heat, stage by stage
    sent_c: list[float] = field(default_factory=list)  # its last stage, newest first

    # The results.
    rise_c: float = 0.0  # of the air over the model's room
    warming_c: float = 0.0  # heat going into the air
    stored_c: float = 0.0  # heat going into the air and the walls
    heat_c: float = 0.0  # heat arriving, by the model
    least_c: float = 0.0  # and over the range of delays
    most_c: float = 0.0

    def observe(self, timing: Timing, time_s: float, reading_c: float, heater: float) -> None:
        if self.time_s is None or not 0 <= time_s - self.time_s <= LONGEST_GAP_S:
            self._start(timing, reading_c, heater)
        else:
            # Nothing heats for long without commands or readings, so a gap had the heater off.
            for left in range(round((time_s - self.time_s) / PERIOD_S), 1, -1):
                self._step(timing, self.reading_c + (reading_c - self.reading_c) / left, 0.0)
        self.time_s = time_s
        self._step(timing, reading_c, heater)

    def _start(self, timing: Timing, reading_c: float, heater: float) -> None:
        heat_c = timing.model.gain_c * heater**timing.model.power_exponent
        self.reading_c = self.wall_c = reading_c
        self.smoothed_c = [reading_c] * 2
        self.lagged_c = [heat_c] * 4
        self.sent_c = [heat_c] * (timing.late + 1)

    def _step(self, timing: Timing, reading_c: float, heater: float) -> None:
        model, smooth = timing.model, timing.smooth
        self.reading_c = reading_c
        once_c, before_c = self.smoothed_c
        once_c += smooth * (reading_c - once_c)
        air_c = before_c + smooth * (once_c - before_c)
        self.smoothed_c = [once_c, air_c]
        self.wall_c += timing.wall * (air_c - self.wall_c)
        self.rise_c = air_c - model.ambient_c
        self.warming_c = model.air_lag_s * (air_c - before_c) / PERIOD_S
        self.stored_c = self.warming_c + model.wall_coupling * (air_c - self.wall_c)

        element, probe, once, twice = self.lagged_c
        element += timing.element * (model.gain_c * heater**model.power_exponent - element)
        probe += timing.probe * (element - probe)
        once += smooth * (probe - once)
        twice += smooth * (once - twice)
        self.lagged_c = [element, probe, once, twice]
        self.sent_c = sent_c = [round(twice, 2), *self.sent_c[: timing.late]]
        oldest = len(sent_c) - 1  # the line is short for a while after the fan slows
        arriving_c = sent_c[min(timing.early, oldest) :]
        self.heat_c = sent_c[min(timing.usual, oldest)]
        self.least_c, self.most_c = min(arriving_c), max(arriving_c)
