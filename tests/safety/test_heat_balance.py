import numpy as np
import pytest

from dryd.safety.heat_balance import HeatBalance
from dryd.thermal.plant import Plant
from testbed.bench import misjudged
from tests.safety.bench import CABINET, PAPER_PLANT

HEATER = np.repeat([0.0, 0.6, 0.2, 0.45, 0.0, 0.3], 400)


@pytest.mark.parametrize("model", [PAPER_PLANT, CABINET])
@pytest.mark.parametrize("delay", [0.7, 1.0, 1.3])
def test_no_heat_is_missing_beyond_the_doubt_whatever_the_delay(model, delay):
    dryer, balance = Plant(misjudged(model, delay=delay)), HeatBalance(model, 1.0)
    for second, heater in enumerate(HEATER):
        dryer.step(heater)
        balance.observe(second, dryer.reading_c, model.power(heater), 1.0, 1.0)
        assert balance.missing < balance.less + 0.06


@pytest.mark.parametrize("period_s", [0.5, 1.0, 10.0])
def test_a_load_is_found_and_the_blind_dryer_knows_nothing_of_it(period_s):
    dryer, balance = Plant(CABINET, period_s), HeatBalance(CABINET, period_s)
    dryer.load = 0.2
    for time_s in np.arange(0, 5000, period_s):
        dryer.heat(0.5)
        balance.observe(time_s, dryer.reading_c, 0.5, 1.0, 1.0)
    assert balance.missing == pytest.approx(0.2, abs=0.002)
    assert balance.blind.air_c - dryer.air_c == pytest.approx(20, abs=1)
