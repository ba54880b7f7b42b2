"""Runs the rules that need a thermal model, and keeps their state in one place."""

from dryd.api import PERIOD_S, Inhibit, Json, Problem, Sample, ThermalModel
from dryd.safety.dead_heater import DeadHeater, Test
from dryd.safety.expectation import WORST_RATIO, Expectation
from dryd.safety.frozen_probe import STILL_S, FrozenProbe
from dryd.safety.heat_balance import HeatBalance, Timing
from dryd.safety.open_door import BACK_C, OpenDoor
from dryd.safety.shorted_relay import ShortedRelay
from dryd.safety.verdict import Demand

OVER_C = 4.0  # over the setpoint, where a rising reading gets no more heat
SETTING_STEP = 0.05  # of fan or vent, past which it is another dryer
ALARM_S = 300.0
EXCESS_RATIO = 1.45
ROOM_C = 10.0  # how far today's room may be from the model's

_PASSING = Inhibit.WEIGHING | Inhibit.NO_COMMAND  # the board has set fan and vent for a moment

DOOR_OPEN = Problem(
    "door_open",
    f"The door has been open for over {ALARM_S / 60:.0f} min, so the heater is held back and the "
    "air is under its setpoint. Shut the door, or check its switch.",
)
HEAT_MISSING = Problem(
    "heat_missing",
    f"For over {ALARM_S / 60:.0f} min the dryer has lost far more heat than it should, so the "
    "heater is held back and the air may be under its setpoint. Check that the door is shut and "
    "that the control probe is fully in the air stream.",
)
EXCESS_POWER = Problem(
    "excess_power",
    f"The dryer needs over {EXCESS_RATIO:g} times the power that its model allows for a wet load. "
    "Check the door, its seal, the heater and the control probe, or run `dryd autotune` again.",
)


