"""Process control for laboratory dryers. Each name is imported on first use."""

from importlib import import_module
from typing import Any

_HOMES = {
    "ThermalModel": "dryd.api",
    "identify": "dryd.thermal.identify",
    "make_controller": "dryd.registry.controllers",
    "read_curves": "dryd.drying.trained.training_tables",
    "read_material": "dryd.drying.bed.material",
    "train_mlp": "dryd.drying.trained.mlp_training",
    "train_deep_bed": "dryd.drying.trained.deep_bed_training",
    "train_rbf": "dryd.drying.trained.rbf_training",
    "train_kinetics": "dryd.drying.trained.page_law",
    "load_drying_model": "dryd.drying.trained.store",
    "save_drying_model": "dryd.drying.trained.store",
    "plan": "dryd.drying.trained.planning",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dryd' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
