import zipfile
from datetime import datetime, time, timedelta
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

from dryd.errors import BadInput
from dryd.formats.table import TIME_NAMES, read_table


@pytest.fixture
def table(tmp_path):
    def read(text, encoding="utf-8", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return read_table(path, **options)

    return read


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        path = tmp_path / "table.xlsx"
        with xlsxwriter.Workbook(path) as book:
            styles = {time: "hh:mm", timedelta: "[h]:mm:ss", datetime: "yyyy-mm-dd hh:mm"}
            for name, rows in sheets.items():
                page = book.add_worksheet(name)
                for r, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                    for c, cell in enumerate(row):
                        style = styles.get(type(cell))
                        page.write(r, c, cell, style and book.add_format({"num_format": style}))
        return path

    return write


SAVED = {
    "clean": "Time (min),Mass (g)\n0,1200.5\n10,1100.25\n20,990\n",
    "semicolons": "Time (min);Mass (g)\r\n0;1200,5\r\n10;1100,25\r\n20;990\r\n",
    "tabs": "Time [min]\tMass [g]\r0\t1 200,5\r10\t1\u00a0100,25\r20\t990",
    "spaces": "Time (min)   Mass (g)\n  0  1200.5\n 10  1100.25\n 20   990\n",
    "quoted commas": 'time_min,mass_g\n0,"1,200.5"\n10,"1,100.25"\n20,990\n',
    "points": "sep=;\nTime, min;Mass, g\n0;1.200,5\n10;1.100,25\n20;990\n",
    "titles": "Onion, day 2\nAir,60\nBy,Ann\n\nTime (min),Mass (g)\n0,1200.5\n10,1100.25\n20,990\n",
    "unit row": "Time,Mass\nmin,(g)\n0,1200.5\n10,1100.25\n20,990\n",
    "units twice": "Time (min),Mass (g)\nmin,g\n0,1200.5\n10,1100.25\n20,990\n",
    "typed units": "Time,Mass\n0 min,1200.5 g\n10 min,1100.25g\n20 min,990\n",
    "gaps": ",,,\n,Time (min),,Mass (g)\n,0,,1200.5\n,,,\n,10,,1100.25\n,20,,990\n,,,\n",
    "footer": "Time (min),Mass (g)\n0,1200.5\n10,1100.25\n20,990\nMean,1097\nSee book 3\n",
    "values below": "Time (min),Mass (g)\n0,1200.5\n10,1100.25\n20,990\n\nDry mass,13\nTare,2\n",
    "joined": "Time (min),Mass (g)\n0,1200.5\nTime (min),Mass (g)\n10,1100.25\n# door\n20,990\n",
    "clock": "Time,Mass (g)\n23:50:00,1200.5\n0:00:00,1100.25\n0:10:00,990\n",
    "mean and deviation": "Time (min),Mass (g)\n0,1200.5 ± 2\n10,1100.25±0.5\n20,990 +/- 1\n",
    "clock beside elapsed": "Time,Elapsed (min),Mass (g)\n9:00,0,1200.5\n9:10,10,1100.25\n"
    "9:20,20,990\n",
    "minutes beside T": "T,Minutes,Mass (g)\n50,0,1200.5\n51,10,1100.25\n52,20,990\n",
    "h:mm": "Time (h:mm),Mass (g)\n0:00,1200.5\n0:10,1100.25\n0:20,990\n",
    "am and pm": "Time,Mass (g)\n11:50 AM,1200.5\n12:00 PM,1100.25\n12:10 PM,990\n",
    "dates": "Time;Mass (g)\n31.01.2025 23:50;1200,5\n1.2.2025 0:00;1100,25\n1.2.2025 0:10;990\n",
    "offsets": "Time,Mass (g)\n2025-03-30T01:50+01:00,1200.5\n2025-03-30T03:00+02:00,1100.25\n"
    "2025-03-30T01:10Z,990\n",
    "full width": "Time（min）,Mass（g）\n０,１２００.５\n10,1100.25\n20,9.9E2\n",
}


def assert_is_the_sample(table):
    assert table.choose(None, TIME_NAMES, "--time").seconds().tolist() == [0, 600, 1200]
    assert table.column("mass").numbers().tolist() == [1200.5, 1100.25, 990]
    assert table.column("mass").unit == "g"


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(table, form):
    assert_is_the_sample(table(SAVED[form]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_survive_the_usual_encodings(table, encoding):
    read = table("Échantillon;T (°F)\nMaïs;212\nBlé;32\n", encoding)
    assert read.column("échantillon").texts() == ["Maïs", "Blé"]
    assert read.column("T").celsius().tolist() == [100, 0]


def test_the_exact_name_wins(table):
    read = table("T,t,Air_Speed (m/s)\n45,0,1\n45,600,1\n")
    assert read.column("t").numbers().tolist() == [0, 600]
    assert read.column("T").numbers().tolist() == [45, 45]
    assert read.column("air speed").unit == "m/s"
    with pytest.raises(BadInput, match=r"no column 'x'\. It has 'T', 't'"):
        read.column("x")


def test_a_name_that_fits_two_columns_is_refused(table):
    with pytest.raises(BadInput, match=r"could be 'Time \(s\)' or 'Time \(h\)'"):
        table("Time (s),Time (h)\n0,0\n3600,1\n").column("time")


def test_headers_may_be_numbers_merged_or_absent(table):
    def headers(text):
        return [column.header for column in table(text).columns]

    assert headers("Apples\nTime,50,60 °C\n0,1,1\n5,.9,.8\n") == ["Time", "50", "60 °C"]
    assert headers("Time,A,,B,\n,m,T,m,T\n0,1,2,3,4\n") == ["Time", "A m", "A T", "B m", "B T"]
    assert headers("0,1\n5,0.9\n") == ["column A", "column B"]


def test_empty_cells_are_nan_and_rows_keep_their_numbers(table):
    read = table("Title\n\nt,m\n0,\n5,n/a\n\n10,3\n15,#DIV/0!\n20,2\n")
    assert read.rows.tolist() == [4, 5, 7, 8, 9]
    np.testing.assert_array_equal(read.column("m").numbers(), [np.nan, np.nan, 3, np.nan, 2])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("t;m\n0;12,345\n5;11,234\n", [12.345, 11.234]),
        ("t,m\n0,12.345\n5,11.234\n", [12.345, 11.234]),
        ("t\tm\n0\t1,000\n5\t0,823\n", [1, 0.823]),
        ("t;m\n0,5;1.200\n5;950\n", [1200, 950]),
        ('t,m\n0.5,"1,200"\n5,950\n', [1200, 950]),
    ],
)
def test_the_rest_of_the_table_settles_a_three_digit_tail(table, text, expected):
    assert table(text).column("m").numbers().tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t\tm\n0\t1,234\n5\t1,100\n", "row 2, column 'm': '1,234' could be 1.234 or 1234"),
        ("t;m\n0;600\n5;1.200\n", "row 3, column 'm': '1.200' could be"),
        ("t,m\n0,about 3\n5,2\n9,1\n", "row 2, column 'm': 'about 3' is not a number"),
        ("t,m\n0,3\n5,inf\n", "row 3.*not a finite number"),
        ("t,m\n0,1_0\n5,2\n", "row 2.*not a number"),
        ("t,m (g)\n0,3\n5,2 kg\n", "row 3.*the column is in g"),
        ("t,m\n0,12,5\n5,11,5\n", "row 2: 3 cells under 2 headers"),
        ('t,m\n0,"3\n5,2\n', "quotation mark"),
        ("t,m\n", "no rows of numbers"),
        ("", "is empty"),
        ("\0\1\2\3" * 9, "is not a table"),
    ],
)
def test_what_cannot_be_read_is_named(table, text, message):
    with pytest.raises(BadInput, match=message):
        table(text).column("m").numbers()


