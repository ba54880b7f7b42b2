"""Gravimetry, carried between and beyond the weighings by a learnt drying curve.

The curve gives the moisture and rate now, and the time to the target. It has no say in what is
confirmed, so a run ends on measurements alone. Any model that can draw a drying curve can guide
this estimator: pass the curve as an earlier run.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from dryd.api import Batch, Estimate, Interval, Observation, Outlook, PastCurve, Product
from dryd.drying.curve import DryingCurve
from dryd.drying.moisture import moisture_of
from dryd.weighing.air import warmth
from dryd.weighing.screening import INITIAL_S
from dryd_plugins.estimators.gravimetric.gravimetry import Gravimetry, Reading, mean_interval
from dryd_plugins.estimators.kinetics.drying_pace import (
    Belief,
    curve_in_air,
    learn_product,
    learn_run,
)
from dryd_plugins.estimators.kinetics.forecast import Forecast, progress_of

_UPDATE_S = 15.0
_LOOK_AHEAD_S = 60.0
_MOST_POINTS = 80
_FIRST_FIT_S = 300.0
_REFIT_PROGRESS = 0.1
_REFIT_TIME_FACTOR = 1.2
_OFFSET_MEMORY_S = 1800.0


class Learnt(NamedTuple):
    product: Belief | None
    forecast: Forecast


class _Carried(NamedTuple):
    """A sample's last weighing, and how far the curve has taken it since."""

    reading: Reading
    dry_g: float
    initial_db: float
    weighed: float  # progress
    pace: float  # relative to the sample that the curve was fitted to
    clock_s: float  # since the weighing, at that pace

    def water_g(self, progress: float) -> float:
        return self.dry_g * self.initial_db * math.exp(-progress)

    def moisture_db(self, forecast: Forecast, doubt: float) -> Interval:
        reading = self.reading
        assert reading.dry is not None
        value, low, high = (
            reading.dry.moisture_db(
                reading.mass_g
                - self.water_g(self.weighed)
                + self.water_g(forecast.after(self.weighed, self.clock_s * factor)),
                reading.error_g,
            )
            for factor in (1.0, doubt, 1 / doubt)
        )
        return Interval(value.value, low.low, high.high)


def _by_lead(readings: Sequence[Reading]) -> list[tuple[Reading, float, float]]:
    """Each with its dry mass and initial moisture: the load cell first, then from wet to dry."""
    known = [
        (reading, dry_g, moisture_of(reading.initial_g, dry_g))
        for reading in readings
        if reading.dry and reading.initial_g
        if reading.initial_g > (dry_g := reading.dry.mass_g.value)
    ]
    return sorted(known, key=lambda each: (each[0].by_hand, -each[0].mass_g / each[1]))


def _learn(curve: DryingCurve, past: Sequence[PastCurve], product: Belief | None) -> Learnt:
    product = product or learn_product(past)
    return Learnt(product, Forecast(learn_run(curve, product)))


