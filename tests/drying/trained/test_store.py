import json
import os

import numpy as np
import pytest

import dryd
from dryd.errors import BadInput
from tests.drying.trained.stored import QUERIES, path, stored

# What each file gave when it was written. Every later release must give the same.
ANSWERS = {
    "mlp": [6.31269, 2.68962, 0.290759],
    "kinetics": [6.43589, 2.2391, 0.255027],
    "rbf": [0.87844, 0.594743, 0.304865],
    "deep-bed": [0.206131, 0.171531, 0.139888],
}


@pytest.mark.parametrize("kind", ANSWERS)
def test_a_file_of_the_first_format_gives_the_answers_it_always_gave(kind):
    model = stored(kind)
    found = model.predict(np.array([0.1, 0.4, 0.8]) * model.last_s, **QUERIES[kind])
    assert found.moisture == pytest.approx(ANSWERS[kind], rel=1e-5)
    assert found.inside.all()
    assert (model.kind, model.seed, model.data.origin) == (kind, 0, "generated")
    assert all("test" in scores for scores in model.scores.values())
    if kind == "rbf":
        assert found.product_c == pytest.approx([53.5018, 61.3439, 54.1740], rel=1e-5)


@pytest.mark.parametrize("kind", ANSWERS)
def test_saving_loses_nothing(kind, tmp_path):
    dryd.save_drying_model(stored(kind), tmp_path / "again.json")
    assert dryd.load_drying_model(tmp_path / "again.json").model_dump() == stored(kind).model_dump()


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("mlp", lambda d: d.update(version=2), "newer dryd"),
        ("mlp", lambda d: d.update(kind="tree"), "damaged"),
        ("mlp", lambda d: d["general"]["committee"]["members"][0]["weights"].pop(), "damaged"),
        ("mlp", lambda d: d["levels"].pop("none"), "damaged"),
        ("rbf", lambda d: d["surfaces"]["moisture"]["terms"].append({"tide": 1}), "damaged"),
        ("rbf", lambda d: d.update(errors={}), "damaged"),
        ("deep-bed", lambda d: d["inputs"].pop(0), "damaged"),
        ("kinetics", lambda d: d.update(parameters=[float("nan")] * 12), "damaged"),
        ("kinetics", lambda d: d.pop("format"), "not a drying model"),
    ],
)
def test_a_changed_file_is_refused(kind, change, message, tmp_path):
    document = json.loads(path(kind).read_text())
    change(document)
    (tmp_path / "model.json").write_text(json.dumps(document))
    with pytest.raises(BadInput, match=message):
        dryd.load_drying_model(tmp_path / "model.json")


@pytest.mark.parametrize(
    "content", [b"", b"\x80\x04K\x01.", b"[" * 100_000, b" " * 9_000_000], ids=len
)
def test_other_files_are_refused(content, tmp_path):
    (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(BadInput, match="not a drying model"):
        dryd.load_drying_model(tmp_path / "model.json")


def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(BadInput, match="no such model file"):
        dryd.load_drying_model(tmp_path / "pipe")
