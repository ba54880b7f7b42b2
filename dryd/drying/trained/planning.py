"""Which setting reaches this target in this time?"""

import re
from dataclasses import dataclass

import numpy as np

from dryd.api import BadInput, Failed, units
from dryd.api.estimator import Z90
from dryd.drying.conditions import Value
from dryd.drying.curve import Array
from dryd.drying.trained.inputs import Input
from dryd.drying.trained.model import MOISTURE, PRODUCT_TEMPERATURE, Model, seconds
from dryd.durations import format_duration

_EARLY = np.linspace(0.0, 0.9, 46)  # shares of the time at which the target must still lie ahead
_TARGET = "a moisture (12 % wb, 0.5 db), a moisture ratio (0.3 MR) or a temperature (50 °C)"


@dataclass(frozen=True)
class Target:
    output: str
    value: float  # on a dry basis, as a ratio, or in °C
    ratio: bool = False

    def show(self, value: float) -> str:
        if self.output == PRODUCT_TEMPERATURE:
            return f"{value:.4g} °C"
        return (
            f"{value:.3g} MR" if self.ratio else f"{units.format_moisture(value)} ({value:.3g} db)"
        )

    def __str__(self) -> str:
        return self.show(self.value)


@dataclass(frozen=True)
class Plan:
    setting: Input
    value: float
    margin: float  # what the model's error on held-out curves amounts to, nine times in ten
    target: Target
    time_s: float
    conditions: dict[str, Value]  # the setting among them
    outside: tuple[str, ...]
    doubts: tuple[str, ...]


def read_target(target: Value) -> Target:
    """A number is a moisture on a dry basis."""
    if not isinstance(target, str):
        found = Target(MOISTURE, float(target))
    elif match := re.fullmatch(r"(.*?)\s*(?:mr|ratio)\s*", target[:200], re.IGNORECASE):
        found = Target(MOISTURE, units.parse_number(match[1]), ratio=True)
    elif re.search(r"[\d°\s][cfk]\s*$|[℃℉]", target, re.IGNORECASE):
        found = Target(PRODUCT_TEMPERATURE, units.parse_temperature(target))
    else:
        found = Target(MOISTURE, units.parse_moisture(target))
    if not 0 < found.value < 1e6:
        raise BadInput(f"drying never reaches {target}: give {_TARGET}")
    return found


def _factor(model: Model, target: Target, values: dict[str, Value]) -> float:
    """From the model's own output to the target's unit."""
    if target.output == PRODUCT_TEMPERATURE or (target.ratio and model.ratio):
        return 1.0
    if target.ratio:
        raise BadInput("this model predicts moisture and not its ratio: give a target like 12 % wb")
    if (scale := model.scale(values)) is None:
        raise BadInput(
            "this model predicts the moisture ratio: add the initial moisture, as in "
            "initial_moisture='25 % wb', or give a target like 0.3 MR"
        )
    return scale


def plan(
    model: Model, target: Value, time: Value, solve: str | None = None, /, **given: Value
) -> Plan:
    """Solves for one input, the others being given. Raises `Failed` unless one value will do.

    `plan(model, "12 % wb", "5 h", thickness="7 mm").value`
    """
    goal, time_s = read_target(target), seconds(time)
    setting = model.input(solve or model.usual_setting)
    if setting.levels or not setting.varies or setting not in model.inputs:
        raise BadInput(
            f"the model was trained on no range of {setting.name}, so it cannot solve for that"
        )
    values = model.conditions(given, but=setting.name)
    if setting.name in values:
        raise BadInput(f"{setting.name} is what is solved for: leave it out, or --solve another")
    if not 0 < time_s <= model.last_s:
        raise Failed(f"the model knows only the first {format_duration(model.last_s)} of drying")
    factor = _factor(model, goal, values)

    def output(settings: Array | float, times_s: Array | float) -> Array:
        at = values | {setting.name: settings}
        return factor * model.output(goal.output, at, np.asarray(times_s))

    def is_first(root: float) -> bool:
        """A curve that passes the target early and comes back to it has not taken this time."""
        ahead = output(root, _EARLY * time_s) > goal.value
        return bool(ahead.all() if goal.output == MOISTURE else (ahead == ahead[0]).all())

    asked = f"{goal} at {format_duration(time_s)}"
    roots = model.roots(goal.output, values, setting, time_s, goal.value / factor)
    if not (roots := [root for root in roots if is_first(root)]):
        low, high = map(goal.show, output(np.array([setting.low, setting.high]), time_s))
        raise Failed(
            f"no {setting.name} from {setting.span} first reaches {asked}. By then the model gives "
            f"{low} at {setting.show(setting.low)} and {high} at {setting.show(setting.high)}: "
            "change the time or the target, or train on a wider range"
        )
    if len(roots) > 1:
        raise Failed(
            f"{' and '.join(map(setting.show, roots))} all reach {asked}, so the model cannot "
            "choose: check its curves with `dryd predict`, or train it on more"
        )
    value, width = roots[0], setting.high - setting.low
    rise = abs(float(np.diff(output(value + np.array([-0.01, 0.01]) * width, time_s))[0]))
    error = model.relative_error(goal.output, goal.value / factor) * goal.value
    margin = Z90 * error * 0.02 * width / max(rise, 1e-12)
    if margin > width:
        raise Failed(
            f"{setting.name} changes the outcome by less than the model's own error near {asked}, "
            "so it cannot be planned: ask for an earlier stage, or train on more curves"
        )
    values[setting.name] = value
    outside = model.outside(values)
    if time_s > (reach_s := model.reach_s(values)):
        outside.append(f"the trained curves near this plan end at {format_duration(reach_s)}")
    return Plan(setting, value, margin, goal, time_s, values, tuple(outside), model.doubts)
