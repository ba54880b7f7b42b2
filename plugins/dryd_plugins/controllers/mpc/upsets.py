"""Tells a real upset from noise, a glitch, or the model's own error.

A filter quick enough to catch an opening door would shake the heater all night, and oscillate on a
dryer unlike its model. So the observer is slow, and speeds up only while its surprises lean one way
by more than noise or the heater's own recent moves can explain.
"""

from math import exp, sqrt

QUIETEST_C = 0.03  # the noise of a DS18B20; a better probe earns no more trust
ALARM_SIGMAS = 4.0
DOOR_SIGMAS = 2.0  # while one is expected
LEAN_S = 3.0
NOISE_S = 40.0
USUAL_S = 600.0
MOST_USUAL = 16.0  # times the noise variance, so that a restless dryer is still answered
MODEL_ERROR = 0.3  # the share of the heater's own effect that may be mispredicted
OWN_S = 20.0
GLITCH_C = 0.5
GLITCH_SIGMAS = 5.5


class Upsets:
    def __init__(self, period_s: float, rmse_c: float) -> None:
        self._lean_rate = 1 - exp(-period_s / LEAN_S)
        self._own_rate = 1 - exp(-period_s / OWN_S)
        self._noise_rate = min(period_s / NOISE_S, 0.05)
        self._usual_rate = min(period_s / USUAL_S, 0.01)
        self.noise_variance = self._usual = max(rmse_c, QUIETEST_C) ** 2
        self.forget()

    def forget(self) -> None:
        """Keep what is known of the noise, and drop the recent past."""
        self._lean_c = self._last_c = self._own = 0.0
        self._skipped = False

    def is_glitch(self, surprise_c: float, variance: float) -> bool:
        """Air cannot jump, so a reading that does is believed only if the next one agrees."""
        allowed = GLITCH_C**2 + GLITCH_SIGMAS**2 * (variance + self._last_c**2)
        self._skipped = not self._skipped and (surprise_c - self._last_c) ** 2 > allowed
        return self._skipped

    def strength(self, surprise_c: float, own_c: float, variance: float, door: bool) -> float:
        """How far past the alarm this period is, in squared multiples of the usual lean.

        `own_c` is the part of the news that the heater's moves were expected to bring.
        """
        noise = self.noise_variance
        # From one reading to the next an upset hardly differs, and noise differs fully.
        jitter = min((surprise_c - self._last_c) ** 2 / 2, 9 * noise)
        self._last_c = surprise_c
        self.noise_variance = max(noise + self._noise_rate * (jitter - noise), QUIETEST_C**2)

        own = own_c * own_c
        self._own = max(own, self._own + self._own_rate * (own - self._own))
        rate = self._lean_rate
        self._lean_c += rate * (surprise_c * sqrt(noise / variance) - self._lean_c)
        scale = (2 - rate) / rate  # so that white noise gives a level equal to its variance
        level = scale * self._lean_c**2
        usual = min(max(self._usual, noise), MOST_USUAL * noise)
        self._usual = usual + self._usual_rate * (min(level, 9 * usual) - usual)
        sigmas = DOOR_SIGMAS if door else ALARM_SIGMAS
        return (level - scale * MODEL_ERROR**2 * self._own) / usual - sigmas**2

    def doubt(self) -> float:
        """Variance that the filter does not know of, by which to discount a lesson."""
        unexplained = max(self._lean_c**2 - self.noise_variance, 0.0)
        return unexplained + (MODEL_ERROR / 3) ** 2 * self._own
