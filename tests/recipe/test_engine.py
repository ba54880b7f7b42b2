import json

import numpy as np
import pytest

from dryd.api import BadInput, Estimate, Interval, Round
from dryd.recipe import Engine
from dryd.registry.recipes import read_recipe

PRODUCT = "product: {moisture: 90 % wb}\n"


class Driver:
    def __init__(self, text):
        self.recipe = read_recipe(text, "r.yaml")
        self.engine = Engine(self.recipe)
        self.time_s = -1
        self.directives = []

    def run(self, seconds, temperature_c=50.0, estimate=None):
        for _ in range(seconds):
            if not self.engine.ended:
                self.time_s += 1
                self.directives.append(self.engine.tick(self.time_s, temperature_c, estimate))
        return self.directives[-1]

    @property
    def outcome(self):
        return self.engine.ended and self.engine.ended[0]


def test_the_preview_is_what_then_happens():
    driver = Driver(
        "steps: [{hold: 40, for: 100 s}, {ramp: 60, rate: 1 °C/min}, {hold: 50, for: 400.5 s},"
        " {hold: 55, for: 5 min}, rest: 1 min]"
    )
    previews = []
    while driver.run(1).setpoint_c is not None:
        previews.append(driver.engine.setpoints())
    actual = np.array([directive.setpoint_c for directive in driver.directives[:-1]] + [55] * 600)
    assert actual[[99, 700, 1300]].tolist() == [40, 50, 50]
    for now, preview in enumerate(previews):
        np.testing.assert_allclose(preview, actual[now : now + 600], atol=1e-6)


def test_fractions_of_a_second_do_not_add_up():
    driver = Driver("steps: [{repeat: 100, steps: [rest: 2.5 s]}]")
    driver.run(1000)
    assert (driver.outcome, driver.time_s) == ("completed", 250)


def test_only_a_holds_first_approach_is_left_out_of_the_error():
    driver = Driver("steps: [preheat: 40, {ramp: 50, over: 5 s}, {hold: 60, for: 1 min}]")
    readings = [30, 40, 40, 40, 40, 40, 50, 58.9, 59, 50]
    assert [driver.run(1, c).tracking for c in readings] == [0, 1, 1, 1, 1, 1, 0, 0, 1, 1]


def test_within_counts_only_time_in_the_band():
    driver = Driver("steps: [{hold: 50, for: 1 min, within: 1 °C}]")
    driver.run(100, 45)
    driver.run(200, 50.5)
    assert (driver.outcome, driver.time_s) == ("completed", 159)


@pytest.mark.parametrize(
    "step", ["preheat: 80", "prompt: Look", "{hold: 80, for: 1 min, within: 1 C}"]
)
def test_a_time_out_cools_and_then_ends(step):
    driver = Driver(f"steps: [{{hold: 50, for: 1 s, fan: 40 %}}, {step}]")
    cooling = driver.run(3800)
    assert (cooling.setpoint_c, cooling.fan, driver.outcome) == (None, 1, None)
    driver.run(9000)
    assert driver.outcome == "timed_out"
    assert driver.time_s == driver.recipe.max_duration_s


def test_a_pause_times_out_but_a_slow_cool_does_not():
    driver = Driver("steps: [{hold: 50, for: 1 min}]")
    driver.run(10)
    driver.engine.pause()
    with pytest.raises(BadInput, match="paused"):
        driver.engine.skip()
    assert driver.run(3599).setpoint_c == 50
    driver.run(5, 30)
    assert driver.outcome == "timed_out"
    driver = Driver("steps: [cool: 20]")
    driver.run(4000)
    assert driver.outcome == "completed"


def test_a_ramp_starts_where_a_skipped_one_stood_or_from_the_air():
    driver = Driver("steps: [{ramp: 70, over: 100 s}, {ramp: 40, over: 100 s}]")
    assert driver.run(1, 30).setpoint_c == 30
    driver.run(49)
    driver.engine.skip()
    assert driver.run(1).setpoint_c == 50
    assert driver.run(50).setpoint_c == 45


@pytest.mark.parametrize(
    ("of", "ends"), [("all", False), ("mean", True), ("a", True), ("b", False)]
)
def test_until_a_moisture(of, ends):
    driver = Driver(f"{PRODUCT}steps: [{{hold: 50, until: 0.2 db, of: {of}, at_most: 1 h}}]")
    driver.run(60, estimate=Estimate(confirmed_db={"a": 0.1, "b": 0.25}))
    assert (driver.outcome == "completed") == ends


def test_one_stray_estimate_or_an_unconfirmed_one_ends_nothing():
    driver = Driver(f"{PRODUCT}steps: [{{hold: 50, until: 12 % wb, at_most: 1 h}}]")
    driver.run(1, estimate=Estimate(confirmed_db={"a": 0.01}))
    driver.run(60, estimate=Estimate(Interval(0.01, 0, 0.02)))
    assert driver.outcome is None