class Kinetics:
    def __init__(self, product: Product, past: Sequence[PastCurve] = ()) -> None:
        self._gravimetry = Gravimetry(product)
        self._air = self._gravimetry.air
        self._past = tuple(past)
        self._learnt: Learnt | None = None
        self._refit_due = False
        self._next_refit = (_FIRST_FIT_S, 0.0)  # at this time, or at this share
        self._estimate: Estimate | None = None
        self._measured: Estimate | None = None
        self._valid_s = -math.inf
        self._looked_s = -math.inf
        self._time_s: Interval | None = None
        self._setpoint: tuple[float, float | None] = (0.0, None)  # when last seen
        self._offset = 0.0  # warmth by which the air has been missing it

    def observe(self, observation: Observation) -> None:
        points = self._gravimetry.take(observation)
        if not points or not (initial_g := self._gravimetry.tray.initial_g):
            return
        drying_s, share = points[-1].drying_s, points[-1].mass_g / initial_g
        if drying_s >= self._next_refit[0] or share <= self._next_refit[1]:
            self._refit_due = True

    def weighed(self, batch: Batch) -> None:
        self._gravimetry.weighed(batch)
        self._refit_due = self._refit_due or bool(batch.weighings or batch.dry_masses_g)
        self._valid_s = self._looked_s = -math.inf

    def refit(self) -> Callable[[], Learnt] | None:
        if not self._refit_due:
            return None
        self._refit_due = False
        self._next_refit = (max(self._gravimetry.drying_s * _REFIT_TIME_FACTOR, _FIRST_FIT_S), 0.0)
        curve = self._curve()
        if curve is None or not (len(curve.drying_s) > 1 or self._past):
            return None
        return partial(_learn, curve, self._past, self._learnt.product if self._learnt else None)

    def refitted(self, result: Learnt) -> None:
        self._learnt, self._past = result, ()
        self._valid_s = self._looked_s = -math.inf

    def estimate(self, outlook: Callable[[], Outlook]) -> Estimate | None:
        measured, now_s = self._gravimetry.estimate(outlook), self._gravimetry.drying_s
        if measured is None or self._learnt is None:
            return measured
        if measured is not self._measured or now_s >= self._valid_s:
            self._measured, self._valid_s = measured, now_s + _UPDATE_S
            self._estimate = self._carry(measured, self._learnt.forecast, outlook)
        return self._estimate

    def _curve(self) -> DryingCurve | None:
        """The load cell's measurements, or else those of the wettest sample."""
        gravimetry = self._gravimetry
        if not (known := _by_lead(gravimetry.readings())):
            return None
        lead, dry_g, initial_db = known[0]
        initial_g = dry_g * (1 + initial_db)
        if lead.by_hand:
            sample = next(sample for sample in gravimetry.samples if sample.name == lead.name)
            points = [(w.drying_s, w.mass_g) for w in sample.weighings]
            points = points[1:] if points[0][0] <= INITIAL_S else points
        else:
            points = [(s, share * initial_g) for s, share in gravimetry.tray.shares[:-1]]
            points.append((lead.drying_s, lead.mass_g))
            water_g = max(lead.mass_g - dry_g, 0.0) * math.exp(-_REFIT_PROGRESS)
            share = (dry_g + water_g) / initial_g if water_g > 0.002 * initial_g else 0.0
            self._next_refit = (self._next_refit[0], share)
        points = points[:: -max(math.ceil(len(points) / _MOST_POINTS), 1)][::-1]
        times_s, masses_g = np.array([(0.0, initial_g), *points]).T
        air_c = np.array(list(map(self._air.mean_c, [0.0, *times_s.tolist()], times_s.tolist())))
        moisture_db = moisture_of(masses_g, dry_g)
        return curve_in_air(times_s, moisture_db, air_c, gravimetry.product.thickness_mm)

    def _carried(self, forecast: Forecast, readings: Sequence[Reading]) -> list[_Carried]:
        """Those samples whose initial moisture is known, the fitted one first."""
        now_s, energy = self._gravimetry.drying_s, forecast.energy_kj_mol
        carried: list[_Carried] = []
        lead_pace = 0.0
        for reading, dry_g, initial_db in _by_lead(readings):
            weighed = progress_of(moisture_of(reading.mass_g, dry_g), initial_db)
            pace = 0.0
            if weighed > 0.05 and len(readings) > 1:
                so_far_s = self._air.elapsed_s(0.0, reading.drying_s, energy)
                pace = forecast.clock_s(weighed) / max(so_far_s, 1.0)
            lead_pace = lead_pace if carried else pace
            pace = min(max(pace / lead_pace, 0.3), 3.0) if pace and lead_pace else 1.0
            clock_s = pace * self._air.elapsed_s(reading.drying_s, now_s, energy)
            carried.append(_Carried(reading, dry_g, initial_db, weighed, pace, clock_s))
        return carried

    def _carry(
        self, measured: Estimate, forecast: Forecast, outlook: Callable[[], Outlook]
    ) -> Estimate:
        gravimetry = self._gravimetry
        now_s, readings = gravimetry.drying_s, gravimetry.readings()
        # A load cell that is being read needs no help with the present.
        current = len(readings) == 1 and not readings[0].by_hand and measured.rate_g_per_s
        looking = now_s - self._looked_s >= _LOOK_AHEAD_S
        carried = self._carried(forecast, readings) if looking or not current else []
        if looking:
            self._time_s = self._look_ahead(forecast, carried, outlook())
            self._looked_s = now_s
        moisture_db, rate = measured.moisture_db, measured.rate_g_per_s
        if carried and not current:
            moisture_db = self._moisture_db(forecast, carried)
            if readings[0].by_hand or rate is None:
                rate = self._rate_g_per_s(forecast, carried)
        time_s, gone_s = self._time_s, now_s - self._looked_s
        if time_s and gone_s:
            ends_s = (time_s.value, time_s.low, time_s.high)
            time_s = Interval(*(max(each_s - gone_s, 0.0) for each_s in ends_s))
        return Estimate(
            moisture_db,
            measured.provisional,
            measured.confirmed_db,
            measured.rounds,
            rate,
            time_s,
            measured.note,
        )

    def _moisture_db(self, forecast: Forecast, carried: Sequence[_Carried]) -> Interval:
        lead, now_s = carried[0], self._gravimetry.drying_s
        since = self._air.mean_warmth(lead.reading.drying_s, now_s)
        doubt = forecast.doubt(lead.weighed, forecast.after(lead.weighed, lead.clock_s), since)
        return mean_interval([each.moisture_db(forecast, doubt) for each in carried])

    def _batch(self, carried: Sequence[_Carried]) -> tuple[Sequence[_Carried], float]:
        """The samples that stand for the whole batch, and how many times heavier that is."""
        if carried[0].reading.by_hand:
            return carried, self._gravimetry.batch_factor([each.reading for each in carried])
        return carried[:1], 1.0

    def _rate_g_per_s(self, forecast: Forecast, carried: Sequence[_Carried]) -> Interval:
        level = warmth(self._air.temperature_c)
        carried, factor = self._batch(carried)
        progresses = [forecast.after(each.weighed, each.clock_s) for each in carried]
        rate = factor * sum(
            each.water_g(progress) * each.pace * forecast.progress_per_s(progress, level)
            for each, progress in zip(carried, progresses, strict=True)
        )
        doubt = forecast.doubt(progresses[0], progresses[0], level)
        return Interval(rate, rate / doubt, rate * doubt)

    def _look_ahead(
        self, forecast: Forecast, carried: Sequence[_Carried], outlook: Outlook
    ) -> Interval | None:
        now_s = self._gravimetry.drying_s
        setpoints = outlook.setpoints or ((0.0, self._air.temperature_c),)
        # An open door or a heavy load keeps the air below its setpoint, and is likely to go on.
        before_s, before_c = self._setpoint
        self._setpoint = (now_s, setpoints[0][1])
        if before_c is not None and setpoints[0][1] is not None and now_s > before_s:
            missed = self._air.mean_warmth(before_s, now_s) - warmth(before_c)
            if abs(setpoints[0][1] - before_c) < 2:
                self._offset -= (missed - self._offset) * math.expm1(
                    (before_s - now_s) / _OFFSET_MEMORY_S
                )
        target_db = outlook.target_db
        if not carried or not target_db:
            return None

        def left_s(each: _Carried) -> float:
            end_s = forecast.clock_s(progress_of(target_db, each.initial_db))
            return (end_s - forecast.clock_s(each.weighed) - each.clock_s) / each.pace

        last = max(carried, key=left_s)
        end = progress_of(target_db, last.initial_db)
        if outlook.rate_g_per_s and outlook.between_c:
            batch, factor = self._batch(carried)
            water_g = factor * sum(each.water_g(0.0) for each in batch)
            start, warmths = (
                forecast.after(last.weighed, last.clock_s),
                map(warmth, outlook.between_c),
            )
            return forecast.time_at_rate(
                start, end, outlook.rate_g_per_s / water_g, last.pace, [*warmths]
            )
        return forecast.time_to(last.weighed, end, last.clock_s, last.pace, setpoints, self._offset)
