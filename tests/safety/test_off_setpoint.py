import pytest

from tests.safety.bench import IDLE, ByHand


@pytest.mark.parametrize("reading_c", [56.5, 63.5])
def test_air_that_stays_away_for_15_minutes_is_an_alarm_until_it_is_back(reading_c):
    dryer = ByHand()
    dryer.tick(reading_c, times=890)
    assert dryer.alarms == []
    dryer.tick(reading_c, times=20)
    assert (dryer.fault, dryer.alarms) == (None, ["off_setpoint"])
    dryer.tick(58.0)
    assert dryer.alarms == []


def test_air_that_closes_in_however_slowly_or_rests_is_no_alarm():
    dryer = ByHand()
    for minute in range(120):
        dryer.tick(30 + minute / 10, times=60)
        assert dryer.alarms == []
    dryer.tick(30.0, demand=IDLE, times=1000)
    assert dryer.alarms == []


def test_air_on_its_way_back_from_a_deep_dip_is_no_alarm():
    dryer = ByHand()
    dryer.tick(56.0, times=10)
    dryer.tick(40.0, times=600)
    for second in range(900):
        dryer.tick(40 + second / 50)
        assert dryer.alarms == []