class ModelWatch:
    def __init__(self) -> None:
        self._timing: Timing | None = None
        self._balance = HeatBalance()
        self.begin_run()

    def use_model(self, model: ThermalModel | None) -> None:
        fan = self._expected.fan if self._expected else 1.0  # until a sample gives it
        self._timing = Timing(model, fan) if model else None

    def begin_run(self) -> None:
        """Forget all but the heat that is still in the dryer."""
        self.alarm: Problem | None = None
        self._expected: Expectation | None = None
        self._relay = ShortedRelay()
        self._probe = FrozenProbe()
        self._door = OpenDoor()
        self._heater = DeadHeater()
        self._trusted = False
        self._holding_c = 0.0
        self._excess_s = self._open_s = 0.0

    def estimate_c(self, last_c: float) -> float:
        """The reading that should follow this one."""
        balance = self._balance
        if not (self._timing and self._expected and self._door.balanced):
            return last_c
        unexplained_c = self._expected.stored_c(balance.heat_c, balance.rise_c) - balance.stored_c
        warming_c = balance.warming_c + unexplained_c
        return last_c + warming_c * PERIOD_S / self._timing.model.air_lag_s

    def observe(
        self,
        time_s: float,
        sample: Sample,
        temperature_c: float,
        demand: Demand,
        *,
        measured: bool,
        doubted: bool,
    ) -> Problem | None:
        """`demand` is the one in force, and `doubted` says that another probe disagrees."""
        if self._timing is None:
            return None
        timing, expected = self._at_settings(self._timing, sample)
        balance, probe, door = self._balance, self._probe, self._door
        balance.observe(timing, time_s, temperature_c, sample.heater)
        if measured:
            probe.observe(timing, balance, expected, sample.heater)

        setpoint_c = demand.setpoint_c if demand.heating else None
        short_c = 0.0 if setpoint_c is None else setpoint_c - temperature_c
        doubted = doubted or (probe.stuck and demand.heating)
        suspect = door.measure(balance, expected, short_c) or doubted or bool(sample.door_open)
        if door.capped:
            self._heater.observe(timing, balance, sample.heater, self._holding_c)
        if setpoint_c is not None:
            self._chase(short_c, suspect, sample, demand)
        self._trusted = self._heater.answering and not doubted and not sample.door_open

        if suspect or not door.balanced:
            expected.distrust()
        else:
            expected.learn(balance)
        self.alarm = self._alarm(expected, sample) if setpoint_c is not None else None
        if self._heater.failed:
            return self._no_answer()
        return self._relay.observe(balance, expected.least_loss, setpoint_c)

    def limit(self, heater: float, setpoint_c: float) -> tuple[float, bool]:
        """The heater that is allowed, and whether the controller may learn from what follows."""
        timing, expected, balance, door = self._timing, self._expected, self._balance, self._door
        if timing is None or expected is None:
            return heater, True
        model, allowed = timing.model, heater
        if balance.reading_c > setpoint_c + OVER_C and balance.warming_c > 0:
            allowed = 0.0
        if self._excess_s > ALARM_S:
            worst_c = WORST_RATIO * expected.loaded_c(setpoint_c - model.ambient_c)
            allowed = min(allowed, model.holding_heater(model.ambient_c + worst_c))
        if door.capped:
            self._holding_c = door.cap_c(model, balance, expected, setpoint_c, self._trusted)
            cap = model.holding_heater(model.ambient_c + self._holding_c)
            tested = self._heater.heater(cap)
            allowed = min(allowed, cap) if tested is None else tested
        if door.balanced:
            allowed = self._probe.limit(timing, balance, expected, setpoint_c, allowed)
        door.binding = allowed < heater
        # A controller that never learns would stop short of the cap, and so of the setpoint.
        free = self._trusted and allowed == heater
        return allowed, (door.balanced or free) and not self._probe.nudging

    def save(self) -> Json:
        test = self._heater.test
        return {
            "balance": {**vars(self._balance)},
            "expected": self._expected and {**vars(self._expected)},
            "relay": {**vars(self._relay)},
            "probe": {**vars(self._probe)},
            "door": {**vars(self._door)},
            "heater": {**vars(self._heater), "test": test and {**vars(test)}},
            "holding_c": self._holding_c,
            "excess_s": self._excess_s,
        }

    def restore(self, state: Json) -> None:
        test = state["heater"]["test"]
        self._balance = HeatBalance(**state["balance"])
        self._expected = state["expected"] and Expectation(**state["expected"])
        self._relay = ShortedRelay(**state["relay"])
        self._probe = FrozenProbe(**state["probe"])
        self._door = OpenDoor(**state["door"])
        self._heater = DeadHeater(**{**state["heater"], "test": test and Test(**test)})
        self._holding_c, self._excess_s = state["holding_c"], state["excess_s"]
        self.use_model(self._timing.model if self._timing else None)

    def _at_settings(self, timing: Timing, sample: Sample) -> tuple[Timing, Expectation]:
        expected = self._expected or Expectation()
        moved = max(abs(sample.fan - expected.fan), abs(sample.vent - expected.vent)) > SETTING_STEP
        if self._expected is None or (moved and not sample.inhibits & _PASSING):
            self._expected = expected
            expected.set_air(timing.model, sample.fan, sample.vent)
            timing = self._timing = Timing(timing.model, sample.fan)
        return timing, expected

    def _chase(self, short_c: float, suspect: bool, sample: Sample, demand: Demand) -> None:
        """Cap the heater on suspicion, and look for an answer for as long as that lasts."""
        door, probe = self._door, self._probe
        if suspect and not door.capped:
            self._heater = DeadHeater()
        door.observe(suspect, self._heater.answering, short_c)
        if door.balanced:
            self._heater.test = None
        elif short_c > BACK_C or probe.stuck:
            self._heater.wait(
                self._balance,
                door=demand.door_expected or bool(sample.door_open),
                urgent=probe.stuck and probe.still_s >= STILL_S,
            )

    def _alarm(self, expected: Expectation, sample: Sample) -> Problem | None:
        self._open_s = self._open_s + PERIOD_S if sample.door_open else 0.0
        rise_c = self._balance.rise_c
        excess = expected.heat_c(0, rise_c) > EXCESS_RATIO * expected.loaded_c(rise_c)
        excess_s = self._excess_s + (PERIOD_S if excess else -PERIOD_S)
        self._excess_s = min(max(excess_s, 0.0), 2 * ALARM_S)
        if self._door.missing_s > ALARM_S:
            return DOOR_OPEN if self._open_s > ALARM_S else HEAT_MISSING
        lasting_s = 0.0 if self.alarm is EXCESS_POWER else ALARM_S  # so that it does not flicker
        return EXCESS_POWER if self._excess_s > lasting_s else None

    def _no_answer(self) -> Problem:
        reading_c, still_s = self._balance.reading_c, self._probe.still_s
        if still_s >= STILL_S and self._balance.rise_c > ROOM_C:
            return Problem(
                "probe_frozen",
                f"The control probe has read exactly {reading_c:.2f} °C for {still_s:.0f} s, even "
                "with the heater switched off and then to full power. Replace the probe.",
            )
        return Problem(
            "dead_heater",
            f"The control probe reads {reading_c:.1f} °C after {self._door.missing_s:.0f} s of "
            "missing heat, and did not answer a pulse at full power. Check that the probe is "
            "in the air stream, then the heater, its fuse, its relay and the thermal cut-out.",
        )
