"""The simulated board on its dryer: command bytes in, one second's frames out."""

from collections.abc import Mapping
from random import Random

from dryd.api import Command, Fitted, Hello, ResetCause, Sample
from dryd.board import VERSION, Decoder, encode
from dryd_plugins.devices.simulator.dryer import Dryer
from dryd_plugins.devices.simulator.injections import Timetable, parse_injection
from dryd_plugins.devices.simulator.interlocks import HARD_LIMIT_C, Interlocks, Outputs
from dryd_plugins.devices.simulator.options import SimulatorOptions
from dryd_plugins.devices.simulator.sensors import Hygrometer, LoadCell, Thermometer
from dryd_plugins.devices.simulator.slices import Slices

_ROM_CODES = ("280100006d69736e", "280200006d697337", "280300006d697300", "280400006d697385")


def _cuts_link(injected: Mapping[str, float]) -> bool:
    return "cable-pulled" in injected or "power-cut" in injected


class SimulatedBoard:
    """Needs no event loop. `dryer` holds the truth, and `outputs` what the board now drives."""

    def __init__(self, options: SimulatorOptions, boot_id: int = 1) -> None:
        self.options = options
        self.dryer = Dryer(options.plant)
        self.time_s = 0  # from the start, across resets
        self._random = Random(options.seed)
        self._ease = self._random.uniform(0.96, 1.04)
        self._thermometers = [
            Thermometer(index + 1, options.noise_c, self._random) for index in range(options.probes)
        ]
        self._hygrometer = Hygrometer(self.dryer, self._random)
        self._load_cell = LoadCell(self._random)
        self._timetable = Timetable()
        for text in options.inject:
            self.inject(text)
        self._boot(boot_id, ResetCause.POWER)

    @property
    def unplugged(self) -> bool:
        """Whether the link is down for the coming second."""
        return _cuts_link(self._timetable.active(self.time_s))

    def inject(self, text: str) -> None:
        """Add to the timetable. Its times count from the start, as in the options."""
        self._timetable.add(parse_injection(text, self.options.probes))

    def feed(self, data: bytes) -> None:
        """Take bytes from the host. They act at once."""
        if self.unplugged:
            return
        for message in self._decoder.feed(data):
            if not isinstance(message, Command):
                self._decoder.dropped["corrupt"] += 1
            elif reason := self._interlocks.accept(self._uptime_ms, message):
                self._decoder.dropped[reason] += 1
            else:
                self._update()
                self._load(message.loaded)

    def step(self, data: bytes = b"") -> bytes:
        """Take these bytes, let a second pass, and give the frames that reach the host."""
        if data:
            self.feed(data)
        injected = self._timetable.active(self.time_s)
        if "board-reset" in injected or "power-cut" in injected:
            cause = ResetCause.POWER if "power-cut" in injected else ResetCause.WATCHDOG
            self._boot((self._interlocks.boot_id + 1) % 2**32, cause)

        dryer, options, heater = self.dryer, self.options, self.outputs.heater
        dryer.step(self.outputs, injected)
        self.time_s += 1
        self._uptime_ms += 1000
        probes = tuple([each.read(dryer, injected) for each in self._thermometers])
        self._interlocks.read(self._uptime_ms, [probe.temperature_c for probe in probes])
        self._interlocks.sampled(self._uptime_ms)
        self._update()

        outputs = self.outputs
        sample = Sample(
            boot_id=self._interlocks.boot_id,
            uptime_ms=self._uptime_ms,
            probes=probes,
            heater=heater,
            fan=outputs.fan,
            vent=outputs.vent,
            contactor=outputs.contactor,
            contactor_closed=dryer.contactor_closed,
            airflow=dryer.airflow,
            fan_paused=outputs.fan_paused,
            door_open="door" in injected if options.door_switch else None,
            load_counts=self._load_cell.read(dryer, injected) if options.load_cell else None,
            humidity=self._hygrometer.read(dryer) if options.humidity else None,
            faults=outputs.faults,
            inhibits=outputs.inhibits,
            dropped_frames=sum(self._decoder.dropped.values()) % 2**16,
        )
        if _cuts_link(injected):
            return b""
        return (b"" if self._interlocks.in_force(self._uptime_ms) else self._hello) + encode(sample)

    def _boot(self, boot_id: int, cause: ResetCause) -> None:
        options = self.options
        self.outputs = Outputs()
        self._uptime_ms = 0
        self._interlocks = Interlocks(boot_id)
        self._decoder = Decoder()
        fitted = Fitted(
            Fitted.SIMULATED
            | Fitted.SOLID_STATE_RELAY
            | Fitted.LOAD_CELL * options.load_cell
            | Fitted.DOOR_SWITCH * options.door_switch
            | Fitted.HUMIDITY * options.humidity
        )
        roms = _ROM_CODES[: options.probes]
        self._hello = encode(
            Hello(options.chip_id, "0.1.0", VERSION, boot_id, cause, HARD_LIMIT_C, fitted, roms)
        )

    def _update(self) -> None:
        dryer = self.dryer
        self.outputs = self._interlocks.update(
            self._uptime_ms, dryer.airflow, dryer.contactor_closed
        )

    def _load(self, loaded: bool) -> None:
        dryer, options = self.dryer, self.options
        if not loaded:
            dryer.batch = None
        elif dryer.batch is None and options.mass_g:
            fresh = options.mass_g, options.moisture_db, options.thickness_mm
            dryer.batch = Slices(*fresh, options.plant.ambient_c, self._ease)
