"""What dryd may say of a heater that it has stopped driving. It never says more than it knows."""

from collections.abc import Iterable

from dryd.api import Capabilities, Problem, Takes
from dryd.safety.board_watch import STUCK


def _cannot_be_cut(problems: Iterable[Problem | None]) -> bool:
    return any(problem and problem.code == STUCK.code for problem in problems)


def when_told_to_stop(device: Capabilities, problems: Iterable[Problem | None] = ()) -> str:
    stuck = _cannot_be_cut(problems)
    if device.takes is Takes.POWER and not stuck:
        return "The heater is off"
    if device.takes is Takes.NOTHING:
        return "dryd cannot switch this heater off, and has halted the run"
    # The link may be the very reason for stopping.
    return "dryd asks for no heat" + (
        ", but the heater may still be on" if stuck or device.heat_ends_after_s is None else ""
    )


def when_out_of_reach(device: Capabilities, problems: Iterable[Problem | None] = ()) -> str:
    if device.heat_ends_after_s is None or _cannot_be_cut(problems):
        return "the heater may still be on, and must be checked at the dryer"
    if device.heat_ends_after_s <= device.silence_s:
        return "the heater is off"
    return f"the device is to end the heat by itself within {device.heat_ends_after_s:g} s"
