"""Writes out the files for Prometheus and Grafana."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import yaml

from dryd import paths
from dryd.config import WebConfig, read_config
from dryd.errors import BadInput


def parse_targets(texts: Iterable[str]) -> dict[str, str]:
    targets = {}
    for text in texts:
        if not (match := re.fullmatch(r"([^=]+)=([\w.\-:\[\]]+:\d{1,5})", text)):
            raise BadInput(f"--target {text}: write NAME=HOST:PORT, such as big=pi-2:9477")
        targets[paths.check_name(match[1])] = match[2]
    return targets


def _address(web: WebConfig) -> str:
    host = "127.0.0.1" if web.listen.is_unspecified else str(web.listen)
    return f"[{host}]:{web.port}" if ":" in host else f"{host}:{web.port}"


def local_targets() -> dict[str, str]:
    """The dryers configured on this machine, or else where the first one would be."""
    configs = {name: paths.config_path(name) for name in paths.known_dryers()}
    found = {name: read_config(path)[0].web for name, path in configs.items() if path.exists()}
    return {
        name: _address(web) for name, web in (found or {paths.DEFAULT_DRYER: WebConfig()}).items()
    }


def write_monitoring(folder: Path, targets: Mapping[str, str], replace: bool) -> list[Path]:
    source = paths.DATA / "monitoring"
    files = {
        folder / path.relative_to(source): path.read_bytes()
        for path in sorted(source.glob("**/*.*"))
    }
    groups = [
        {"targets": [address], "labels": {"dryer": name}} for name, address in targets.items()
    ]
    files[folder / "prometheus/dryers.yml"] = yaml.safe_dump(groups).encode()
    for path, content in files.items():
        if not replace and path.exists() and path.read_bytes() != content:
            raise BadInput(f"{path} exists and differs: choose another folder, or add --replace")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return list(files)
