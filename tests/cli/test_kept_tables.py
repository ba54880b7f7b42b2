"""Tables as researchers keep them. Each stands for a kind, and all their numbers are invented."""

import csv
import io
import json
import shlex
from pathlib import Path

import pytest
from pytest import approx

import dryd

TABLES = Path(__file__).parents[1] / "fixtures" / "tables"
ABC = "wide_abc.csv --ratio A --ratio B --ratio C"
NINE = " ".join(f'--mass "{c} °C R{r}"' for c in (50, 60, 70) for r in (1, 2, 3))


def each(key):
    return lambda found: [curve[key] for curve in found["curves"]]


def diffusivities(key):
    return lambda found: [1e10 * curve["diffusivity"][key] for curve in found["curves"]]


def page(found):
    return [
        value for curve in found["curves"] for value in curve["fits"]["page"]["params"].values()
    ]


def dry_masses(found):
    return [text.split("dry mass ")[1].split()[0] for text in each("convention")(found)]


def series(found):
    energies = found["activation_energies"]
    sizes = dict(zip(each("name")(found), each("thickness_mm")(found), strict=True))
    return [(*e["conditions"].values(), [sizes[name] for name in e["curves"]]) for e in energies]


def stored(found):
    runs = (dryd.find_run(run["run_id"]) for run in found["runs"])
    return [
        [round(c) for c in run.weighings()["temperature_c"][:: len(run.ticks()["time_s"])]]
        for run in runs
    ]


def statuses(found):
    return {found["curves"][0]["fits"][name]["status"] for name in ("verma", "two_term")}


def gain(found):
    return found["gain_c"]


CASES = [
    (
        f"import {ABC} --temperature 45 --temperature 55 --temperature 65 "
        '--initial-moisture "85 % wb"',
        stored,
        [[45], [55], [65]],
    ),
    (
        f'fit {ABC} --thickness "3 mm" --thickness "5 mm" --thickness "7 mm"',
        diffusivities("m2_s"),
        approx([1.06, 4.42, 12.5], rel=0.005),
    ),
    ('fit two_factors.csv --by "Thickness (mm)" --by "Temperature (°C)"', each("points"), [8] * 6),
    (
        'fit factorial.csv --by Run --initial-moisture "86 % wb" --activation-energy',
        series,
        [(mm, m_s, [mm] * 6) for mm in (3, 6) for m_s in (1, 2)],
    ),
    (f"import replicates_across.xlsx {NINE}", stored, [[50] * 3, [60] * 3, [70] * 3]),
    ("fit fast_first_drop.csv --model verma --model two_term", statuses, {"not identifiable"}),
    ('identify pwm_counts.csv --heater "PWM (0-255)"', gain, approx(95.6, abs=0.1)),
    ('fit utf8_garbled.csv --ratio "MR (45℃)"', each("temperature_c"), [45]),
    (
        'fit peas.csv --shape sphere --diameter "9 mm"',
        diffusivities("series_m2_s"),
        approx([2.0], rel=0.002),
    ),
    (
        "fit replicates_across.xlsx --activation-energy",
        dry_masses,
        ["6.02", "6.08", "5.94", "6.16", "5.92", "5.93", "5.72", "5.85", "5.94"],
    ),
    (
        "fit wide_celsius_sign.xlsx --ratio 45℃ --ratio 55℃ --ratio 65℃ --activation-energy",
        lambda found: found["activation_energies"][0]["kj_mol"],
        approx(34.46, abs=0.005),
    ),
    (
        'fit comma_space.csv --time Date --dry-mass "350 g"',
        page,
        approx([0.004565, 0.8997], rel=2e-4),
    ),
    (
        'fit ambiguous_dates.csv --dry-mass "350 g" --dates mdy',
        page,
        approx([0.000982, 0.9153], rel=1e-3),
    ),
    ("fit times_across.csv", dry_masses, ["2.1", "2.6"]),
    ('fit dry_mass_column.csv --by Sample --dry-mass "Dry mass (g)"', dry_masses, ["2.1", "3.4"]),
    (
        'fit mass_loss.csv --loss "Weight loss (%)" --initial-moisture "80 % wb"',
        page,
        approx([0.00628, 1.081], rel=1e-3),
    ),
    (
        'train kinetics cold_first_row.csv --dry-mass "50 g" --split points -o model.json',
        lambda found: ("row 2" in found["notes"][0], found["inputs"][0]["low"]),
        (True, 60),
    ),
    ('identify pwm_counts_high.csv --heater "PWM (0-255)"', gain, approx(38.3, abs=0.1)),
    ("identify heater_true_false.csv", gain, approx(30, abs=0.1)),
    ("identify event_rows.csv", gain, approx(75, abs=0.1)),
    ("identify nanoseconds.csv --time-unit ns", gain, approx(75, abs=0.1)),
    ("identify elapsed_is_loop_time.csv", gain, approx(75, abs=0.1)),
    ('identify twin_headers.csv --temperature "column D"', gain, approx(75, abs=0.1)),
]
SAVINGS = [("utf-8-sig", ";", "\r\n"), ("utf-16", "\t", "\r\n"), ("cp1252", ";", "\r")]


def saved_again(path, encoding, separator, line_end):
    """With a decimal comma beside semicolons, as a spreadsheet in such a country would."""
    if path.suffix == ".xlsx":
        from python_calamine import CalamineWorkbook

        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
        rows = [list(map(str, row)) for row in sheet.to_python()]
    else:
        rows = list(csv.reader(path.read_text("utf-8").splitlines()))
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(rows)
    written = text.getvalue().replace(".", ",") if separator == ";" else text.getvalue()
    written = written.replace("℃", "°C") if encoding == "cp1252" else written
    Path(path.stem + ".txt").write_bytes(written.encode(encoding))
    return path.stem + ".txt"