def test_until_constant_mass():
    driver = Driver("steps: [{hold: 50, until: constant mass, tolerance: 0.1 g, at_most: 2 h}]")
    rounds = ()
    for number, mass_g in enumerate([12, 11, 10.2, 10.05, 10.0, 9.98]):
        assert driver.outcome is None
        rounds += (Round(300 * number, {"a": mass_g}),)
        driver.run(300, estimate=Estimate(rounds=rounds))
    assert driver.outcome == "completed"


def test_outlook_and_time_left():
    driver = Driver(
        f"{PRODUCT}steps: [{{hold: 40, for: 1 s}}, {{ramp: 60, over: 1000 s}}, rest: 100 s,"
        " {hold: 60, until: 0.1 db, at_most: 1 h}, rest: 50 s]"
    )
    driver.run(502)
    outlook = driver.engine.outlook()
    assert outlook.target_db == 0.1
    assert outlook.setpoints == ((0, 50), (500, 60), (500, None), (600, None), (600, 60))
    assert driver.engine.time_left_s(None) is None
    assert driver.engine.longest_left_s() == 500 + 100 + 3600 + 50
    for to_target_s, left_s in ((10, 650), (2000, 2050), (9000, 4250)):
        forecast = Estimate(time_to_target_s=Interval(to_target_s, 0, 9000))
        assert driver.engine.time_left_s(forecast) == left_s


@pytest.mark.parametrize("at_s", [1, 30, 75, 130])
def test_a_restored_engine_does_what_the_first_would_have(at_s):
    text = "steps: [{ramp: 60, rate: 10 °C/min}, {hold: 50, for: 1 min, within: 1 C}, rest: 1 min]"
    first, second = Driver(text), Driver(text)
    first.run(at_s)
    second.engine.restore(json.loads(json.dumps(first.engine.save())))
    second.time_s = first.time_s
    first.run(500)
    second.run(500)
    assert second.directives == first.directives[at_s:]


def looping(repeat="", at_most="100 min", after=", cool: 35"):
    passes = "[{hold: 60, for: 20 min}, rest: 10 min]"
    loop = f"{{repeat: {repeat}, until: 12 % wb, at_most: {at_most}, steps: {passes}}}"
    return Driver(f"{PRODUCT}steps: [{loop}{after}]")


@pytest.mark.parametrize("after", ["", ", cool: 35"])
def test_a_repeat_ends_in_mid_step_once_the_product_is_dry(after):
    driver = looping(after=after)
    assert driver.run(2000, estimate=Estimate(confirmed_db={"A": 0.5})).setpoint_c == 60
    assert driver.run(10, 30.0, Estimate(confirmed_db={"A": 0.1})).setpoint_c is None
    assert driver.outcome == "completed"


@pytest.mark.parametrize(("repeat", "lasts_s"), [("", 6000), ("50", 6000), ("2", 3600)])
def test_a_repeat_that_runs_out_of_time_or_passes_times_out_across_a_restart(repeat, lasts_s):
    driver = looping(repeat)
    assert driver.recipe.max_duration_s == lasts_s + 3600
    driver.run(2000)
    state, driver.engine = json.loads(json.dumps(driver.engine.save())), Engine(driver.recipe)
    driver.engine.restore(state)
    driver.run(9000, 30.0)
    assert (driver.outcome, driver.time_s) == ("timed_out", lasts_s)


def test_a_repeat_shows_its_target_its_rests_and_its_time_left():
    driver = looping()
    driver.run(601)
    outlook = driver.engine.outlook()
    assert outlook.target_db == driver.recipe.target_db == pytest.approx(12 / 88)
    assert (600, None) in outlook.setpoints
    assert driver.engine.longest_left_s() == 5400 + 3600
    forecasts = (Estimate(time_to_target_s=Interval(s, s, s)) for s in (2000, 9000))
    assert list(map(driver.engine.time_left_s, forecasts)) == [2000 + 300, 5400 + 300]


@pytest.mark.parametrize(
    ("options", "step", "said"),
    [
        ("repeat: 3, until: 12 % wb", "rest: 1 min", "needs a time limit"),
        ("repeat: 3, until: constant mass, at_most: 1 h", "rest: 1 min", "only on a moisture"),
        ("repeat: ", "rest: 1 min", "needs a count"),
        ("repeat: , until: 12 % wb, at_most: 1 h", "preheat: 50", "needs a count"),
        ("repeat: , until: 12 % wb, at_most: 20 d", "rest: 1 s", "more than 100,000"),
    ],
)
def test_a_repeat_that_could_not_end_is_refused(options, step, said):
    with pytest.raises(BadInput, match=said):
        Driver(f"{PRODUCT}steps: [{{{options}, steps: [{step}]}}]")
