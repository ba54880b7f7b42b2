import math

import pandas
import pytest

import dryd
from tests.report import stored

RATES = {air_c: 0.02 * math.exp(3000 * (1 / 333.15 - 1 / (air_c + 273.15))) for air_c in (50, 70)}


@pytest.fixture
def table(tmp_path):
    lines = ["Sample,T (°C),Thickness (mm),Time (min),Mass (g),Dry mass (g)"]
    for (air_c, rate), dry_g in zip(RATES.items(), (2, 3), strict=True):
        lines += [
            f"s{air_c},{air_c},6,{t},{dry_g * (1 + 4 * math.exp(-rate * t))},{dry_g}"
            for t in range(0, 100, 10)
        ]
    (path := tmp_path / "weighings.csv").write_text("\n".join(lines), encoding="utf-8")
    return path


def rates(kinetics):
    return [result.fits["newton"].params["k"] for result in kinetics.results]


def test_a_table_its_curves_and_its_import_give_the_same_rates(table, cli):
    assert cli("import", table, "--dryer", "lab").exit_code == 0
    for source in (table, str(table), dryd.read_curves(table), dryd.runs()):
        kinetics = dryd.fit(source, models="newton", activation_energy=True)
        assert rates(kinetics) == pytest.approx(list(RATES.values()))
        assert kinetics.activation_energies[0].kj_mol == pytest.approx(3 * 8.314462618)


def test_the_tables_thickness_gives_the_diffusivity_unless_another_is_given(table):
    for given, path_m in ((None, 0.003), ("1 cm", 0.005), (4, 0.002)):
        sheets = dryd.fit(table, models="newton", thickness=given).tables()
        expected = [rate / 60 * 4 * path_m**2 / math.pi**2 for rate in RATES.values()]
        found = pandas.DataFrame(sheets["Curves"])["diffusivity_m2_s"].tolist()
        assert found == pytest.approx(expected, rel=1e-6, abs=0)


def test_a_runs_curves_are_fitted_and_trained_on_as_the_run_is(cli, tmp_path):
    for lag_s in (800, 900, 1000):
        stored.store(lag_s=lag_s)
    curves = [curve for run in dryd.runs() for curve in run.curves()]
    by_run = rates(dryd.fit(dryd.runs(), models="newton"))
    assert rates(dryd.fit(curves, models="newton")) == by_run
    assert by_run == pytest.approx([60 / 800, 60 / 900, 60 / 1000], rel=0.01)
    cli("train", "kinetics", "--product", "apple", "-o", tmp_path / "m.json")
    saved = dryd.load_drying_model(tmp_path / "m.json")
    assert dryd.train_kinetics(curves).model.parameters == saved.parameters


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drymass": 2}, "no table option 'drymass'.*dry_mass"),
        ({"basis": "wet"}, "wb or db"),
        ({"thickness": -1}, "above zero"),
        ({"faces": 3}, "1 or 2 faces"),
        ({"equilibrium": -0.1}, "equilibrium"),
        ({"models": "pgae"}, "pgae"),
    ],
)
def test_a_wrong_keyword_is_named(table, options, message):
    with pytest.raises(dryd.BadInput, match=message):
        dryd.fit(table, **options)


@pytest.mark.parametrize(
    ("source", "message"),
    [([], "nothing to fit"), (pandas.DataFrame({"MR": [1]}), "not a DataFrame"), (7, "paths")],
)
def test_a_wrong_source_is_named(source, message):
    with pytest.raises(dryd.BadInput, match=message):
        dryd.fit(source)
