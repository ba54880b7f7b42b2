from dataclasses import replace

import numpy as np
import pytest

from dryd.drying.conditions import Condition
from dryd.drying.curve import DryingCurve
from dryd.drying.fit.diffusion import activation_energy, diffusivity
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
    assert diffusivity(slab(60), 6).series_m2_s / 1e-9 == pytest.approx(1, rel=1e-3)
    assert diffusivity(slab(60, 40), 6).m2_s / 1e-9 == pytest.approx(1, rel=1e-3)
    assert diffusivity(slab(60, 40), 3, faces=1).m2_s / 1e-9 == pytest.approx(1, rel=1e-3)


def test_activation_energy_is_recovered():
    energy = activation_energy([slab(t, 60) for t in (50, 60, 70)])
    assert energy.kj_mol == pytest.approx(30, rel=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"isothermal": False}, "not isothermal"),
        ({"origin": "simulated"}, "simulated and real"),
        ({"conditions": THICK}, "needs its air temperature"),
        ({"conditions": {"temperature": Condition(51)} | THICK}, "apart"),
        ({"conditions": {"temperature": Condition(60)}}, "thickness"),
    ],
)
def test_activation_energy_is_refused_for_curves_that_cannot_give_one(change, message):
    with pytest.raises(BadInput, match=message):
        activation_energy([slab(50), replace(slab(60), **change)])
