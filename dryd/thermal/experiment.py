"""The open-loop experiment of `dryd autotune`, for a dryer of which nothing is known.

    rest    Heater off, to see that the air is cool and still.
    probe   Low power, doubled now and then for as long as the air hardly answers.
    steps   Each sized, by a rough fit of the log so far, to end at a share of the room between
            the start and the ceiling. Unequal levels show a non-linear regulator, long steps show
            the walls, and their edges show the lags and the dead time.

Whenever the heat on its way could carry the air near the ceiling, the heater goes off until the
air stops rising, and the step goes on at lower power. It aborts as soon as the probe shows less
than the heat already sent must hold, or stands still while the power changes.
"""

from bisect import bisect_left, bisect_right

import numpy as np

from dryd.errors import Failed

REST_S = 60.0
MOST_DRIFT_C_PER_MIN = 0.2
LEAST_ROOM_C = 15.0
MOST_ROOM_C = 50.0  # a high ceiling is no reason to leave the temperatures of drying

FIRST_HEATER = 0.05
BLIND_HEATER = 0.4  # the most power while the probe has shown nothing: it may have fallen out
DOUBLE_EVERY_S = 30.0
NOTICEABLE_C = 0.3
MUST_RISE_C = 2.0
MUST_RISE_WITHIN_S = 180.0

STEP_EDGES_S = (REST_S + MUST_RISE_WITHIN_S, 420.0, 900.0, 1140.0, 1440.0, 1740.0)
STEP_SHARES = (0.4, 0.65, 0.35, 0.75, 0.45)
MOST_GROWTH = 2.5  # of one step over the highest before it
BACK_OFF_SHARE = 0.85
STILL_S = 30.0  # of identical readings, after which the power does not rise
FROZEN_S = 150.0  # the same, since the power last changed

_LAGS_S = np.geomspace(15, 1500, 20)[:, None, None]
_DELAYS_S = np.linspace(0, 120, 16)[None, :, None]


