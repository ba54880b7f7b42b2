"""A drying model on disk: one versioned JSON object, which holds numbers and names but no code."""

import hashlib
import json
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from dryd.api import BadInput
from dryd.drying.trained.model import MOISTURE, VERSION, Model
from dryd.drying.trained.networks.deep_bed import DeepBed
from dryd.drying.trained.networks.mlp import Mlp
from dryd.drying.trained.page_law import PageLaw
from dryd.drying.trained.radial.rbf import Rbf

KINDS: dict[str, type[Model]] = {"mlp": Mlp, "deep-bed": DeepBed, "rbf": Rbf, "kinetics": PageLaw}
MOST_BYTES = 8_000_000


def _content(path: Path) -> bytes:
    try:
        # Opening a pipe or a device could wait for ever.
        if not path.is_file():
            raise BadInput(f"{path}: no such model file. `dryd train` makes one")
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MOST_BYTES:
        raise BadInput(f"{path} is over {MOST_BYTES // 10**6} MB, so it is not a drying model")
    return content


def digest(path: Path) -> str:
    return hashlib.sha256(_content(path)).hexdigest()


def load_drying_model(path: Path | str) -> Model:
    content = _content(Path(path))
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != "dryd drying model":
        raise BadInput(f"{path} is not a drying model: make one with `dryd train`")
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise BadInput(
            f"{path} was written by a newer dryd (format {version}, and this one reads {VERSION}): "
            "upgrade dryd, or train it again"
        )
    try:
        model = KINDS[document["kind"]].model_validate(document)
        _exercise(model)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))[:80]
        raise BadInput(f"{path} is damaged, at {where or 'its top'}: train it again") from None
    except (ValueError, LookupError, TypeError, ArithmeticError):
        raise BadInput(f"{path} is damaged, as its parts do not fit: train it again") from None
    return model


def _exercise(model: Model) -> None:
    """Parts that do not fit must fail now, and not in the middle of a run."""
    middle = {e.name: e.levels[0] if e.levels else (e.low + e.high) / 2 for e in model.inputs}
    model.relative_error(MOISTURE, 1.0)
    others = ({e.name: level} for e in model.inputs for level in e.levels[1:])
    for change in ({}, *others):
        with np.errstate(divide="raise", invalid="raise"):
            if not np.isfinite(model.predict(**middle | change).moisture).all():
                raise ValueError("its answers are not finite")


def save_drying_model(model: Model, path: Path | str) -> None:
    """One line for each field, so that the record at the top can be read in an editor."""
    lines = (
        f" {json.dumps(name)}: {json.dumps(value, ensure_ascii=False, allow_nan=False)}"
        for name, value in model.model_dump(mode="json").items()
    )
    Path(path).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
