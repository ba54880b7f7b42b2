import numpy as np
import psychrolib
import pytest
from scipy.stats import ncx2

import dryd
from dryd.drying.bed import air
from dryd.drying.bed.material import PADDY
from dryd.drying.bed.solver import solve
from dryd.errors import BadInput
from testbed.balances import imbalances

# Brisk drying; damp air that wets the grain; and warm, damp air on cold grain, which condenses.
BEDS = {
    "temperature": np.array([50.0, 30.0, 45.0]),
    "humidity_ratio": np.array([0.007, 0.022, 0.03]),
    "air_flux": np.array([0.1, 0.4, 0.2]),
    "initial_moisture": np.array([0.25, 0.15, 0.25]),
    "grain_temperature": np.array([27.0, 37.0, 5.0]),
    "depth": 300.0,
    "grain": np.array(["short", "medium", "long"]),
}


@pytest.fixture(scope="module")
def paddy():
    return dryd.read_material()


@pytest.mark.parametrize("air_c", [1.0, 25.0, 50.0, 80.0])
def test_moist_air_agrees_with_psychrolib(air_c):
    at, pa = np.array(air_c), air.PRESSURE_PA
    assert air.saturation_pa(at) == pytest.approx(psychrolib.GetSatVapPres(air_c), rel=0.002)
    assert air.saturation_ratio(at) == pytest.approx(
        psychrolib.GetSatHumRatio(air_c, pa), rel=0.003
    )
    humidity = psychrolib.GetRelHumFromHumRatio(air_c, 0.004, pa)
    assert air.relative_humidity(at, np.array(0.004)) == pytest.approx(humidity, rel=0.002)


def test_water_and_energy_are_conserved_and_air_never_passes_saturation(paddy):
    solved = solve(paddy, BEDS, 3600, layers=15, steps=60)
    assert np.max(imbalances(paddy, BEDS, solved)) < 0.005
    humidity = air.relative_humidity(solved.air_c, solved.humidity_ratio)
    assert 0.999 < humidity[..., 2].max() <= humidity.max() < 1.001
    assert solved.moisture_db[-1, 0, 0] < 0.25 < solved.moisture_db[-1, -1, 2]
    assert solved.moisture_db[-1, 0, 1] > 0.15


def test_it_converges_as_the_grid_is_refined(paddy):
    means = [
        solve(paddy, BEDS, 3600, layers=4 * k, steps=12 * k, every=3 * k).moisture_db.mean(axis=1)
        for k in (1, 2, 4, 8)
    ]
    changes = np.abs(np.diff(means, axis=0)).max(axis=(1, 2))
    assert (changes[1:] < 0.7 * changes[:-1]).all()
    assert changes[-1] < 5e-4


def test_a_thin_bed_follows_the_thin_layer_law(paddy):
    bed = {name: np.ravel(values)[0] for name, values in BEDS.items()}
    solved = solve(paddy, bed | {"depth": 0.1, "air_flux": 5.0}, 14_400, layers=1)
    humidity = psychrolib.GetRelHumFromHumRatio(50, 0.007, air.PRESSURE_PA)
    final_db = (-np.log(1 - humidity) / (1.9187e-5 * (50 + 51.161))) ** (1 / 2.4451) / 100
    x, y = (
        0.01579 + 0.0001746 * 50 - 0.01413 * humidity,
        0.6545 + 0.002425 * 50 + 0.07867 * humidity,
    )
    law_db = final_db + (0.25 - final_db) * np.exp(-x * (solved.time_s / 60) ** y)
    assert solved.moisture_db.ravel() == pytest.approx(law_db, rel=0.001)


def test_without_drying_heat_travels_as_in_schumanns_solution(paddy):
    sealed = paddy.model_copy(
        update={"thin_layer": paddy.thin_layer.model_copy(update={"x": (0, 0, 0)})}
    )
    bed = {name: np.ravel(values)[0] for name, values in BEDS.items()} | {"depth": 20.0}
    solved = solve(sealed, bed, 400, layers=40, steps=200)
    film_w_m3_k = (
        (2 + 1.1 * (0.1 * 0.0035 / 1.9e-5) ** 0.6 * 0.71 ** (1 / 3)) * 0.027 / 0.0035 * 1040
    )
    length = film_w_m3_k * 0.02 / (0.1 * (1006 + 1860 * 0.007))
    age = film_w_m3_k * solved.time_s[1:] / ((583.6 + 4.27 * 20) / 1.25 * (1110 + 4186 * 0.25))
    assert solved.air_c[1:, -1, 0] == pytest.approx(
        27 + 23 * ncx2.sf(2 * length, 2, 2 * age), abs=0.9
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  k: 1.9187e-5", "  kk: 1", "line 10"),
        ("0.017, 0.022]", "0.017, 0.04]", "cannot hold 0.04"),
        ("[0.15 db,", "[0.15,", "basis"),
        ("[0.1 m, 0.2 m, 0.3 m]", "[0.1 m, 20 m]", "depth"),
    ],
)
def test_a_faulty_material_is_explained(tmp_path, old, new, message):
    (tmp_path / "mine.yaml").write_text(PADDY.read_text().replace(old, new))
    with pytest.raises(BadInput, match=message):
        dryd.read_material(tmp_path / "mine.yaml")


def test_constants_are_doubted_until_all_are_vouched_for(tmp_path):
    text = PADDY.read_text().replace("standing: unverified", "standing: measured")
    (tmp_path / "mine.yaml").write_text(text)
    assert dryd.read_material(tmp_path / "mine.yaml").unverified == ["isotherm"]