class Experiment:
    """Call `tick` with each reading. It does no I/O and keeps no clock."""

    LONGEST_S = STEP_EDGES_S[-1]

    def __init__(self, ceiling_c: float) -> None:
        self.ceiling_c = ceiling_c
        self.phase = "checking that the dryer is at rest"
        self._began_s = 0.0
        self._times_s: list[float] = []
        self._readings_c: list[float] = []
        self._changes: list[tuple[float, float]] = []  # when the command changed, and by how much
        self._heater = self._highest = 0.0
        self._most_heater = 1.0
        self._start_c = self._room_c = 0.0
        self._response_s: float | None = None  # from first power to a noticeable rise
        self._has_risen = self._backing_off = False
        self._step = 0
        self._moved_s = 0.0
        self._peak_c = self._floor_c = 0.0

    def tick(self, time_s: float, temperature_c: float) -> float | None:
        """The heater command, 0 to 1, or None once finished. Raises `Failed` to abort."""
        if not self._times_s:
            self._began_s = time_s
        now_s = float(time_s - self._began_s)
        self._times_s.append(now_s)
        self._readings_c.append(temperature_c)
        if now_s < REST_S or not self._changes:
            self._rest(now_s, temperature_c)
            return self._heater
        if not temperature_c < self.ceiling_c:
            raise Failed(
                f"the air reached the ceiling of {self.ceiling_c:g} °C: check that the fan runs "
                "and that the heater's relay is not stuck on"
            )
        rise_c = temperature_c - self._start_c
        self._require_rise(now_s - self._changes[0][0], rise_c)
        self._require_answer(now_s, rise_c)
        if now_s >= self.LONGEST_S:
            self.phase = "finished"
            return None
        self._heat(now_s, rise_c)
        return self._heater

    def _rest(self, now_s: float, temperature_c: float) -> None:
        if not self.ceiling_c - temperature_c >= LEAST_ROOM_C:
            raise Failed(
                f"the air is at {temperature_c:.1f} °C, less than {LEAST_ROOM_C:g} °C below the "
                f"ceiling of {self.ceiling_c:g} °C: let the dryer cool, or raise the ceiling"
            )
        if now_s < REST_S:
            return
        drift_c_per_min = 60 * self._slope_c_per_s(REST_S)
        if abs(drift_c_per_min) > MOST_DRIFT_C_PER_MIN:
            raise Failed(
                f"the dryer is not at rest: its air changes by {drift_c_per_min:+.1f} °C a minute "
                "with the heater off. Leave it empty and shut until it is at room temperature, "
                "then try again"
            )
        self._start_c = float(np.mean(self._readings_c))
        self._room_c = min(self.ceiling_c - self._start_c, MOST_ROOM_C)
        self.phase = "probing at low power"
        self._command(now_s, FIRST_HEATER)

    def _require_rise(self, heated_s: float, rise_c: float) -> None:
        if self._response_s is None and rise_c >= NOTICEABLE_C:
            self._response_s = heated_s
        self._has_risen |= rise_c >= MUST_RISE_C
        if not self._has_risen and heated_s >= MUST_RISE_WITHIN_S:
            raise Failed(
                f"the air did not rise {MUST_RISE_C:g} °C in {MUST_RISE_WITHIN_S / 60:g} minutes "
                f"at up to {self._highest:.0%} power: check that the heater has power, that the "
                "door is shut and that the probe is in the air stream"
            )

    def _require_answer(self, now_s: float, rise_c: float) -> None:
        if self._readings_c[-1] != self._readings_c[-2]:
            self._moved_s = now_s
        # The highest power made the highest rise, so a share of that power holds a share of it.
        self._peak_c = max(self._peak_c, rise_c)
        held_c = 0.5 * self._peak_c * (self._heater / self._highest) ** 2
        self._floor_c = min(held_c, max(self._floor_c, rise_c / 2))
        changed_s = self._changes[-1][0]
        frozen = self._moved_s < changed_s < now_s - FROZEN_S
        if self._has_risen and (frozen or rise_c < self._floor_c - NOTICEABLE_C):
            raise Failed(
                f"the probe reads {self._readings_c[-1]:.1f} °C and no longer answers the heater: "
                "check that it is in the air stream, that the door is shut and that the heater "
                "has power"
            )

    def _heat(self, now_s: float, rise_c: float) -> None:
        slope_c_per_s = self._slope_c_per_s(10.0)
        coming_c = rise_c + max(slope_c_per_s, 0.0) * (self._response_s or 0.0)
        step = bisect_right(STEP_EDGES_S, now_s) if self._has_risen else 0
        if coming_c > BACK_OFF_SHARE * (self.ceiling_c - self._start_c):
            if not self._backing_off:
                self._backing_off, self._most_heater = True, 0.8 * self._highest
                self.phase = "heater off, to stay under the ceiling"
                self._command(now_s, 0.0)
        elif self._backing_off and slope_c_per_s > 0:
            pass
        elif self._backing_off or step > self._step:
            self._backing_off, self._step = False, max(step, 1)
            heater = self._sized(now_s, STEP_EDGES_S[self._step], STEP_SHARES[self._step - 1])
            self._command(now_s, min(heater, MOST_GROWTH * self._highest, self._most_heater))
            self.phase = f"step {self._step} of {len(STEP_SHARES)}, at {self._heater:.0%} power"
        elif not self._has_risen and now_s - self._changes[-1][0] >= DOUBLE_EVERY_S:
            in_time_c = rise_c + slope_c_per_s * (STEP_EDGES_S[0] - now_s)
            if in_time_c < 2 * MUST_RISE_C:
                most = BLIND_HEATER if self._response_s is None else 1.0
                self._command(now_s, min(2 * self._heater, most))

    def _command(self, now_s: float, heater: float) -> None:
        if self._has_risen and now_s - self._moved_s > STILL_S and heater > self._heater:
            heater = self._heater / 2  # a fall proves the probe as well, and is safe if it fails
        if heater != self._heater:
            self._changes.append((now_s, heater - self._heater))
            self._heater, self._highest = heater, max(self._highest, heater)

    def _slope_c_per_s(self, window_s: float) -> float:
        first = bisect_left(self._times_s, self._times_s[-1] - window_s)
        first = min(first, len(self._times_s) - 2)
        times_s = np.array(self._times_s[first:])
        times_s -= times_s.mean()
        return float(times_s @ self._readings_c[first:] / max(times_s @ times_s, 1e-9))

    def _sized(self, now_s: float, until_s: float, share: float) -> float:
        """The command that brings the air to `share` of its room by `until_s`.

        It fits one lag and a delay over a grid, which is quick enough to run inside a tick.
        """
        times_s = np.append(np.linspace(REST_S, now_s, 40), until_s)

        def unit_step(at_s: float) -> np.ndarray:
            return np.asarray(1 - np.exp(-np.maximum(times_s - at_s - _DELAYS_S, 0) / _LAGS_S))

        shapes = np.sum([size * unit_step(at_s) for at_s, size in self._changes], axis=0)
        rises_c = np.interp(times_s[:-1], self._times_s, self._readings_c) - self._start_c
        seen = shapes[..., :-1]
        match, size = seen @ rises_c, np.square(seen).sum(axis=-1) + 1e-12
        best = np.unravel_index(np.argmax(match * abs(match) / size), match.shape)
        gain_c = max(match[best] / size[best], 1.0)
        missing = share * self._room_c / gain_c - shapes[best][-1]
        heater = self._heater + missing / max(unit_step(now_s)[best][-1], 0.1)
        return round(max(float(heater), 0.0), 3)
