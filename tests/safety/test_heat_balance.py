import numpy as np
import pytest

from benchmarks.fault_matrix.rig import misjudged
from dryd.safety.expectation import Expectation
from dryd.safety.heat_balance import HeatBalance, Timing
from dryd.thermal.plant import Plant
from tests.safety.bench import CABINET, PAPER_PLANT

HEATER = np.repeat([0.0, 0.6, 0.2, 0.45, 0.0, 0.3], 400)


def balances(plant, model):
    dryer, balance, timing = Plant(plant), HeatBalance(), Timing(model, model.fan)
    for second, heater in enumerate(HEATER):
        dryer.step(heater)
        balance.observe(timing, second, dryer.reading_c, heater)
        yield balance


@pytest.mark.parametrize("model", [PAPER_PLANT, CABINET])
@pytest.mark.parametrize("delay", [0.7, 1.0, 1.3])
def test_the_heat_implied_is_the_heat_sent_whatever_the_delay(model, delay):
    for balance in balances(misjudged(model, delay=delay), model):
        assert balance.least_c - 2 < balance.stored_c + balance.rise_c < balance.most_c + 2


@pytest.mark.parametrize("gain", [0.7, 1.3])
def test_a_wrong_gain_is_learned(gain):
    expected = Expectation()
    expected.set_air(CABINET, 1.0, 1.0)
    doubt_c = expected.doubt_c(30, 30)
    for balance in balances(misjudged(CABINET, gain=gain), CABINET):
        expected.learn(balance)
    assert expected.heat_c(0, 30) == pytest.approx(30 / gain, rel=0.08)
    assert expected.doubt_c(30, 30) < doubt_c / 2