@pytest.mark.parametrize(
    ("text", "unit", "message"),
    [
        ("t,m\n0,1\n5,2\n", None, "what unit is 't' in"),
        ("t (s),m\n0,1\n5,2\n", "min", "is in s, not min"),
        ("t,m\n0:00,1\n1:30,2\n", None, "hours:minutes or minutes:seconds"),
        ("t,m\n9:00,1\n9:30,2\n", "min", "hours:minutes or minutes:seconds"),
        ("t (h:mm),m\n9:00,1\n15:00,2\n", None, "time of day or the time since"),
        ("t (°C),m\n50,1\n51,2\n", "min", "is no time"),
        ("t,m\n1/2/2025 9:00,1\n2/2/2025 9:00,2\n", None, "day/month or month/day"),
    ],
)
def test_times_are_never_guessed(table, text, unit, message):
    with pytest.raises(BadInput, match=message):
        table(text).column("t").seconds(unit)


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("Time,m\n9:00 am,1\n3:00 pm,2\n", [0, 6]),
        ("Elapsed time (h:mm),m\n9:00,1\n15:00,2\n", [9, 15]),
        ("Time (h:mm),m\n9:00,1\n10:00,2\n25:00,3\n", [9, 10, 25]),
        ("Date,Time (h:mm),m\n2025-01-31,9:00,1\n,15:00,2\n2025-02-01,16:00,3\n", [0, 6, 31]),
        ("Date,Time (h:mm),m\n2025-01-31,0:00,1\n,9:00,2\n2025-02-01,16:00,3\n", [0, 9, 16]),
    ],
)
def test_a_wall_clock_is_told_from_a_stopwatch(table, text, hours):
    assert (table(text).choose(None, TIME_NAMES, "--time").seconds() / 3600).tolist() == hours


