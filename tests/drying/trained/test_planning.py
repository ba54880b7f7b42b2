import numpy as np
import pytest

import dryd
from dryd.drying.trained.page_law import PageLaw
from dryd.errors import BadInput, Failed
from tests.drying.trained.stored import ONION, QUERIES, stored


@pytest.mark.parametrize("kind", QUERIES)
def test_a_plan_finds_the_setting_behind_a_prediction(kind):
    model, query = stored(kind), dict(QUERIES[kind])
    time_s = 0.6 * model.last_s
    target_db = float(model.predict(time_s, **query).moisture[0])
    setting = query.pop(model.usual_setting)
    found = dryd.plan(model, target_db, time_s, **query)
    assert found.value == pytest.approx(setting, rel=1e-4)
    assert 0 < found.margin < 0.1 * setting
    assert found.doubts
    assert not found.outside


@pytest.mark.parametrize(("target", "time"), [("0.5 db", "20 s"), ("0.9 db", 500), ("200 °C", 300)])
def test_no_root_in_range_says_what_the_range_gives(target, time):
    with pytest.raises(Failed, match=r"no field from 1200 to 3800 V/m.*at 1200 V/m and .* at 3800"):
        dryd.plan(stored("rbf"), target, time, temperature=45)


def test_a_target_that_was_passed_on_the_way_up_is_not_met_on_the_way_down():
    model = stored("rbf")
    assert model.roots("product_temperature", {"temperature": 45}, model.input("field"), 450, 55)
    with pytest.raises(Failed, match="first reaches"):
        dryd.plan(model, "55 °C", 450, temperature=45)


def bent(shape):
    class Bent(PageLaw):
        def moisture(self, values, time_s):
            return np.atleast_1d(7 * np.exp(-time_s / 3600 * shape(values["temperature"])))

    return Bent(**dict(stored("kinetics")))


def test_two_roots_are_refused():
    with pytest.raises(Failed, match="55 °C and 65 °C all reach"):
        dryd.plan(bent(lambda c: 0.75 + (c - 60) ** 2 / 100), 7 / np.e, "1 h", **ONION)


def test_a_setting_that_hardly_matters_is_refused():
    with pytest.raises(Failed, match="less than the model's own error"):
        dryd.plan(bent(lambda c: 1 + (c - 61) / 1e4), 7 / np.e, "1 h", **ONION)


def test_a_time_past_the_training_is_refused():
    with pytest.raises(Failed, match="only the first 10 min"):
        dryd.plan(stored("rbf"), 0.1, "11 min", temperature=45)


def test_other_inputs_out_of_range_are_flagged():
    assert "temperature 75 °C" in dryd.plan(stored("rbf"), 0.5, 250, temperature=75).outside[0]


@pytest.mark.parametrize(
    ("arguments", "given", "message"),
    [
        (("50 °C", "1 h"), ONION, "does not predict the product's temperature"),
        (("0.3 MR", "1 h"), ONION, "not its ratio"),
        (("0 db", "1 h"), ONION, "never reaches"),
        (("1 db", "1 h", "treatment"), {}, "no range of treatment"),
        (("1 db", "1 h"), QUERIES["mlp"], "what is solved for"),
        (("1 db", "1 h"), {}, r"also needs thickness \(4"),
        (("1 db", "1 h"), ONION | {"treatment": "fried"}, "use blanched or none"),
        (("1 db", "1 h"), ONION | {"colour": 3}, "no input 'colour'"),
        (("1 db", "1 h"), ONION | {"thickness": -5}, "thickness cannot be"),
    ],
)
def test_a_bad_question_is_explained(arguments, given, message):
    with pytest.raises(BadInput, match=message):
        dryd.plan(stored("mlp"), *arguments, **given)
