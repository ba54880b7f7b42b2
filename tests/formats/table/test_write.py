import numpy as np
import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from dryd.errors import BadInput
from dryd.formats.table import check_output, read_table, sheet_of, write_sheets

NAMES = ["=1+1", "@home", 'a "b", c;=d', "http://example.org", "-20 °C"]
SHEET = {"=name": NAMES, "x": np.array([0.1, np.nan, -3, 1e-11, 259200.25]), "n": [1, 2, 3, 4, 5]}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_what_is_written_reads_back(tmp_path, suffix):
    write_sheets(path := tmp_path / f"out{suffix}", {"Data": SHEET})
    names, x, _ = read_table(path).columns
    assert names.texts() == NAMES
    np.testing.assert_array_equal(x.numbers(), SHEET["x"])


def test_a_workbook_keeps_its_columns_past_gaps_and_odd_text(tmp_path):
    texts = ["<b>&", "a\x07b", "_x0041_", " é "]
    numbers = np.array([np.nan, 1.5, np.inf, -2e-20])
    write_sheets(path := tmp_path / "t.xlsx", {"T": {"x": numbers, "s": texts, "n": [1, 2, 3, 4]}})
    rows = (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert list(zip(*rows[1:], strict=True)) == [("", 1.5, "", -2e-20), tuple(texts), (1, 2, 3, 4)]


def test_no_text_becomes_a_formula_a_link_or_markup(tmp_path):
    write_sheets(tmp_path / "out.xlsx", {"Data": SHEET, "More": {"a": ["<r><b</r>"]}})
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    cells = book["Data"]["A"]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [
        (name, "s", None) for name in ["=name", *NAMES]
    ]
    assert book["More"]["A2"].value.strip() == "<r><b</r>"
    write_sheets(tmp_path / "out.csv", {"Data": SHEET})
    assert (tmp_path / "out.csv").read_text().startswith("'=name,x,n\n'=1+1,0.1,1\n'@home,,2\n")


def test_rows_may_have_different_keys():
    assert sheet_of([{"a": 1}, {"b": 2}]) == {"a": [1, None], "b": [None, 2]}


def test_an_input_is_never_the_output(tmp_path):
    (source := tmp_path / "in.csv").write_text("t\n1\n")
    (link := tmp_path / "link.csv").symlink_to(source)
    with pytest.raises(BadInput, match="the file being read"):
        check_output(link, [source])
    with pytest.raises(BadInput, match="must end in"):
        check_output(tmp_path / "out.txt")
