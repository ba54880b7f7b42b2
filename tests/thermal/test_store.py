import json
import os
import stat
from dataclasses import replace

import pytest

from dryd.api import BadInput, ThermalModel
from dryd.thermal.store import MAX_BYTES, load_model, save_model

MODEL = ThermalModel(
    120,
    150,
    12.5,
    20,
    8,
    0.4,
    900,
    1.2,
    21,
    0.03,
    0.8,
    0.5,
    {"net": [0.1, 2]},
    power_curve=(0.0, 0.3, 1.0),
)


@pytest.fixture
def path(tmp_path):
    save_model(MODEL, tmp_path / "oven/model.json")
    return tmp_path / "oven/model.json"


def test_a_model_comes_back_equal_and_the_group_can_read_it(path):
    assert load_model(path) == MODEL
    assert path.stat().st_mode & stat.S_IRGRP


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "newer dryd"),
        ({"version": 1}, "'airflow_measured' is not one"),
        ({"power_curve": [0, 0.6, 0.5, 1]}, "power_curve does not rise"),
        ({"power_curve": "01"}, "power_curve does not rise"),
        ({"wall_leak": 50, "wall_coupling": 2}, "more than all"),
        ({"version": None}, "no version"),
        ({"gain_c": -1}, "gain_c is -1"),
        ({"gain_c": float("nan")}, "gain_c is nan"),
        ({"air_lag_s": "150"}, "air_lag_s is missing or not a number"),
        ({"fan": True}, "fan is missing"),
        ({"gian_c": 1}, "'gian_c' is not one"),
        ({"tunings": []}, "tunings"),
    ],
)
def test_an_edited_file_is_refused_with_the_reason(path, change, message):
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(BadInput, match=message):
        load_model(path)


@pytest.mark.parametrize(
    "content",
    [b"", b'{"version": 1, "gai', b"\x80\x81", b"[" * 100_000, b" " * (MAX_BYTES + 1), b"[]"],
    ids=["empty", "cut short", "binary", "nested", "huge", "a list"],
)
def test_a_damaged_file_says_how_to_make_another(path, content):
    path.write_bytes(content)
    with pytest.raises(BadInput, match="dryd autotune"):
        load_model(path)


def test_a_failed_save_leaves_the_old_model_and_no_litter(path, monkeypatch):
    with pytest.raises(BadInput, match="dead_time_s"):
        save_model(replace(MODEL, dead_time_s=-1), path)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        save_model(replace(MODEL, gain_c=90), path)
    assert load_model(path) == MODEL
    assert list(path.parent.iterdir()) == [path]
