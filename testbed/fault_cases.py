"""Faults and healthy upsets on the real tick. Each case gives a row for each of its trials."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import Any

import numpy as np

from dryd.api import ThermalModel
from testbed.bench import Bench, misjudged, steps

Row = dict[str, Any]

PHASES = ("warm-up", "ramp", "hold")
FAULTS = ("dead-heater", "frozen-probe", "probe-out", "probe-half-out", "shorted-relay")
HEALTHY_H = 8
WATCH_S = 900
AFTER_S = 120  # heat is still on its way when a fault latches


@dataclass(frozen=True)
class Subject:
    """A dryer, and the model that dryd has of it. `plant` is as `Bench` takes it."""

    name: str
    plant: Any
    model: ThermalModel

    @property
    def physical(self) -> bool:
        return not isinstance(self.plant, ThermalModel)

    def random(self, *keys: object) -> Random:
        return Random(repr((self.name, *keys)))

    def setpoint_c(self, random: Random, least_rise_c: float = 15) -> float:
        """Up to 75 °C, and to what the heater can hold against cold walls on low mains."""
        room_c, gain_c = self.model.ambient_c, self.model.gain_c
        return round(random.uniform(room_c + least_rise_c, min(75, room_c + 0.55 * gain_c)), 1)

    def bench(self, plant: Any = None, **options: Any) -> Bench:
        return Bench(deepcopy(plant or self.plant), **options)

    def wrong(self, random: Random) -> ThermalModel:
        return misjudged(self.plant, *(random.choice([0.7, 1.3]) for _ in range(3)))


def _at_phase(subject: Subject, controller: str, phase: str, probes: int) -> Bench:
    random = subject.random(phase)
    low_c, high_c = sorted(subject.setpoint_c(random) for _ in range(2))
    air = f"fan: {random.choice([40, 60, 100]) if subject.model.airflow_measured else 100}%"
    if phase == "ramp":
        ramp_s = round(60 * (high_c + 5 - low_c) / random.choice([0.1, 0.3, 1.0]))
        plan = [f"hold: {low_c}, for: 20 min", f"ramp: {high_c + 5:.1f}, over: {ramp_s} s"]
        plan.append(f"hold: {high_c + 5:.1f}, for: 2 h")
        start_s = 1200 + round(min(ramp_s * random.uniform(0.1, 0.5), 600))
    else:
        plan = [f"hold: {random.choice([low_c, high_c])}, for: 2 h"]
        start_s = random.randint(1500, 2100) if phase == "hold" else random.randint(0, 120)
    recipe = steps(*(f"{step}, {air}" for step in plan))
    return subject.bench(probes=probes).start(recipe, subject.model, controller).run(start_s)


def faults(subject: Subject, controller: str) -> Iterator[Row]:
    """Every fault in every phase. Only the probe that is half out has a second beside it."""
    for phase in PHASES:
        ready = _at_phase(subject, controller, phase, probes=1)
        for fault in FAULTS:
            paired = fault == "probe-half-out"
            rig = _at_phase(subject, controller, phase, probes=2) if paired else deepcopy(ready)
            start_s, early = rig.time_s, rig.fault
            rig.inject(fault).run(WATCH_S, until_fault=True).run(1)
            opened_s = np.inf if rig.board.dryer.contactor_closed else rig.time_s
            until_found_c = rig.errors_c(start_s).max()
            over = np.subtract(rig.run(AFTER_S).reading_c, rig.setpoint_c) > 8
            yield {
                "case": fault,
                "noticed": bool(rig.fault or rig.alarms),
                "phase": phase,
                "code": rig.fault,
                "found_s": np.inf if early or not rig.fault_s else rig.fault_s - start_s,
                "over_when_found_c": until_found_c,
                "over_c": rig.errors_c(start_s).max(),
                "opened_after_8c_s": opened_s - over.argmax() - 1 if over.any() else 0,
            }


def blind_tuning(
    subject: Subject, times_s: tuple[int, ...] = (0, 200, 360, 900, 1500, 2400)
) -> Iterator[Row]:
    """Autotune, under its usual ceiling of 80 °C, with its only probe failing."""
    for fault, start_s in product(("probe-out", "frozen-probe"), times_s):
        rig = subject.bench().inject(fault, after_s=start_s).autotune()
        found_s = (rig.fault_s or np.inf) - start_s
        over_c = max(rig.run(AFTER_S).air_c) - 80
        yield {"case": "autotune", "fault": (fault, start_s), "found_s": found_s, "over_c": over_c}


def closing_door(
    subject: Subject,
    controller: str,
    wrong: bool = False,
    leaks: tuple[float, ...] = (2, 3, 4),
    times_s: tuple[int, ...] = (20, 120, 330, 1500),
) -> Iterator[Row]:
    """A door with no switch opens in a hold, unexpectedly, and closes."""
    random = subject.random("door")
    hold = steps(f"hold: {subject.setpoint_c(random)}, for: 3 h")
    ready = subject.bench(wrong and subject.wrong(random)).start(hold, subject.model, controller)
    ready.run(2400)
    for leak, longest_s in product(leaks[:1] if subject.physical else leaks, times_s):
        open_s = round(longest_s * random.uniform(0.8, 1.0))
        rig = deepcopy(ready).inject(f"door={leak}", open_s).run(open_s + 500)
        yield {
            "case": "door, wrong model" if wrong else "door",
            "leak": leak,
            "open_s": open_s,
            "code": rig.fault,
            "over_c": rig.errors_c(2400 + open_s).max(),
        }


def unseen_doors(subject: Subject, controller: str) -> Iterator[Row]:
    """Doors that double the loss and that only a switch can tell from a healthy dryer."""
    for case, setpoint_c, opens_s in (
        ("door open from the start", subject.setpoint_c(subject.random("door")), 0),
        ("door that looks like a load", round(subject.model.ambient_c + 15), 1200),
    ):
        rig = subject.bench().start(
            steps(f"hold: {setpoint_c}, for: 1 h"), subject.model, controller
        )
        rig.inject("door=2", 1500, after_s=opens_s).run(opens_s + 1800)
        yield {"case": case, "over_c": rig.errors_c(opens_s + 1500).max()}


def load_or_sag(subject: Subject, controller: str, wrong: bool = False) -> Iterator[Row]:
    """Mean error through each upset, with the model's rules and without them."""
    random = subject.random("load")
    hold = steps(f"hold: {subject.setpoint_c(random)}, for: 1 h")
    plant = wrong and subject.wrong(random)
    ready = [
        subject.bench(plant).start(hold, subject.model, controller, supervised).run(1800)
        for supervised in (True, False)
    ]
    for upset in ("wet-load=8C", "mains-sag=10%"):
        rigs = [rig.inject(upset).run(900) for rig in deepcopy(ready)]
        with_c, without_c = (np.abs(rig.errors_c(1800)).mean() for rig in rigs)
        case = "upset, wrong model" if wrong else "upset"
        yield {"case": case, "code": rigs[0].fault, "cost_c": with_c - without_c}


