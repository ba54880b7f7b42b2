"""An instrument plugin of which the core knows nothing. Its option `does` makes it misbehave."""

import asyncio
import threading

from dryd import api

ODD_NAME = '=1+1 <img src=x onerror=alert(1)> %{y} "$\\'
ODD_UNIT = "<b>'); --"
VALUES = {"ethylene": 12.5, "duct": 2.25, ODD_NAME: -3e-7}


class GaugeOptions(api.Options):
    does: str = "read"
    life_s: float = 30.0


class Gauge:
    def __init__(self, options):
        self.does = options.does
        self.opened = self.closed = 0
        self.release = threading.Event()

    async def open(self):
        self.opened += 1
        if self.does == "fail to open":
            raise OSError("/dev/gauge is not there")

    async def read(self):
        await asyncio.sleep(0.005)
        match self.does:
            case "hang":
                await asyncio.Event().wait()
            case "block":
                self.release.wait()
            case "raise":
                raise ZeroDivisionError("oops")
            case "exit":
                raise SystemExit(3)
            case "cancel":
                raise asyncio.CancelledError
            case "nan":
                return dict.fromkeys(VALUES, float("nan"))
            case "text":
                return dict.fromkeys(VALUES, "12.5")
            case "stray":
                return {"radon": 1.0}
            case "omit":
                return {}
        return VALUES

    async def close(self):
        self.closed += 1


def channels(options):
    return [
        api.Channel("ethylene", "ppm", None, options.life_s),
        api.Channel("duct", "m/s", api.Role.AIR_SPEED, options.life_s),
        api.Channel(ODD_NAME, ODD_UNIT, None, options.life_s),
    ]


PLUGIN = api.InstrumentPlugin("gauge", "A made-up gas gauge", GaugeOptions, Gauge, channels)


@api.hookimpl
def dryd_instruments():
    return [PLUGIN]
