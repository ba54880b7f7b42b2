"""The stored models, and a query inside the ranges of each."""

from pathlib import Path

import dryd
from dryd.drying.conditions import UNITS

FOLDER = Path(__file__).parents[2] / "fixtures" / "models"
ONION = {"thickness": 5, "initial_moisture": 7.3, "mass": 19, "treatment": "none"}
BED = {
    "humidity_ratio": 0.012,
    "air_flux": 0.2,
    "initial_moisture": 0.22,
    "grain_temperature": 30,
    "depth": 250,
    "grain": "long",
}
QUERIES = {
    "mlp": ONION | {"temperature": 62},
    "kinetics": ONION | {"temperature": 62},
    "rbf": {"field": 2500, "temperature": 45},
    "deep-bed": BED | {"temperature": 45},
}


def path(kind):
    return FOLDER / f"{kind}-v1.json"


def stored(kind):
    return dryd.load_drying_model(path(kind))


def words(conditions):
    """As typed on the command line."""
    return [f"{name}={value} {UNITS.get(name, '')}" for name, value in conditions.items()]