@pytest.mark.parametrize("saving", [None, *SAVINGS], ids=lambda saving: saving and saving[0])
@pytest.mark.parametrize(("command", "read", "right"), CASES, ids=[c[0][:40] for c in CASES])
def test_each_kind_of_table_gives_the_right_result(
    cli, tmp_path, monkeypatch, command, read, right, saving
):
    monkeypatch.chdir(tmp_path)
    words = shlex.split(command) + ["--model", "page"] * command.startswith("fit")
    at = next(index for index, word in enumerate(words) if (TABLES / word).is_file())
    words[at] = saved_again(TABLES / words[at], *saving) if saving else TABLES / words[at]
    result = cli(*words, "--json")
    assert result.exit_code == 0, result.stderr
    assert read(json.loads(result.stdout)) == right


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ('fit ambiguous_dates.csv --dry-mass "350 g"', "--dates dmy or --dates mdy"),
        ("fit two_factors.csv --by Temperature", "add --by 'Thickness (mm)'"),
        (f"fit {ABC} --temperature 45 --temperature 55", "each of the 3 curves"),
        (
            f"fit {ABC} --temperature 65 --temperature 55 --temperature 45 --activation-energy",
            "no faster",
        ),
        (f"fit {ABC} --temperature 333", "cannot be 333 °C"),
        ("fit peas.csv --time a --time b", "--time takes one value"),
        ("train mlp peas.csv --seed 1 --seed 2 -o m.json", "--seed takes one value"),
        ("status --dryer a --dryer b", "--dryer takes one value"),
        ("plan m.json --to 1db --in 1h --product pea", "--product does nothing without -o"),
        ('fit peas.csv --diameter "9 mm"', "needs its shape"),
        ('fit peas.csv --shape sphere --thickness "9 mm"', "no thickness"),
        ('fit peas.csv --shape cube --thickness "9 mm" --faces 1', "faces are for a slab"),
        ("fit mass_loss.csv", "needs --initial-moisture"),
        ('fit mass_loss.csv --initial-moisture "60 % wb"', "more than all the water"),
        ("identify twin_headers.csv --temperature probe", "'column D'"),
        ("identify pwm_counts.csv --heater-scale 1023", "runs to 255"),
        ("identify event_rows.csv --heater-scale 10", "outside the heater's scale"),
    ],
)
def test_what_would_be_a_guess_or_be_dropped_is_refused(cli, monkeypatch, command, said):
    monkeypatch.chdir(TABLES)
    result = cli(*shlex.split(command))
    assert (result.exit_code, said in result.stderr) == (2, True), result.stderr


def test_results_name_their_columns_and_the_rows_that_were_skipped(cli):
    result = cli("identify", TABLES / "event_rows.csv")
    assert "row 8 has no readings" in result.stderr
    assert "heater from 'heater'" in result.stdout
    for command in (["fit", "--model", "page"], ["import"]):
        assert (
            "dry mass from 'Dry mass (g)'" in cli(*command, TABLES / "dry_mass_column.csv").stdout
        )


def test_counts_need_their_full_scale(cli, tmp_path):
    text = (TABLES / "pwm_counts.csv").read_text("utf-8").replace(" (0-255)", "")
    (path := tmp_path / "log.csv").write_text(text, "utf-8")
    assert "--heater-scale" in cli("identify", path).stderr
    assert "95.6 °C" in cli("identify", path, "--heater-scale", 255).stdout


def test_a_room_far_below_freezing_is_refused(cli, tmp_path):
    header, *rows = csv.reader((TABLES / "pwm_counts.csv").read_text("utf-8").splitlines())
    lines = [",".join(header), *(f"{t},{u},{float(c) - 36:.2f}" for t, u, c in rows)]
    (path := tmp_path / "log.csv").write_text("\n".join(lines), "utf-8")
    assert "the room at -15 °C" in cli("identify", path).stderr


def test_conditions_last_through_import_export_fitting_training_and_planning(cli, tmp_path):
    table, start = TABLES / "factorial.csv", ("--initial-moisture", "86 % wb")
    cli("import", table, *start, "--product", "carrot", "--condition", "power=300 W")
    ids = [run.run_id for run in dryd.runs()]
    cli("export", *ids, "--weighings", "-o", tmp_path / "back.csv")
    direct, *others = (
        dryd.fit(source, models="newton", activation_energy=True, **options)
        for source, options in (
            (table, {"initial_moisture": start[1]}),
            (ids, {}),
            (tmp_path / "back.csv", {}),
        )
    )
    for other in others:
        found, right = ([e.kj_mol for e in k.activation_energies] for k in (other, direct))
        assert found == approx(right)
        assert other.results[0].curve.conditions["power"].unit == "W"
    trained = cli("train", "kinetics", "--product", "carrot", "-o", tmp_path / "m.json", "--json")
    assert {"thickness", "air_speed"} < {
        each["name"] for each in json.loads(trained.stdout)["inputs"]
    }
    given = ("thickness=3 mm", "air_speed=1.5 m/s", "-o", tmp_path / "plan.yaml")
    cli("plan", tmp_path / "m.json", "--to", "0.5 db", "--in", "100 min", *given)
    assert "fan: 1.5 m/s" in (tmp_path / "plan.yaml").read_text("utf-8")
