import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dryd
from dryd.drying.trained.radial import microwave
from dryd.drying.trained.radial.rbf import cubic_roots
from dryd.formats.table import sheet_of, write_sheets


@given(
    st.lists(st.integers(-30, 30), min_size=1, max_size=3, unique=True),
    st.sampled_from([None, 1e3, -3e4, 1e7, 1e12]),
)
def test_the_cubic_has_exactly_its_roots_in_range(steps, far):
    roots = [step / 10 + 0.03 for step in steps]
    roots += [far] * (far is not None and len(roots) < 3)
    coefficients = np.append(np.poly(roots)[::-1], [0, 0])[:4]
    assert cubic_roots(*coefficients) == pytest.approx(sorted(r for r in roots if abs(r) < 1))


def test_complex_roots_and_constants_give_none():
    assert cubic_roots(0.01, 0, 1, 0) == cubic_roots(1, 0, 0, 0) == []
    assert cubic_roots(*np.poly([0.2 + 0.01j, 0.2 - 0.01j, 0.7]).real[::-1]) == pytest.approx([0.7])


def test_the_source_model_is_calibrated_to_the_papers_figure():
    solved = microwave.simulate([field for *_, field in microwave.FIGURE_5], 45)
    for index, (output, target, time_s, _) in enumerate(microwave.FIGURE_5):
        assert np.interp(time_s, solved["time_s"], solved[output][index]) == pytest.approx(
            target, 0.03
        )


def test_the_inverse_meets_the_nine_targets():
    model = dryd.train_rbf(seed=5).model
    fields = [
        dryd.plan(
            model, target if output == "moisture" else f"{target} °C", s, temperature=45
        ).value
        for output, target, s, _ in microwave.FIGURE_5
    ]
    solved = microwave.simulate(fields, 45, step_s=1)
    for index, (output, target, time_s, _) in enumerate(microwave.FIGURE_5):
        assert solved[output][index, int(time_s)] == pytest.approx(target, rel=0.005)


def hot_air_db(air_c, speed_m_s, minutes):
    return 0.05 + 4 * np.exp(
        -((minutes * 0.01 * speed_m_s**0.3 * np.exp((air_c - 60) / 30)) ** 1.1)
    )


def test_air_temperature_and_speed_serve_as_inputs_with_curves_of_uneven_length(tmp_path):
    rows = [
        {"Temperature": c, "Air speed": v, "Time (min)": t, "X (db)": x, "Core": c - 7 * x}
        for c, v in itertools.product((45.0, 55.0, 65.0, 75.0), (1.0, 2.0, 3.0))
        for t in np.arange(0, 900, 20.0)
        if (x := float(hot_air_db(c, v, t))) > 0.1
    ]
    write_sheets(tmp_path / "air.csv", {"air": sheet_of(rows)})
    model = dryd.train_rbf(dryd.read_curves(tmp_path / "air.csv", product_temperature="Core")).model
    air_c = dryd.plan(model, 0.5, "3 h", air_speed="1.5 m/s").value
    speed_m_s = dryd.plan(model, 0.5, "3 h", "air_speed", temperature=57).value
    assert hot_air_db(air_c, 1.5, 180) == pytest.approx(0.5, rel=0.04)
    assert hot_air_db(57, speed_m_s, 180) == pytest.approx(0.5, rel=0.04)
    found = model.predict("3 h", temperature=air_c, air_speed=1.5)
    assert found.moisture == pytest.approx(0.5)
    assert found.product_c == pytest.approx(air_c - 3.5, abs=0.5)
    late = [model.predict("6 h", temperature=c, air_speed=1).inside[0] for c in (45, 75)]
    assert late == [True, False]
