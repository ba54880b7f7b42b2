from itertools import pairwise
from math import sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dryd_plugins.devices.simulator.slices import Slices, saturation_g_m3
from testbed.board_host import Host, lvt_c


def test_saturation_agrees_with_steam_tables():
    assert saturation_g_m3(25) == pytest.approx(23.05, rel=0.01)
    assert saturation_g_m3(60) == pytest.approx(130.4, rel=0.01)


@pytest.mark.parametrize("seed", [31, 52])  # near the two ends of the spread between batches
def test_cantaloupe_dries_in_the_papers_time_under_a_plain_pi(seed):
    errors_c = Host(seed=seed).dry(lvt_c)
    assert len(errors_c) / 60 == pytest.approx(315, abs=15)
    assert sqrt(sum(error**2 for error in errors_c) / len(errors_c)) < 0.15


def dried(seconds=3600, thickness_mm=7, air_c=60, fan=1.0, exchange_m3_s=0.008):
    slices = Slices(1000, 9.0, thickness_mm, 25, 1.0)
    for _ in range(seconds):
        slices.step(air_c, fan, exchange_m3_s, 11.5)
    return slices


@pytest.mark.parametrize(
    "slower", [{"air_c": 50}, {"thickness_mm": 10}, {"fan": 0.5}, {"exchange_m3_s": 0.002}]
)
def test_what_slows_drying(slower):
    assert dried(**slower).mass_g > dried().mass_g + 20


def test_evaporation_builds_up_and_keeps_wet_slices_cool():
    assert dried(1).evaporation_g_s < dried(900).evaporation_g_s / 1.5
    assert dried(900).temperature_c < 45


def test_drying_ends_at_an_equilibrium_that_is_wetter_in_cooler_air():
    hot, cool = (dried(40_000, thickness_mm=2, air_c=air_c) for air_c in (65, 45))
    assert 0.03 < hot.moisture_db < cool.moisture_db < 0.1
    assert hot.temperature_c == pytest.approx(65, abs=0.01)


@given(st.floats(0.001, 1e5), st.floats(0, 100), st.floats(0.01, 1000), st.floats(-50, 400))
def test_any_batch_only_loses_water_that_it_has(mass_g, moisture_db, thickness_mm, air_c):
    slices = Slices(mass_g, moisture_db, thickness_mm, 25, 1.0)
    masses_g = [mass_g]
    for _ in range(200):
        slices.step(air_c, 1.0, 0.008, 11.5)
        masses_g.append(slices.mass_g)
    assert all(later <= earlier for earlier, later in pairwise(masses_g))
    assert slices.moisture_db >= -1e-9
