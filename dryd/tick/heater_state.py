"""What dryd may say of a heater that it has stopped driving. It never says more than it knows."""

from dryd.api import Capabilities, Takes


def when_told_to_stop(device: Capabilities) -> str:
    if device.takes is Takes.POWER:
        return "The heater is off"
    if device.takes is Takes.NOTHING:
        return "dryd cannot switch this heater off, and has halted the run"
    # The link may be the very reason for stopping.
    return "dryd asks for no heat" + (
        ", but the heater may still be on" if device.heat_ends_after_s is None else ""
    )


def when_out_of_reach(device: Capabilities) -> str:
    if device.heat_ends_after_s is None:
        return "the heater may still be on, and must be checked at the dryer"
    if device.heat_ends_after_s <= device.silence_s:
        return "the heater is off"
    return f"the device is to end the heat by itself within {device.heat_ends_after_s:g} s"
