import pytest

from dryd.api import Failed, ScaleCalibration
from dryd.weighing.taring import Measurement, counts_per_g, tared

OLD = ScaleCalibration(1000, -400)


def reading(counts, spread=20, fan=0.0):
    return Measurement(counts, spread, fan, 25.0)


def test_a_cell_wired_backwards_calibrates_and_tares():
    assert counts_per_g(reading(1000), reading(-199_000), 500) == -400
    blown = [reading(-1100, fan=1.0), reading(-1300, fan=1.0)]
    assert tared(OLD, reading(400), blown) == ScaleCalibration(400, -400, 4.0)


def test_a_mass_that_was_never_put_on_is_refused():
    with pytest.raises(Failed, match="mass is on the tray"):
        counts_per_g(reading(1000), reading(1030), 500)


def test_a_mass_left_on_is_not_tared_away():
    with pytest.raises(Failed, match="mass is off"):
        tared(OLD, reading(-199_000), [], removed_g=500)


def test_a_shaking_tray_is_refused():
    with pytest.raises(Failed, match="wanders"):
        tared(OLD, reading(1000, spread=2000), [])
