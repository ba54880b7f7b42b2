"""Each check takes a plugin and its options, and raises ContractError at the first breach."""

import asyncio
import copy
import json
import math
import pickle
import time
from collections.abc import Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from dryd.api import (
    Batch,
    Command,
    Controller,
    ControllerPlugin,
    DevicePlugin,
    Estimate,
    EstimatorPlugin,
    EstimatorSetup,
    Hello,
    InstrumentPlugin,
    Json,
    Observation,
    Outlook,
    Product,
    Progress,
    Sample,
    StepInput,
    StepPlugin,
    StepSetup,
    Takes,
    ThermalModel,
    Weighing,
)
from dryd.registry import controllers
from dryd.thermal.plant import Plant

MODEL = ThermalModel(gain_c=110, air_lag_s=150, dead_time_s=15, element_lag_s=15, probe_lag_s=5)
PRODUCT = Product("sample", mass_g=100, moisture_db=4.0, thickness_mm=5)


class ContractError(AssertionError):
    pass


def _require(holds: object, rule: str) -> None:
    if not holds:
        raise ContractError(rule)


def _drive(controller: Controller, plant: Plant, setpoint_c: float, seconds: int) -> list[float]:
    setpoints_c, commands = np.full(600, setpoint_c), []
    setpoints_c.flags.writeable = False
    for _ in range(seconds):
        commands.append(controller.step(plant.reading_c, setpoints_c))
        _require(0 <= commands[-1] <= 1, f"a command must be 0 to 1, not {commands[-1]}")
        plant.step(commands[-1])
        controller.applied(commands[-1])
    return commands


def check_controller(plugin: ControllerPlugin[Any], **options: Json) -> None:
    fresh = controllers.build(plugin, plugin.options(**options), MODEL)
    controller, plant = copy.deepcopy(fresh), Plant(MODEL)
    _drive(controller, plant, 60.0, 1800)
    _require(abs(plant.air_c - 60) < 1, f"it must reach 60 °C, but the air is {plant.air_c:.1f}")
    values = controller.diagnostics().values()
    _require(all(map(math.isfinite, values)), "its diagnostics must be numbers")
    twin = _drive(copy.deepcopy(controller), copy.deepcopy(plant), 62.0, 50)
    _require(twin == _drive(controller, plant, 62.0, 50), "a deep copy must act the same")

    for _ in range(600):  # the supervisor withholds the heat, as behind an open door
        controller.step(plant.reading_c, [62.0])
        plant.step(0.0)
        controller.applied(0.0, learn=False)
    for _ in range(900):
        _drive(controller, plant, 62.0, 1)
        _require(plant.air_c < 67, "it must not wind up while its command is not applied")

    plant.settle(50.0)
    fresh.start(50.0, MODEL.holding_heater(50.0))
    bump = abs(_drive(fresh, plant, 50.0, 1)[0] - MODEL.holding_heater(50.0))
    _require(bump < 0.03, f"`start` must be bumpless, but the heater jumped by {bump:.0%}")


def _check_estimate(estimate: Estimate | None) -> None:
    if estimate is not None:
        for each in (estimate.moisture_db, estimate.rate_g_per_s, estimate.time_to_target_s):
            inside = each is None or (each.low <= each.value <= each.high and each.value < math.inf)
            _require(inside, f"a value must be a number within its interval: {each}")
        _require(all(map(math.isfinite, estimate.confirmed_db.values())), "NaN is no moisture")


def check_estimator(plugin: EstimatorPlugin[Any], **options: Json) -> None:
    """The batch stays above 1.4 db throughout, with one knock and one mistyped weighing."""
    for by_hand in (False, True):
        estimator = plugin.build(plugin.options(**options), EstimatorSetup(PRODUCT))
        weighings: list[Weighing] = []
        estimator.weighed(Batch())
        for time_s in range(1, 3600, 2):
            mass_g = 20 + 80 * math.exp(-time_s / 3600)
            read_g = 21.0 if time_s == 1801 else mass_g
            temperature_c = None if time_s % 500 < 4 else 60.0
            estimator.observe(Observation(time_s, temperature_c, None if by_hand else read_g))
            if by_hand and time_s % 300 == 1:
                weighings.append(Weighing(time_s, "1", read_g))
                estimator.weighed(Batch(tuple(weighings)))
            if job := estimator.refit():
                estimator.refitted(pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(job))())))
            estimate = estimator.estimate(lambda: Outlook(0.2, ((0.0, 60.0),)))
            _check_estimate(estimate)
            confirmed = estimate.confirmed_db.values() if estimate else ()
            _require(min(confirmed, default=1) > 0.2, "one bad reading must never end a run")


