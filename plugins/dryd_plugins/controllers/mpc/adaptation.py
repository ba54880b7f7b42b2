"""Learns the dryer's present gain and dead time from how it answers the heater.

The observer's filter is linear, so what is news to it in the reading equals the gain times what is
news to it in the model's own response, delayed by the true dead time, plus noise. That is a
regression with one coefficient for each candidate dead time, and the best fit wins. Slow changes
of load cancel out of it, as the filter has already followed them.
"""

from math import ceil, exp

import numpy as np

from dryd.api import ThermalModel
from dryd_plugins.controllers.mpc.qp import Vector
from dryd_plugins.controllers.mpc.temper import temper_for

GAIN_RANGE = (0.4, 2.5)
# Shares of the whole response time, since a change in a short lag looks like one of dead time.
DELAY_RANGE = (0.5, 1.2)
DELAY_SPREAD = 0.15
SLOW_S = 15.0  # news that lasts longer than this is ignored
BEST_GAIN_ERROR = 0.02  # evidence beyond this precision pushes older evidence out
MEMORY_S = 100.0  # but no faster than this


class Adaptation:
    def __init__(self, model: ThermalModel, period_s: float) -> None:
        response = 1 + (model.dead_time_s + model.element_lag_s + model.probe_lag_s) / period_s
        stride = max(1, round(response / 40))
        below, above = (ceil(share * response / stride) for share in DELAY_RANGE)
        self.choice = min(below, int(model.dead_time_s / period_s) // stride)
        # Each candidate's dead time is this many periods over the model's.
        self.offsets = range(-self.choice * stride, above * stride + 1, stride)
        temper = temper_for(model)
        self._first, self._spread = temper.first_gain, temper.gain_spread
        self.gain, self.late = self._first, 0
        self._doubt = (np.array(self.offsets) / (DELAY_SPREAD * response)) ** 2
        self._least_kept = exp(-period_s / MEMORY_S)
        self._slow_rate = 1 - exp(-period_s / (SLOW_S + 2 * period_s))
        self._slow_c = np.zeros(1 + len(self.offsets))
        self._squares = np.zeros(len(self.offsets))
        self._products = np.zeros(len(self.offsets))

    def forget(self) -> None:
        """Keep what has been learnt, and drop the recent past."""
        self._slow_c[:] = 0

    def learn(self, news_c: Vector, variance: float, doubt: float) -> None:
        """Take in one period's news: in the reading, then in each candidate's response."""
        # Slow news speaks of the walls and the product. Stability hangs on the quick answer.
        quick_c = news_c - self._slow_c
        self._slow_c += self._slow_rate * quick_c
        if quick_c.item(1 + self.choice) ** 2 < variance / 4:  # next to nothing to learn
            return
        seen_c, expected_c = quick_c.item(0), -quick_c[1:]
        weighted = expected_c / (variance + doubt)
        self._squares += weighted * expected_c
        self._products += weighted * seen_c
        # Forgetting only as evidence arrives, it stays as sure through days of a steady hold.
        evidence = self._squares.item(self.choice) * BEST_GAIN_ERROR**2
        if evidence > 1:
            kept = max(1 / evidence, self._least_kept)
            self._squares *= kept
            self._products *= kept
        squares = self._squares + self._spread**-2
        products = self._products + self._spread**-2 * self._first
        gains = np.minimum(np.maximum(products / squares, GAIN_RANGE[0]), GAIN_RANGE[1])
        self.choice = int((gains * (gains * squares - 2 * products) + self._doubt).argmin())
        self.gain, self.late = gains.item(self.choice), self.offsets[self.choice]
