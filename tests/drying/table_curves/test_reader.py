import pytest

import dryd
from dryd.drying.trained.rows import rows_of
from dryd.errors import BadInput

POINTS = [(c, t, round(4 * 0.9 ** (t * c / 500), 6)) for c in (50, 60, 70) for t in (0, 10, 20, 30)]
HEADER = "Temperature (°C),Time (min),Moisture (db)"


@pytest.fixture
def read(tmp_path):
    def read(header, rows, **options):
        lines = [header, *(",".join(map(str, row)) for row in rows)]
        (tmp_path / "table.csv").write_text("\n".join(lines))
        return rows_of(dryd.read_curves(tmp_path / "table.csv", **options))

    return read


@pytest.mark.parametrize(
    ("header", "rows", "options"),
    [
        (HEADER, sorted(POINTS, key=lambda row: row[1]), {}),
        (HEADER, [("" if t else c, t, x) for c, t, x in POINTS], {}),
        (
            "T (°F),t (s),MC (% wb)",
            [(c * 1.8 + 32, t * 60, x / (1 + x) * 100) for c, t, x in POINTS],
            {},
        ),
        (
            "Temp,Time (min),Mass (g)",
            [(c, t, 2 + 2 * x) for c, t, x in POINTS],
            {"dry_mass": "2 g"},
        ),
        ("Temp,Time (min),Mass,Dry mass", [(c, t, c + c * x, c) for c, t, x in POINTS], {}),
        ("Temp,Time,X (db)", [(c, f"{c // 10}:{t:02}:00", x) for c, t, x in POINTS], {}),
        (
            "Ofen,Zeit,Feuchte",
            POINTS,
            {"inputs": ["temperature=Ofen"], "time": "Zeit", "time_unit": "min"}
            | {"moisture": "Feuchte", "basis": "db"},
        ),
    ],
)
def test_the_same_curves_however_they_are_laid_out(read, header, rows, options):
    curves, clean = read(header, rows, **options), read(HEADER, POINTS)
    assert curves.names == ["50 °C", "60 °C", "70 °C"]
    assert curves.sha256 == clean.sha256
    assert curves.moisture == pytest.approx([x for *_, x in POINTS])


@pytest.mark.parametrize("order", [list, sorted])
def test_replicates_without_a_label_are_curves_of_their_own(read, order):
    curves = read(HEADER, order(POINTS + [(c, t, x * 1.01) for c, t, x in POINTS]))
    assert [list(curves.time_s[rows]) for rows in curves.each().values()] == [
        [0, 600, 1200, 1800]
    ] * 6


def test_one_repeated_time_or_a_drifting_temperature_does_not_cut_a_curve(read):
    rows = [(c + t / 100, t, x) for c, t, x in POINTS]
    assert len(read(HEADER, rows).names) == len(read(HEADER, [POINTS[0], *POINTS]).names) == 3


def test_a_row_out_of_order_does_not_cut_a_curve(read):
    rows = [(50, t, 4 * 0.9**t) for t in (0, 1, 2, 3, 5, 4, 6, 7, 8, 9)]
    assert list(read(HEADER, rows).time_s) == list(range(0, 600, 60))
    assert len(read(HEADER, rows).names) == 1


def test_any_column_can_be_an_input_and_the_rest_are_reported(read):
    rows = [(*row, row[0] / 2, "Top" if row[1] else "top ", 0.5, 1) for row in POINTS]
    header = f"{HEADER},RH (%),Shelf,Thickness (cm),Batch"
    curves = read(header, rows, inputs=["RH", "Shelf", "Thickness"])
    spans = {each.name: each.span for each in curves.inputs}
    assert spans == {
        "RH": "25 to 35 %",
        "Shelf": "top",
        "thickness": "5 mm",
        "initial_moisture": "4 db",
    }
    assert "not used: Temperature (°C), Batch" in curves.notes[0]