def check_step(plugin: StepPlugin[Any], **options: Json) -> None:
    checked = plugin.options(**options)
    for setup in (StepSetup(None), StepSetup(45.0, 45.0)):
        step = plugin.build(checked, setup)
        plan = step.plan()
        _require(0 <= plan.longest_s < math.inf, "its longest duration must be finite")
        _require(plan.label and plan.setpoints, "its plan needs a label and a setpoint")
        hottest_c = -math.inf if plan.hottest_c is None else plan.hottest_c
        temperature_c, twin = 30.0, None
        for time_s in range(min(round(plan.longest_s), 7200)):
            now = StepInput(time_s, temperature_c)
            output = step.tick(now)
            setpoint_c = output.setpoint_c
            _require(setpoint_c is None or setpoint_c <= hottest_c, "it passed its `hottest_c`")
            _require(twin is None or twin.tick(now) == output, "`restore` must carry on exactly")
            if output.progress is not Progress.RUNNING:
                break
            if time_s % 50 == 10:
                twin = plugin.build(checked, setup)
                twin.restore(json.loads(json.dumps(step.save())))
            temperature_c += ((setpoint_c or 25.0) - temperature_c) / 60


def check_device(plugin: DevicePlugin[Any], **options: Json) -> None:
    """It needs a board that answers, and never commands heat."""
    checked = plugin.options(**options)
    device, declared = plugin.build(checked), plugin.capabilities(checked)
    patience_s = 60 + 6 * declared.period_s

    async def talk() -> None:
        await device.close()
        for _ in range(2):  # the daemon reopens a device after a lost link
            await device.open()
            hello: Hello | None = None
            samples: list[Sample] = []
            while len(samples) < 2:
                for message in await device.receive():
                    if isinstance(message, Hello):
                        hello = message
                    elif hello and hello.boot_id == message.boot_id:
                        samples.append(message)
            if declared.clock:
                apart_s = (samples[1].uptime_ms - samples[0].uptime_ms) / 1000
                _require(apart_s > 0, "samples must come in order")
                _require(
                    math.isclose(apart_s, declared.period_s, rel_tol=0.25),
                    f"samples came {apart_s:g} s apart, and its period is {declared.period_s:g} s",
                )
            if declared.takes is not Takes.NOTHING:
                last = samples[-1]
                await device.send(Command(last.boot_id, last.uptime_ms, 0, 0, 1, False, 110))
            await device.close()
        _require(min(device.dropped().values(), default=0) >= 0, "`dropped` must give counts")

    try:
        asyncio.run(asyncio.wait_for(talk(), patience_s))
    except TimeoutError:
        raise ContractError(
            f"it must give a hello and then samples within {patience_s:g} s"
        ) from None


def check_instrument(plugin: InstrumentPlugin[Any], **options: Json) -> None:
    """It needs an instrument that answers, and waits for two readings of every channel."""
    checked = plugin.options(**options)
    declared = plugin.channels(checked)
    channels = {channel.name: channel for channel in declared}
    _require(0 < len(channels) == len(declared), "it needs channels, each with its own name")

    async def talk() -> None:
        instrument = plugin.build(checked)
        await instrument.close()
        await instrument.open()
        try:
            read_s, counts = dict.fromkeys(channels, time.monotonic()), dict.fromkeys(channels, 0)
            while awaited := [name for name in channels if counts[name] < 2]:
                name = min(awaited, key=lambda name: read_s[name] + channels[name].expires_after_s)
                expires_s = read_s[name] + channels[name].expires_after_s
                values: Mapping[str, float | None] = {}
                with suppress(TimeoutError):
                    values = await asyncio.wait_for(instrument.read(), expires_s - time.monotonic())
                _require(time.monotonic() < expires_s, f"{name!r} must be read before it expires")
                for name, value in values.items():
                    _require(name in channels, f"it read {name!r}, which it does not declare")
                    if value is not None:
                        sound = isinstance(value, Real) and math.isfinite(value)
                        _require(sound, f"{name!r} must be a number or None, not {value!r}")
                        read_s[name], counts[name] = time.monotonic(), counts[name] + 1
        finally:
            await instrument.close()

    for _ in range(2):  # the daemon builds another after an error, so the first must let go
        asyncio.run(talk())
