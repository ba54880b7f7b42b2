"""How boldly to act on a model. One from autotune has its lags told apart and its noise measured;
one from a log of the heater alone has neither."""

from typing import NamedTuple

from dryd.api import ThermalModel


class Temper(NamedTuple):
    first_gain: float  # over the model's: too high a guess heats late, and too low overshoots
    gain_spread: float
    airflow_doubt: float  # of what a change of fan or vent does
    wander_c: float  # of the load in each √s, as the steady drop that it would cause
    mains: float  # the spread of the heater's power
    move_s: float
    smooth_s: float
    smooth_share: float  # of the element's and the probe's lags
    element_filter: float  # how far a slow element is trusted to smooth the heater's moves
    untried_share: float  # of a large rise, which is not planned for until the probe has seen it


MEASURED = Temper(1.0, 0.07, 0.05, 0.08, 0.02, 1.0, 1.0, 0.0, 0.5, 0.1)
ROUGH = Temper(1.1, 0.15, 0.5, 0.0, 0.0, 1.9, 1.5, 0.1, 0.0, 0.3)


def temper_for(model: ThermalModel) -> Temper:
    return MEASURED if model.airflow_measured else ROUGH
