"""A dryer that is not the STM32 board: any period, named probes, and time that waits for the host.

    await rig.start(PacedDevice(3.0), seconds=10)
    await rig.autotune()
    await rig.run(HOLD, controller="mpc")
    rig.board.faults.add("dead-heater")

`air_c` is the true temperature, and `history` holds (time, air, heater) for every sample.
"""

from dataclasses import replace
from random import Random

from dryd.api import Capabilities, Hello, Probe, ProbeStatus, Sample, Takes, ThermalModel
from dryd.thermal.plant import Plant

MODEL = ThermalModel(gain_c=140.0, air_lag_s=76.4, dead_time_s=25.0)
FAULTS = {
    *("dead-heater", "shorted-relay", "door", "cable-pulled"),
    *("frozen-probe", "lost-probe", "probe-out", "probe-half-out"),
}
STEP_S = 0.5  # of the physics; a period is a whole number of these
HOST_UPTIME_S = 5000.0


def capabilities(period_s, takes="power", **changes):
    """By default it has no clock, fan or vent. One that takes power has a contactor."""
    power = takes == Takes.POWER
    plain = Capabilities(
        period_s, takes, 3 * period_s if power else None, reports_heater=power, contactor=power
    )
    return replace(plain, **changes)


class PacedDevice:
    def __init__(self, period_s, takes="power", model=MODEL, probes=("PV",), seed=0, **changes):
        self.capabilities = capabilities(period_s, takes, **changes)
        self.period_s = period_s  # change it, and the device breaks its word
        self.faults = set()
        self.commands = []
        self.history = []
        self.time_s = 0.0
        self._plant = Plant(model, STEP_S)
        self._probes = probes
        self._random = Random(seed)
        self._command, self._commanded_s = None, 0.0
        self._greeted = False
        self._control_c = None
        self._outside = self._integral = 0.0

    @property
    def air_c(self):
        return self._plant.air_c

    def clock(self):
        """The host's monotonic clock, in a world that runs as fast as it is asked to."""
        return HOST_UPTIME_S + self.time_s

    async def open(self):
        if "cable-pulled" in self.faults:
            self.pass_unheard(self.period_s)
            raise OSError("the cable is pulled")
        self._greeted = False

    async def receive(self):
        assert self.faults <= FAULTS
        if "cable-pulled" in self.faults:
            raise OSError("the cable is pulled")
        heater, command = self.pass_unheard(self.period_s), self._in_force()
        self.history.append((self.time_s, self.air_c, heater))
        closed = bool(command and command.contactor)
        sample = Sample(
            uptime_ms=round(self.time_s * 1000) if self.capabilities.clock else 0,
            probes=tuple(map(self._read, range(len(self._probes)))),
            heater=heater if self.capabilities.reports_heater else 0.0,
            fan=command.fan if command and self.capabilities.fan else 0.0,
            vent=command.vent if command and self.capabilities.vent else 0.0,
            contactor=closed,
            contactor_closed=closed,
        )
        hello, self._greeted = [] if self._greeted else [Hello(probes=self._probes)], True
        return [*hello, sample]

    async def send(self, command):
        self.commands.append(command)
        self._command, self._commanded_s = command, self.time_s

    async def close(self):
        pass

    def dropped(self):
        return {}

    def pass_unheard(self, seconds):
        """Return the mean output that the heater was given."""
        outputs = [self._step() for _ in range(round(seconds / STEP_S))]
        return sum(outputs) / max(len(outputs), 1)

    def _in_force(self):
        life_s = self.capabilities.heat_ends_after_s
        return self._command if life_s is None or self.time_s - self._commanded_s < life_s else None

    def _step(self):
        command, model = self._in_force(), self._plant.model
        supplied = not self.capabilities.contactor or bool(command and command.contactor)
        output = self._output(command) if command and supplied else 0.0
        power = float(supplied) if "shorted-relay" in self.faults else output
        if "dead-heater" in self.faults:
            power = 0.0
        if "door" in self.faults:  # it takes the heat that would hold two thirds of the rise
            power = max(power - 0.67 * (self.air_c - model.ambient_c) / model.gain_c, 0.0)
        self._plant.step(power)
        outside = 1.0 if "probe-out" in self.faults else 0.5 * ("probe-half-out" in self.faults)
        self._outside += (outside - self._outside) * STEP_S / 15
        self.time_s += STEP_S
        return output

    def _output(self, command):
        if self.capabilities.takes is Takes.POWER:
            return command.heater
        if command.setpoint_c is None:
            self._integral = 0.0
            return 0.0
        # The oven's own controller: a cautious PI.
        model = self._plant.model
        error = (command.setpoint_c - self._plant.reading_c) / model.gain_c
        self._integral = min(max(self._integral + error * STEP_S / model.air_lag_s, 0.0), 1.0)
        return min(max(error + self._integral, 0.0), 1.0)

    def _read(self, index):
        true_c = self._plant.reading_c
        if index == 0:
            true_c += self._outside * (self._plant.model.ambient_c - true_c)
        reading_c = round(16 * self._random.gauss(true_c, 0.03)) / 16
        if index:
            return Probe(reading_c)
        if "lost-probe" in self.faults:
            return Probe(None, ProbeStatus.ABSENT)
        if "frozen-probe" not in self.faults or self._control_c is None:
            self._control_c = reading_c
        return Probe(self._control_c)
