"""Tuning rules: from a thermal model to PID gains."""

from typing import NamedTuple

from dryd.api import ThermalModel

NOISE_GAIN = 0.18
"""The most power, 0 to 1, that a sudden 1 °C may move: about 1 % for a step of a DS18B20."""


class Gains(NamedTuple):
    """u = kp e + ki ∫e dt + kd de/dt, with u from 0 to 1, e in °C and t in seconds."""

    kp: float
    ki: float
    kd: float


class Reduced(NamedTuple):
    """gain_c exp(-delay_s s) / ((lag_s s + 1) (second_lag_s s + 1))"""

    gain_c: float
    lag_s: float
    second_lag_s: float
    delay_s: float

    @property
    def response_s(self) -> float:
        """How long a reading takes to answer the heater."""
        return self.delay_s + self.second_lag_s


def reduce_model(model: ThermalModel, period_s: float) -> Reduced:
    """The dryer over the few minutes that matter to feedback, by Skogestad's half rule.

    The walls barely move in that time, so they act as one more loss. The trays are partly a loss
    and partly a store, in the shares that they have at the pace of the loop.
    """
    pace = model.tray_lag_s / (0.5 * model.response_s + period_s)
    stored = 1 / (1 + pace**2)
    loss = model.direct_loss + model.wall_coupling + model.tray_coupling * (1 - stored)
    air_s = (model.own_lag_s + model.air_lag_s * model.tray_share * stored) / loss
    third, second, first = sorted((air_s, model.element_lag_s, model.probe_lag_s))
    delay_s = model.dead_time_s + (third + period_s) / 2
    return Reduced(model.gain_c / loss, first, second + third / 2, delay_s)


def simc(model: ThermalModel, period_s: float) -> Gains:
    """Skogestad's rule, slowed where it would pass too much probe noise to the heater."""
    gain_c, lag_s, second_lag_s, delay_s = reduce_model(model, period_s)
    # The filter undoes part of the derivative, so half of the second lag still counts as delay.
    loop_s = 2 * delay_s + second_lag_s / 2
    loop_s = max(loop_s, (lag_s + second_lag_s) / (gain_c * 0.4 * NOISE_GAIN))
    series_gain = lag_s / (gain_c * loop_s)
    integral_s = min(lag_s, 6 * loop_s)
    return Gains(
        kp=series_gain * (1 + second_lag_s / integral_s),
        ki=series_gain / integral_s,
        kd=series_gain * second_lag_s,
    )


def cohen_coon(model: ThermalModel, period_s: float) -> Gains:
    """The paper's equation 7. It aims at quarter-amplitude decay, so it overshoots far."""
    gain_c, lag_s, second_lag_s, delay_s = reduce_model(model, period_s)
    lag_s += second_lag_s / 2
    delay_s += second_lag_s / 2
    ratio = delay_s / lag_s
    kp = (4 / 3 + ratio / 4) / (gain_c * ratio)
    integral_s = delay_s * (32 + 6 * ratio) / (13 + 8 * ratio)
    derivative_s = delay_s * 4 / (11 + 2 * ratio)
    return Gains(kp, kp / integral_s, kp * derivative_s)


def derivative_filter_s(gains: Gains) -> float:
    """An eighth of the derivative time, or longer if probe noise needs it."""
    return gains.kd / min(8 * gains.kp, max(NOISE_GAIN - gains.kp, gains.kp))
