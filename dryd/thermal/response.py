"""What a model would have read during a log: the inner loop of identification."""

from math import ceil

import numpy as np

from dryd.api.thermal import ThermalModel
from dryd.thermal.discrete import AIR, PROBE, WALL, discretise
from dryd.thermal.heat_log import MAX_READINGS, HeatLog, Series


class Responses:
    """Convolves on an even grid, which holds every reading if their stamps are even too."""

    def __init__(self, log: HeatLog) -> None:
        self._log = log
        steps_s = np.diff(log.time_s)
        usual_s = float(np.median(steps_s[steps_s > 0]))
        self.period_s = max(
            usual_s / ceil(600 * usual_s / log.duration_s), log.duration_s / MAX_READINGS
        )
        self._grid_s = np.arange(ceil(log.duration_s / self.period_s) + 1) * self.period_s
        self._size = 1 << (2 * len(self._grid_s) - 1).bit_length()
        self._exponent = 1.0
        self._spectrum = self._power_spectrum(self._exponent)

    def _power_spectrum(self, exponent: float) -> Series:
        """Of the mean power in each cell of the grid, so that no pulse between cells is lost."""
        edges_s = np.append(self._log.heater_time_s, self._grid_s[-1] + self._log.heater_time_s[-1])
        energy = np.append(0, np.cumsum(self._log.heater**exponent * np.diff(edges_s)))
        power = np.diff(np.interp(self._grid_s, edges_s, energy)) / self.period_s
        return np.fft.rfft(power, self._size).view(float)

    def of(self, model: ThermalModel, warm_start: bool) -> Series:
        """Columns, at the log's times: the rise due to its heater, then any left from before it.

        There are two ways to start warm: held steady until the log began, or off for a while
        with heat still in the walls.
        """
        system = discretise(model, self.period_s)
        count = len(self._grid_s)
        # Row k turns a state into the reading k periods later. Each pass doubles the rows.
        ahead, leap = np.eye(len(system.transition))[[PROBE]], system.transition
        while len(ahead) < count:
            ahead, leap = np.concatenate([ahead, ahead[: count - len(ahead)] @ leap]), leap @ leap
        pulse = np.zeros(count + system.delay + 2)
        pulse[system.delay + 1 : -1] = ahead @ system.newer
        pulse[system.delay + 2 :] += ahead @ system.older
        pulse = pulse[:count]

        if model.power_exponent != self._exponent:
            self._exponent = model.power_exponent
            self._spectrum = self._power_spectrum(self._exponent)
        spectrum = np.fft.rfft(pulse, self._size) * self._spectrum.view(complex)
        columns = [np.fft.irfft(spectrum)[:count]]
        if warm_start:
            columns.append(model.gain_c - np.cumsum(pulse))
            if coupling := model.wall_coupling:
                walls_only = ahead[:, WALL] * (1 + coupling) / coupling
                columns.append(walls_only + ahead[:, AIR] + ahead[:, PROBE])
        return np.array([np.interp(self._log.time_s, self._grid_s, c) for c in columns]).T
