import pytest

import dryd
from dryd.drying.trained.rows import rows_of
from dryd.formats.table import write_sheets
from testbed.onions import onions


@pytest.fixture(scope="session")
def onion_curves(tmp_path_factory):
    path = tmp_path_factory.mktemp("onions") / "onions.csv"
    write_sheets(path, {"onions": onions(seed=3)[0]})
    return dryd.read_curves(path)


@pytest.fixture(scope="session")
def onion_rows(onion_curves):
    return rows_of(onion_curves)
