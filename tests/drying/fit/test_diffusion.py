from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import expm

from dryd.drying.conditions import Condition
from dryd.drying.curve import DryingCurve
from dryd.drying.fit.arrhenius import activation_energies
from dryd.drying.fit.diffusion import diffusivity
from dryd.drying.geometry import Geometry
from dryd.errors import BadInput

THICK = {"thickness": Condition(6.0)}


def slab(temperature_c, first_min=0):
    """6 mm, drying from both faces, with D = 1e-9 m²/s at 60 °C and Ea = 30 kJ/mol."""
    m2_s = 1e-9 * np.exp(30e3 / 8.314462618 * (1 / 333.15 - 1 / (temperature_c + 273.15)))
    time_min = np.linspace(first_min, 150, 30)
    odd = (np.pi * np.arange(1, 20001, 2)[:, None]) ** 2
    ratio = np.sum(8 / odd * np.exp(-odd * m2_s * time_min * 60 / 0.006**2), axis=0)
    conditions = {"temperature": Condition(temperature_c)} | THICK
    return DryingCurve("slab", time_min * 60, 4 * ratio, conditions, True, initial_db=4.0)


def test_diffusivity_takes_the_full_thickness_and_the_faces():
    assert diffusivity(slab(60), Geometry("slab", 6)).series_m2_s / 1e-9 == pytest.approx(
        1, rel=1e-3
    )
    assert diffusivity(slab(60, 40), Geometry("slab", 6)).m2_s / 1e-9 == pytest.approx(1, rel=1e-3)
    assert diffusivity(slab(60, 40), Geometry("slab", 3, 1)).m2_s / 1e-9 == pytest.approx(
        1, rel=1e-3
    )


def by_finite_volumes(dimensions, fourier, shells=300):
    """Fick's law solved with no series: the moisture ratio at evenly spaced Fourier numbers."""
    edges = np.linspace(0, 1, shells + 1)
    volumes, flows = np.diff(edges**dimensions), dimensions * edges ** (dimensions - 1) * shells
    flows[0], flows[-1] = 0, 2 * flows[-1]
    rates = np.diag(flows[1:-1], 1) + np.diag(flows[1:-1], -1) - np.diag(flows[:-1] + flows[1:])
    step, ratios = expm(rates / volumes[:, None] * fourier[1]), [np.ones(shells)]
    for _ in fourier[1:]:
        ratios.append(step @ ratios[-1])
    return np.array(ratios) @ volumes


@pytest.mark.parametrize(
    ("shape", "dimensions", "power", "last"),
    [("slab", 1, 1, 1.4), ("cylinder", 2, 1, 0.6), ("sphere", 3, 1, 0.34), ("cube", 1, 3, 0.43)],
)
def test_each_shape_gives_back_its_diffusivity(shape, dimensions, power, last):
    fourier = np.linspace(0, last, 151)
    ratio = by_finite_volumes(dimensions, fourier) ** power
    curve = DryingCurve(shape, fourier * 0.004**2 / 3e-10, 4 * ratio, initial_db=4.0)
    whole, late = (diffusivity(c, Geometry(shape, 8)) for c in (curve, curve.take(ratio < 0.3)))
    assert whole.series_m2_s / 3e-10 == pytest.approx(1, rel=1e-3)
    assert late.m2_s / 3e-10 == pytest.approx(1, rel=0.02)
    assert whole.agree


def test_a_diffusivity_faster_than_vapour_is_refused():
    with pytest.raises(BadInput, match="cannot be"):
        diffusivity(slab(60), Geometry("slab", 1000))


def with_(curve, **conditions):
    return replace(curve, conditions=curve.conditions | conditions)


def test_an_unbalanced_set_is_not_pooled():
    def fast(air_c):
        curve = with_(slab(air_c, 60), air_speed=Condition(3.0, "m/s"))
        return replace(curve, drying_s=curve.drying_s / 2)

    slow = [with_(slab(c, 60), air_speed=Condition(v, "m/s")) for c, v in ((50, 1.0), (60, 1.02))]
    (energy,), (note,) = activation_energies([*slow, fast(70)])
    assert energy.kj_mol == pytest.approx(30, rel=1e-3)
    assert energy.conditions == {"air_speed": 1.01}
    assert note.startswith("air speed 3 m/s: an activation energy needs")


@pytest.mark.parametrize(
    ("values", "logged", "count"),
    [((20, 10, 20, 10), False, 1), ((20, 20, 40, 40), False, 2), ((20, 20, 40, 40), True, 1)],
)
def test_a_column_that_only_follows_the_temperature_makes_no_series(values, logged, count):
    curves = [
        with_(slab(air_c, 60), humidity=Condition(value, "%", incidental=True, logged=logged))
        for air_c, value in zip((50, 60, 50, 60), values, strict=True)
    ]
    energies, _ = activation_energies(curves)
    assert len(energies) == count
    assert ("also differ in humidity" in energies[0].method) == (count == 1)


def test_activation_energy_is_recovered():
    (energy,), _ = activation_energies([slab(t, 60) for t in (50, 60, 70)])
    assert energy.kj_mol == pytest.approx(30, rel=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"isothermal": False}, "not isothermal"),
        ({"origin": "simulated"}, "simulated and real"),
        ({"conditions": THICK}, "needs its air temperature"),
        ({"conditions": {"temperature": Condition(51)} | THICK}, "apart"),
        ({"conditions": {"temperature": Condition(60)}}, "thickness"),
        ({"conditions": {"temperature": Condition(40)} | THICK}, "no faster"),
        ({"steady_fan": False}, "fan changed"),
    ],
)
def test_activation_energy_is_refused_for_curves_that_cannot_give_one(change, message):
    with pytest.raises(BadInput, match=message):
        activation_energies([slab(50), replace(slab(60), **change)])
