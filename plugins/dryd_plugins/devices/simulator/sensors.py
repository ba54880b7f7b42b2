"""What the board's sensors make of the true state."""

from collections.abc import Mapping
from functools import cache
from random import Random

from dryd.api import Probe, ProbeStatus, ScaleCalibration
from dryd_plugins.devices.simulator.dryer import Dryer, pull
from dryd_plugins.devices.simulator.slices import saturation_g_m3

SCALE = ScaleCalibration(zero_counts=231_000.0, counts_per_g=420.0, push_g=4.0)

_TRAY_G = 350.0
_STILL_NOISE_G = 0.05
_JET_NOISE_G = 0.45
_SLIP_PULL = pull(15)
_HUMIDITY_PULL = pull(30)
_BAD_READS = (ProbeStatus.BAD_CRC, ProbeStatus.POWER_ON, ProbeStatus.ABSENT)


@cache
def _converted(sixteenths: int) -> Probe:
    if -55 <= sixteenths / 16 <= 125:
        return Probe(sixteenths / 16)
    return Probe(None, ProbeStatus.OUT_OF_RANGE)


class Thermometer:
    """A DS18B20."""

    def __init__(self, number: int, noise_c: float, random: Random) -> None:
        self._number, self._noise_c = number, noise_c
        self._random = random
        self._frozen, self._out, self._half_out, self._lost, self._bad = (
            f"{kind} {number}"
            for kind in ("frozen-probe", "probe-out", "probe-half-out", "lost-probe", "bad-read")
        )
        self._outside = 0.0  # the share of its reading that is the room's
        self._sixteenths: int | None = None
        self._failed = False

    def read(self, dryer: Dryer, injected: Mapping[str, float]) -> Probe:
        outside = 1.0 if self._out in injected else 0.5 if self._half_out in injected else 0.0
        self._outside += _SLIP_PULL * (outside - self._outside)
        if self._sixteenths is None or self._frozen not in injected:
            true_c = dryer.probe_c(self._number)
            true_c += self._outside * (dryer.plant.ambient_c - true_c)
            self._sixteenths = round(16 * self._random.gauss(true_c, self._noise_c))

        if self._lost in injected:
            return Probe(None, ProbeStatus.ABSENT)
        self._failed = self._bad in injected or (
            "bad-reads" in injected
            and not self._failed
            and self._random.random() < injected["bad-reads"]
        )
        if self._failed:
            return Probe(None, self._random.choice(_BAD_READS))
        return _converted(self._sixteenths)


class Hygrometer:
    def __init__(self, dryer: Dryer, random: Random) -> None:
        self._random = random
        self._vapour_g_m3 = dryer.vapour_g_m3

    def read(self, dryer: Dryer) -> float:
        self._vapour_g_m3 += _HUMIDITY_PULL * (dryer.vapour_g_m3 - self._vapour_g_m3)
        humidity = self._random.gauss(self._vapour_g_m3 / saturation_g_m3(dryer.air_c), 0.001)
        return min(max(humidity, 0.0), 1.0)


class LoadCell:
    """An HX711 on a load cell under the tray."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._counts: int | None = None

    def read(self, dryer: Dryer, injected: Mapping[str, float]) -> int:
        if self._counts is None or "stuck-load-cell" not in injected:
            self._counts = _load_counts(dryer, injected, self._random)
        return self._counts


def _load_counts(dryer: Dryer, injected: Mapping[str, float], random: Random) -> int:
    jet = dryer.fan**2
    if "lifted-tray" in injected:
        load_g = -_TRAY_G
    else:
        density = 298.15 / (273.15 + dryer.air_c)
        load_g = (dryer.batch.mass_g if dryer.batch else 0.0) + SCALE.push_g * jet * density
    load_g = random.gauss(load_g + injected.get("knock", 0.0), _STILL_NOISE_G + _JET_NOISE_G * jet)
    return round(SCALE.zero_counts + SCALE.counts_per_g * load_g)