def test_a_duration_that_an_ods_file_leaves_as_text(workbook):
    rows = [["Time", "m"], ["PT00H00M00S", 2], ["PT25H30M00S", 1]]
    assert read_table(workbook(A=rows)).column("time").seconds().tolist() == [0, 25.5 * 3600]


def test_an_excel_97_workbook():
    """Saved by Gnumeric: a title, an empty row, and then the sample with its times of day."""
    assert_is_the_sample(read_table(Path(__file__).with_name("sample.xls")))


def test_a_stopwatch_keeps_its_zero(table):
    assert table("t,m\n0:05:00,1\n0:10:00,2\n").column("t").seconds().tolist() == [300, 600]


@pytest.mark.parametrize(
    "times",
    [
        [0, "10", 20.0],
        [time(9, 0), time(9, 10), time(9, 20)],
        [timedelta(minutes=m) for m in (0, 10, 20)],
        [datetime(2025, 1, 31, 23, 50) + timedelta(minutes=m) for m in (0, 10, 20)],
    ],
)
def test_a_workbook_gives_its_first_table(workbook, times):
    rows = [["Time (min)", "Mass (g)"], *zip(times, [1200.5, "1100,25", 990], strict=True)]
    read = read_table(workbook(Notes=[["Onions"], ["Air", 60]], Data=rows))
    assert_is_the_sample(read)
    assert "read sheet 'Data'" in read.notes[0]


def test_a_sheet_and_a_range_pick_one_table_of_several(workbook):
    path = workbook(A=[["t", "m"], [0, 1], [1, 2]], B=[[], ["t", "m", "t", "m"], [0, 1, 0, 7]])
    read = read_table(path, "b", "c2:d9")
    assert (read.column("m").numbers().tolist(), read.rows.tolist()) == ([7], [3])
    with pytest.raises(BadInput, match=r"no sheet 'C'\. It has 'A', 'B'"):
        read_table(path, "C")
    with pytest.raises(BadInput, match="not a range"):
        read_table(path, "A", "D4:A1")


def write_ods(path, extra=""):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'  # noqa: E501
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = [["Time (min)", "Mass (g)"], [0, 1200.5], [10, 1100.25], [20, 990]]
    body = "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in rows)
    padding = (
        '<table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    )
    last = f"<table:table-row>{cell(extra)}</table:table-row>" if extra else ""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><table:table table:name="Data">'
            f"{body}{padding}{last}</table:table></office:document-content>",
        )
    return path


def test_ods_padding_is_not_counted_but_a_stray_cell_is(tmp_path):
    assert_is_the_sample(read_table(write_ods(tmp_path / "a.ods")))
    with pytest.raises(BadInput, match="reaches row 1,048,005"):
        read_table(write_ods(tmp_path / "b.ods", "x"))


def test_a_stray_cell_in_the_far_corner_is_refused(workbook):
    path = workbook(Data={0: ["t", "m"], 1: [0, 1], 1_048_575: [None] * 16_383 + ["x"]})
    with pytest.raises(BadInput, match="row 1,048,576 and column XFD"):
        read_table(path)


def test_a_zip_bomb_is_refused_unopened(workbook, monkeypatch):
    path = workbook(Data=[["t", "m"], [0, 1]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2_000_000)
    monkeypatch.setattr("dryd.formats.table.limits.MAX_UNPACKED_MB", 1)
    with pytest.raises(BadInput, match="unpacks to more than"):
        read_table(path)


def test_oversized_text_and_broken_workbooks_are_refused(table, workbook):
    with pytest.raises(BadInput, match="past the limit"):
        table("1\n" * 1_000_001)
    with pytest.raises(BadInput, match="past the limit"):
        table("1," * 2000)
    path = workbook(Data=[["t", "m"], [0, 1]])
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(BadInput, match="cannot be read as a workbook"):
        read_table(path)


@pytest.mark.parametrize("name", ["MR (45℃)", "±µ²×", "水分", "Ã©"])
def test_valid_utf8_is_never_taken_for_another_encoding(table, name):
    assert table(f"{name},t\n1,0\n0.5,1\n").columns[0].header == name
