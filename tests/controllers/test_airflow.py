"""Every controller through the real tick, as the recipe changes the air."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from dryd_plugins.devices.simulator import preset
from testbed.bench import Bench, steps
from tests.safety.bench import CABINET
from tests.thermal.tuned import tuned

PAPER = preset().model


@pytest.mark.parametrize("controller", ["mpc", "pid", "nn-pid", "inn-pid"])
def test_each_holds_steady_at_a_low_fan_and_through_a_change_of_it(controller):
    recipe = steps("hold: 60, for: 40 min, fan: 40%, vent: 50%", "hold: 60, for: 30 min")
    rig = Bench(PAPER).start(recipe, PAPER, controller).run(4190)
    assert abs(rig.errors_c(1700, 2300)).max() < 0.4
    assert abs(rig.errors_c(3600)).max() < 0.4
    assert rig.errors_c().max() < 4
    assert (rig.fault, rig.alarms) == (None, {})


def test_mpc_sees_a_fall_of_the_fan_coming():
    subject, peaks_c = tuned("radiant"), {}
    for name, first in (("foreseen", "hold: 60, for: 20 min"), ("not", "prompt: Wait")):
        recipe = steps("hold: 60, for: 10 min", first, "hold: 60, for: 10 min, fan: 40%")
        rig = subject.bench().start(recipe, subject.model, "mpc").run(1800)
        if name == "not":
            rig.confirm()
        peaks_c[name] = rig.run(500).errors_c(1800).max()
    assert peaks_c["foreseen"] < 0.7 * peaks_c["not"]


@pytest.mark.parametrize("before", ["hold: 70, for: 20 min", "ramp: 70, over: 20 min"])
@pytest.mark.parametrize("after_c", [26, 88])
@pytest.mark.parametrize("model", [PAPER, CABINET])
def test_looking_ahead_takes_the_air_at_most_3_degrees_from_its_treatment(model, after_c, before):
    recipe = steps("hold: 65, for: 20 min", before, f"hold: {after_c}, for: 10 min")
    rig = Bench(model).start(recipe, model, "mpc").run(2399)
    assert abs(rig.errors_c(2000)).max() <= 3


def test_mpc_warms_up_with_no_soft_start_and_the_pids_keep_it():
    def warm_s(controller):
        rig = Bench(PAPER).start(steps("hold: 60, for: 1 h"), PAPER, controller).run(600)
        return np.argmax(rig.errors_c() > -1)

    assert warm_s("mpc") < 100 < 200 < warm_s("pid")


def test_a_plugin_that_knows_no_airflow_holds_at_each_of_them(offer):
    example = runpy.run_path(Path(__file__).parents[2] / "plugins/example/dryd_example.py")
    offer("controllers", example["CONTROLLER"])
    recipe = steps("hold: 55, for: 30 min", "hold: 55, for: 40 min, fan: 40%, vent: 20%")
    rig = Bench(PAPER).start(recipe, PAPER, "feedforward").run(4190)
    assert abs(rig.errors_c(600, 1800)).max() < 0.5
    assert abs(rig.errors_c(3000)).max() < 0.5


def test_a_door_just_before_a_long_delay_does_not_upset_mpc():
    model = replace(PAPER, dead_time_s=60)
    recipe = steps("hold: 50, for: 11 min", "hold: 50, for: 5 min, fan: 30%")
    rig = Bench(model).start("weighing: {samples: 1, every: 10 min}\n" + recipe, model, "mpc")
    assert rig.inject("door=2", 100, after_s=600).run(900).fault is None
