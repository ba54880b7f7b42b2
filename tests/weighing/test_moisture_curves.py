import numpy as np
import pytest

from dryd.api import Batch, Product, Weighing
from dryd.weighing.moisture_curves import MOST_TRAY_POINTS, moisture_curves, past_curves
from dryd.weighing.tray import Tray

PRODUCT = Product(moisture_db=4.0)
DRYING_S = np.arange(-100.0, 7200)
MASS_G = 100 * (1 + 4 * np.exp(-DRYING_S / 4000))


def test_the_load_cell_is_cleaned_and_a_later_dry_mass_recomputes_it():
    mass_g = MASS_G + np.random.default_rng(0).normal(0, 0.3, len(MASS_G))
    mass_g[:100], mass_g[::211], mass_g[1000:1100], mass_g[2000:2050] = 0, 900, -350, np.nan
    mass_g[5000:] *= 0.9
    [before] = moisture_curves(PRODUCT, Batch(), DRYING_S, mass_g)
    assert before.provisional
    assert before.moisture_db == pytest.approx(4 * np.exp(-before.drying_s / 4000), abs=0.01)
    assert (before.low_db < before.moisture_db).all() and (
        before.moisture_db < before.high_db
    ).all()

    [after] = moisture_curves(PRODUCT, Batch((), {"tray": 75.0}), DRYING_S, mass_g)
    assert not after.provisional
    assert after.moisture_db[0] == pytest.approx(450 / 75 - 1, abs=0.02)
    assert (after.low_db == after.high_db).all()


def test_a_long_run_is_thinned():
    drying_s = np.arange(0.0, 3 * 86400, 10)
    [curve] = moisture_curves(PRODUCT, Batch(), drying_s, 500 - drying_s / 1000)
    assert MOST_TRAY_POINTS - 10 < len(curve.drying_s) <= MOST_TRAY_POINTS


def test_hand_samples_keep_their_masses_without_a_moisture():
    batch = Batch(tuple(Weighing(300 * i, "A", g) for i, g in enumerate([50, 48, 4.6, 44.5])))
    [curve] = moisture_curves(Product(), batch, DRYING_S, np.full(len(DRYING_S), np.nan))
    assert curve.mass_g.tolist() == [50, 48, 44.5]
    assert [weighing.mass_g for weighing in curve.doubted] == [4.6]
    assert np.isnan(curve.moisture_db).all()
    assert past_curves([curve], DRYING_S, DRYING_S) == []


def test_past_curves_carry_the_mean_temperature_of_each_interval():
    batch = Batch(tuple(Weighing(1000 * i, "A", 50 - 4 * i) for i in range(4)))
    air_c = 40 + DRYING_S / 100
    air_c[500:600] = np.nan
    [past] = past_curves(moisture_curves(PRODUCT, batch), DRYING_S, air_c, 7.0)
    assert past.temperature_c == pytest.approx((40, 45, 55, 65))
    assert past.moisture_db == pytest.approx((4, 3.6, 3.2, 2.8))


def test_stored_readings_give_the_medians_that_the_run_saw():
    random = np.random.default_rng(0)
    drying_s = np.cumsum(random.choice([1.0, 1.0, 2.0, 13.0], 500))
    mass_g, tray = 1000 - 0.01 * drying_s + random.normal(0, 0.1, 500), Tray()
    live = [point for each in zip(drying_s, mass_g, strict=True) for point in tray.add(*each)]
    (curve,) = moisture_curves(Product(), Batch(), drying_s, mass_g)
    last = [point.mass_g for point in live if point.drying_s // 60 == live[-1].drying_s // 60]
    assert curve.mass_g[[0, -1]] == pytest.approx([tray.initial_g, np.mean(last)], rel=1e-12)


def test_no_mass_is_made_up_for_a_first_weighing_that_is_left_out():
    masses_g = [500, 48, 46.2, 44.5, 42.9, 41.4]
    batch = Batch(tuple(Weighing(300 * i, "A", g) for i, g in enumerate(masses_g)))
    [curve] = moisture_curves(PRODUCT, batch)
    assert (curve.mass_g.tolist(), curve.dry_mass_g) == (masses_g[1:], None)
