"""What the `mlp`, `deep-bed` and `rbf` estimators share: finding their model, and its inputs."""

import os
from pathlib import Path

from pydantic import Field, field_serializer

from dryd import paths
from dryd.api import BadInput, Estimator, EstimatorSetup, Options
from dryd.api.units import Speed


class TrainedOptions(Options):
    """Any field that a subclass adds is an input of the model, by that name."""

    model: str = Field(min_length=1, max_length=1000, pattern=r"^[^\x00]+$")
    sha256: str | None = Field(None, pattern=r"^[0-9a-f]{8,64}$")  # or its start, to pin the file
    air_speed: Speed | None = None
    inputs: dict[str, str] = Field(default_factory=dict)

    def path(self) -> Path:
        """A relative name is looked for here, and then among the config's models."""
        folder = paths.config_path(paths.DEFAULT_DRYER).parent / "models"
        for path in (Path(self.model), folder / self.model):
            if os.access(path, os.R_OK):
                return path
        raise BadInput(
            f"the model {self.model!r} is not there, or may not be read. The service cannot see "
            f"home folders: copy the file to {folder}/, and write only its name in the recipe"
        )

    @field_serializer("sha256", when_used="json")
    def _record_digest(self, pinned: str | None) -> str | None:
        """A run's stored options then say exactly which model it used."""
        from dryd.drying.trained.store import digest

        try:
            return digest(self.path())
        except BadInput:
            return pinned


def build_guided(kind: str, options: TrainedOptions, setup: EstimatorSetup) -> Estimator:
    from dryd.drying.trained.store import digest, load_drying_model
    from dryd_plugins.estimators.trained.guided import (
        Guided,  # numpy, which checking a recipe does not need
    )

    path = options.path()
    model = load_drying_model(path)
    if options.sha256 and not digest(path).startswith(options.sha256):
        raise BadInput(f"{path} is not the file that sha256: names: restore it, or correct that")
    if model.kind != kind:
        raise BadInput(f"{path} holds a model of kind {model.kind}, which {kind} cannot use")
    named = options.model_dump(exclude={"model", "sha256", "inputs"}, exclude_none=True)
    return Guided(model, setup.product, named | options.inputs)
