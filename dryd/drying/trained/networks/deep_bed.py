"""The `deep-bed` model: a network that stands in for the bed's equations.

Its ten inputs are the paper's. It learns ln(M / M0) for the bed's mean moisture, and takes the
logarithms of flux and depth and the square root of time, in which that is nearly straight.
"""

from typing import Literal

import numpy as np

from dryd.drying.bed.material import Material
from dryd.drying.bed.solver import STEPS, Profiles, solve
from dryd.drying.conditions import INITIAL, Value
from dryd.drying.trained.inputs import Values
from dryd.drying.trained.model import Model
from dryd.drying.trained.networks.committee import Committee
from dryd.drying.trained.networks.network import Array

INTERVALS = 24


def features(material: Material, values: Values, time_s: Array) -> Array:
    return np.array(
        np.broadcast_arrays(
            values["temperature"],
            values["humidity_ratio"],
            np.log(values["air_flux"]),
            values[INITIAL],
            values["grain_temperature"],
            np.log(values["depth"]),
            np.sqrt(np.atleast_1d(time_s)),
            *material.kernels(values["grain"], values[INITIAL]),
        )
    )


class DeepBed(Model):
    kind: Literal["deep-bed"] = "deep-bed"
    material: Material
    committee: Committee

    def moisture(self, values: Values, time_s: Array) -> Array:
        logarithm = self.committee(features(self.material, values, time_s))
        moisture: Array = values[INITIAL] * np.exp(logarithm)
        return moisture

    def profiles(self, /, **given: Value) -> Profiles:
        """One bed at every height, from the equations themselves and not from the network."""
        values = self.conditions(given)
        self.material.grid.check_bed(values)
        return solve(self.material, values, self.last_s, every=STEPS // INTERVALS)
