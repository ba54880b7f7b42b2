"""Matches the board's probes to the config's names and calibrations."""

from collections.abc import Sequence

from dryd.api import Hello, Sample
from dryd.board import MAX_PROBES
from dryd.config import ProbeConfig


class Probes:
    """The configured probes in their order, the first for control; then any others on the board."""

    def __init__(self, configured: Sequence[ProbeConfig], hello: Hello) -> None:
        known = {probe.rom for probe in configured}
        others = [
            ProbeConfig.model_construct(name=rom, rom=rom)  # whatever the device calls it
            for rom in hello.probes
            if rom not in known
        ]
        self.all = (*configured, *others)[:MAX_PROBES]
        places = {rom: place for place, rom in enumerate(hello.probes)}
        self._wiring = [(places.get(probe.rom, MAX_PROBES), probe.offset) for probe in self.all]

    def read(self, sample: Sample) -> tuple[float | None, ...]:
        readings = []
        for place, offset_c in self._wiring:
            raw_c = sample.probes[place].temperature_c if place < len(sample.probes) else None
            readings.append(None if raw_c is None else raw_c + offset_c)
        return tuple(readings) or (None,)
