"""The observer's matrices at one airflow.

Beside the chamber's states it follows an eddy at the probe, which must not be answered; the mains,
whose swings reach the air through the element; and the fading of a fresh batch's load as it warms.
"""

from math import ceil, exp

import numpy as np

from dryd.thermal.chamber import EDDY_S, LOAD, STATES, Chamber
from dryd.thermal.discrete import PROBE
from dryd.thermal.horizon import load_per_degree
from dryd_plugins.controllers.mpc.temper import temper_for
from dryd_plugins.controllers.mpc.upsets import QUIETEST_C

# Rows: the states that are filtered, then the load as so far accepted, and the heat arriving.
EDDY, MAINS, SWELL, FADING, ACCEPTED, HEAT = range(STATES, STATES + 6)
FILTERED = ACCEPTED

QUIET_S = 30.0  # about how long the filter takes to follow the load of a quiet dryer
UPSET_AGE_S = 10.0  # an upset has begun within this time before it is noticed
UPSET_C_PER_S = 0.0013  # the change in the air's slope that one unit of strength stands for
MAINS_S = 120.0
FADING_S = 400.0
EDDY_SHARE = 0.5  # of the fit's figure, which holds the model's own errors too
LEAST_EDDY_C = 0.05


class Dynamics:
    def __init__(self, chamber: Chamber, period_s: float, offsets: range, history: int) -> None:
        here = chamber.model
        self.chamber, temper = chamber, temper_for(here)
        # The load that holds the air 1 °C down, and that which takes it there before heat can come.
        self.per_rise = 1 / (here.gain_c * chamber.film)
        self.per_degree = load_per_degree(here, here.response_s + UPSET_AGE_S) / chamber.film

        step = self.step = np.zeros((HEAT + 1, HEAT + 1))
        step[:STATES, :STATES] = chamber.transition
        step[:STATES, HEAT] = step[:STATES, SWELL] = chamber.heat
        step[PROBE, EDDY], step[EDDY, EDDY] = 1 - step[PROBE, PROBE], exp(-period_s / EDDY_S)
        step[SWELL, SWELL], step[SWELL, MAINS] = chamber.kept, 1 - chamber.kept
        step[MAINS, MAINS] = exp(-period_s / MAINS_S)
        step[LOAD, FADING], step[FADING, FADING] = period_s, exp(-period_s / FADING_S)
        step[ACCEPTED, ACCEPTED] = 1
        own = step[:FILTERED, :FILTERED]
        self.transposed = own.T.copy()

        delays = np.maximum(chamber.delay + np.array(offsets), 0)
        self.arriving = np.maximum(1 - np.abs(np.arange(history) - delays[:, None]), 0)

        per_slope = UPSET_AGE_S * load_per_degree(here, UPSET_AGE_S) / chamber.film
        self.wander = (QUIETEST_C * per_slope * period_s / QUIET_S**2) ** 2
        self.wander += (temper.wander_c * self.per_rise) ** 2 * period_s
        self.mains = temper.mains**2 * (1 - step.item(MAINS, MAINS) ** 2)
        eddy_c = here.eddy_c and max(EDDY_SHARE * here.eddy_c, LEAST_EDDY_C)
        self.drift = np.zeros((HEAT + 1, FILTERED))
        self.drift[EDDY, EDDY] = eddy_c**2 * (1 - step[EDDY, EDDY] ** 2)

        # The covariance after a unit step in load at an unknown moment a little while ago.
        states = [own[:, LOAD]]
        while len(states) < ceil(UPSET_AGE_S / period_s):
            states.append(own @ states[-1])
        self.upset = np.transpose(states) @ np.array(states) / len(states)
        self.upset *= (UPSET_C_PER_S * per_slope) ** 2 * min(period_s, 1.0)
