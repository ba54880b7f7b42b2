import pytest

from dryd import paths
from dryd.api import BadInput
from dryd.config import read_config


def test_the_example_is_valid():
    config, _ = read_config(paths.DATA / "systemd/example.yaml")
    assert (config.heater, config.limit, config.probes[0].offset) == (2100, 90, -0.1)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("limt: 80", "did you mean 'limit'"),
        ("limit: 150 °C", "at most 100"),
        ("heater: 2.1", "unit"),
        ("board: 0123456789abcdef0123456", "24 hex digits"),
        ("heartbeat: ftp://hunter2@host", "http"),
        ("notify: hunter2@example.org", "needs its service"),
        ("notify: {hunter2: x}", "list"),
        (
            "probes: [{name: a, rom: 28ff641e0f16038a}, {name: a, rom: 28ff641e0f16038b}]",
            "same name",
        ),
    ],
)
def test_a_mistake_is_named_and_no_secret_is_echoed(tmp_path, line, complaint):
    path = tmp_path / "lab.yaml"
    path.write_text(f"device: simulator\n{line}\n")
    with pytest.raises(BadInput, match=complaint) as error:
        read_config(path)
    assert "hunter2" not in str(error.value)