def test_an_export_of_simulated_runs_stays_simulated(read):
    assert read(f"{HEADER},simulated", [(*row, "true") for row in POINTS]).origin == "simulated"
    assert read(HEADER, POINTS).origin == "measured"


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        ("Temp,Time (min),Moisture", POINTS, "wet or a dry basis"),
        (HEADER, [*POINTS[:4], ("", 0, 4), *POINTS[5:]], "row 6.*is empty"),
        (HEADER, [(50, -5, 4), *POINTS], "row 2.*before drying"),
        (HEADER, [(50 + t, t, x) for _, t, x in POINTS[:4]], "temperature changes"),
        (f"{HEADER},M0 (db)", [(*row, 45) for row in POINTS], "far from its curve's start"),
        (HEADER, POINTS[-3:], "at least 4 times"),
        (f"{HEADER},Temp", [(*row, 1) for row in POINTS], "could each be the temperature"),
        (f"{HEADER},Thickness (g)", [(*row, 1) for row in POINTS], "cannot be converted to mm"),
        ("Temp,Time (min),Mass (g)", POINTS, "--dry-mass"),
    ],
)
def test_a_doubtful_table_is_explained(read, header, rows, message):
    with pytest.raises(BadInput, match=message):
        read(header, rows)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*POINTS[:2], (50, 20, 32.4), *POINTS[3:]], "row 4.*far above"),
        ([(50, t, 4 * 0.9**i) for i, t in enumerate((0, 10, 20, 3, 40, 50))], "row 5.*earlier"),
    ],
)
def test_fitting_and_training_refuse_the_same_slips(read, tmp_path, rows, message):
    with pytest.raises(BadInput, match=message):
        read(HEADER, rows)
    with pytest.raises(BadInput, match=message):
        dryd.fit(tmp_path / "table.csv")


def test_a_fit_pools_the_replicates_of_a_named_curve_and_training_does_not(read, tmp_path):
    assert len(read(HEADER, POINTS + POINTS, by="Temperature").names) == 6
    results = dryd.fit(tmp_path / "table.csv", by="Temperature", models="newton").results
    assert [len(result.curve.ratio) for result in results] == [8, 8, 8]


def test_a_condition_that_nobody_asked_for_does_not_stop_a_fit(tmp_path):
    lines = [f"{HEADER},Thickness", *(f"hot,{t},{x},{6 - t / 10}" for _, t, x in POINTS[:4])]
    (path := tmp_path / "table.csv").write_text("\n".join(lines), encoding="utf-8")
    (result,) = dryd.fit(path, models="newton").results
    assert (result.curve.temperature_c, result.diffusivity) == (None, None)


def test_samples_taken_one_a_row_each_have_their_own_dry_mass(read):
    rows = [
        (t, dry_g * (1 + x), dry_g) for (_, t, x), dry_g in zip(POINTS, (1, 5, 2, 9), strict=False)
    ]
    curves = read("Time (min),Mass (g),Dry mass (g)", rows)
    assert curves.moisture == pytest.approx([x for *_, x in POINTS[:4]])
    assert not curves.notes


def test_a_dry_mass_in_the_wrong_unit_is_not_trained_on(read):
    with pytest.raises(BadInput, match="check its masses"):
        read("Temp,Time (min),Mass (g)", [(c, t, 2 + 2 * x) for c, t, x in POINTS], dry_mass="2 mg")


@pytest.mark.parametrize("written_at_min", [0, 30])
def test_a_dry_mass_written_once_stays_with_its_own_sample(read, written_at_min):
    by_time = sorted(POINTS, key=lambda row: row[1])
    rows = [(c, t, c + c * x, c if t == written_at_min else "") for c, t, x in by_time]
    header = "Sample,Time (min),Mass (g),Dry mass (g)"
    assert read(header, rows).moisture == pytest.approx([x for *_, x in POINTS])
    with pytest.raises(BadInput, match=r"row 4.*once for each curve"):
        read(header, [(*row[:3], "" if row[0] == 70 else row[3]) for row in rows])
