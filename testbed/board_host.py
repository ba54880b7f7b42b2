"""A bare host for the simulated board."""

from dryd.api import Command
from dryd.api.units import dry_basis
from dryd.board import HostReceiver, encode
from dryd_plugins.devices.simulator import SimulatedBoard, SimulatorOptions


def answer(sample, **fields):
    usual = {"heater": 0.25, "fan": 1.0, "vent": 1.0, "contactor": True, "ceiling_c": 110.0}
    return Command(sample.boot_id, sample.uptime_ms, **usual | fields)


class Host:
    def __init__(self, *inject, **options):
        self.board = SimulatedBoard(SimulatorOptions(inject=inject, **options))
        self.dryer = self.board.dryer
        self._receiver = HostReceiver()
        self.hello, self.sample = self._receiver.feed(self.board.step())
        self._integral = 0.0

    def run(self, seconds, silent=False, **fields):
        """Answer every sample alike, and give the samples that arrive."""
        samples = []
        for _ in range(seconds):
            data = self.board.step(b"" if silent else encode(answer(self.sample, **fields)))
            if messages := self._receiver.feed(data):
                *hellos, self.sample = messages
                self.hello = hellos[0] if hellos else self.hello
                samples.append(self.sample)
        return samples

    def control(self, setpoint_c, **fields):
        """One second under a SIMC PI for the paper's plant, with no feed-forward."""
        error_c = setpoint_c - self.sample.probes[0].temperature_c
        self._integral += error_c / 76.4
        self.run(1, heater=min(max(76.4 / (140 * 50) * (error_c + self._integral), 0), 1), **fields)
        return error_c

    def dry(self, setpoint_c):
        """Preheat, load and dry to 12 % wb. Gives the error in each second since loading."""
        for _ in range(400):
            self.control(setpoint_c(0))
        errors_c = [self.control(setpoint_c(0), loaded=True)]
        while self.dryer.batch.moisture_db > dry_basis(0.12) and len(errors_c) < 86_400:
            errors_c.append(self.control(setpoint_c(len(errors_c)), loaded=True))
        return errors_c


def lvt_c(drying_s):
    return min(40 + drying_s / 600, 65)