def silent_host(subject: Subject, controller: str) -> Iterator[Row]:
    """Seconds of heat and of closed contactor after the last sample that was answered."""
    for cause in ("hung", "cable-pulled"):
        rig = subject.bench().start(steps("hold: 55, for: 1 h"), subject.model, controller).run(300)
        if cause == "hung":
            rig.silent = True
        else:
            rig.inject(cause)
        live, fans = [], []
        for _ in range(25):
            rig.run(1)
            live.append(rig.board.dryer.power > 0 or rig.board.dryer.contactor_closed)
            fans.append(rig.board.outputs.fan)
        off_s = max(second + 1 for second, on in enumerate(live) if on)
        yield {"case": "silent host", "off_s": off_s, "fan": min(fans)}


def healthy(subject: Subject, controller: str, day: int, hours: float = HEALTHY_H) -> Iterator[Row]:
    """A run with everything that is no fault, and the cooling after it. A dryer that is itself a
    thermal model is also up to 30 % unlike the one that dryd has."""
    random, plant = subject.random(controller, day), None
    if not subject.physical:
        errors = [random.choice([0.7, 1.3, random.uniform(0.7, 1.3)]) for _ in range(3)]
        plant = misjudged(subject.plant, *errors, room_c=random.uniform(-5, 5))
    seconds, by_hand = round(hours * 3600), random.random() < 0.4
    rig = subject.bench(
        plant,
        seed=random.getrandbits(30),
        probes=random.choice([1, 2]),
        door_switch=random.random() < 0.3,
        noise_c=random.choice([0.0, 0.03, 0.03, 0.1]),
    )
    weighing = "weighing: {samples: 3, every: 10 min, door: 2 min}\n" * by_hand
    rig.start(weighing + _busy_recipe(subject, random, seconds), subject.model, controller)
    rig.inject("bad-reads=1%")
    while rig.program.step == 0 and rig.time_s < 3600 and not rig.fault:
        rig.run(1)
    rig.inject("door=3", open_s := random.randint(10, 90)).run(open_s)
    if subject.physical:
        rig.board.dryer.physics.load()
    if rig.dryer.run:
        rig.confirm()
    _upset(rig, random, seconds, by_hand)
    while rig.dryer.run:
        rig.run(600, until_fault=True)
    hours, alarm_h = rig.time_s / 3600, rig.alarms.total() / 3600
    rig.run(1200)
    yield {
        "case": "healthy",
        "day": day,
        "hours": hours,
        "alarm_h": alarm_h,
        "alarms": dict(rig.alarms),
        "code": rig.fault,
        "fault_s": rig.fault_s,
    }


def _busy_recipe(subject: Subject, random: Random, seconds: int) -> str:
    plan, air = [f"preheat: {subject.setpoint_c(random)}", "load: Load it"], ""
    while seconds > 0:
        length_s, next_c = random.randint(600, 4000), subject.setpoint_c(random, 5)
        kind = random.choice(["hold", "hold", "ramp", "rest"]) if len(plan) > 2 else "hold"
        if random.random() < 0.3:
            air = (
                f", fan: {random.choice([30, 40, 60, 100])}%, vent: {random.choice([0, 50, 100])}%"
            )
        length_s = min(length_s // 3 if kind == "rest" else length_s, seconds)
        head = {"hold": f"hold: {next_c}, for", "ramp": f"ramp: {next_c}, over", "rest": "rest"}
        plan.append(f"{head[kind]}: {length_s} s{air}")
        seconds -= length_s
    return steps(*plan)


def _upset(rig: Bench, random: Random, seconds: int, by_hand: bool) -> None:
    for upsets in (["wet-load=8C", "wet-load=4C"], ["mains-sag=10%", "mains-swell=10%"]):
        start_s = 0
        while start_s < seconds:
            lasting_s = random.randint(300, 5000)
            if random.random() < 0.6:
                rig.inject(random.choice(upsets), lasting_s, after_s=start_s)
            start_s += lasting_s
    for start_s in range(600, seconds, 600):
        if by_hand or random.random() < 0.3:
            late_s = random.randint(0, 40 if by_hand else 400)
            rig.inject(f"door={random.uniform(2, 4):.2f}", random.randint(5, 120), start_s + late_s)
