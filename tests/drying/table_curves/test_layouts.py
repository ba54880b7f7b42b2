"""The same three curves, written down in many ways."""

import math

import pytest
import xlsxwriter

import dryd
from dryd.errors import BadInput

TIMES = (0, 30, 60, 120, 240)
RATES = {50: 0.005, 60: 0.008, 70: 0.012}
DRY_G = {50: 2.0, 60: 3.0, 70: 5.12}


def ratio(air_c, time_min):
    return round(math.exp(-RATES[air_c] * time_min), 7)


def mass(air_c, time_min):
    return round(DRY_G[air_c] * (1 + 4 * ratio(air_c, time_min)), 7)


def wide(value):
    return [(t, *(value(c, t) for c in RATES)) for t in TIMES]


def across(value, *lead):
    return [(*(each(c) for each in lead), *(value(c, t) for t in TIMES)) for c in RATES]


def long(row):
    return [row(c, t) for c in RATES for t in TIMES]


@pytest.fixture
def saved(tmp_path):
    def save(*rows, name="table.csv"):
        lines = (row if isinstance(row, str) else ",".join(map(str, row)) for row in rows)
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return save


def fitted(*sources, **options):
    return dryd.fit(*sources, models="newton", **options)


MASSES = {"mass": ["A", "B", "C"], "temperature": list(RATES)}
LAYOUTS = {
    "temperatures in headers": (["t (min),MR 50°C,MR 60°C,MR 70°C", *wide(ratio)], {}),
    "joined by underscores": (["t (min),MR_50C,MR_60C,MR_70C", *wide(ratio)], {}),
    "in Fahrenheit": (["t (min),MR (122 °F),MR (140 °F),MR (158 °F)", *wide(ratio)], {}),
    "under a merged cell": (
        ["Time (min),Moisture ratio,,", ",50 °C,60 °C,70 °C", *wide(ratio)],
        {},
    ),
    "twins under their temperatures": (
        ["Time,50 °C,60 °C,70 °C", "min,MR,MR,MR", *wide(ratio)],
        {},
    ),
    "dry masses straight below": (
        ["t (min),50 °C,60 °C,70 °C", *wide(mass), ("Dry weight (g)", *DRY_G.values())],
        {},
    ),
    "rows above": (
        [
            "t (min),A (g),B (g),C (g)",
            ("Temperature (°C)", *RATES),
            ("Dry mass (kg)", *(g / 1e3 for g in DRY_G.values())),
            *wide(mass),
        ],
        {},
    ),
    "a row of tares": (
        [
            "t (min),A,B,C",
            *wide(lambda c, t: mass(c, t) + c),
            ("Tare", *RATES),
            ("Dry mass", *DRY_G.values()),
        ],
        MASSES | {"tare": "Tare"},
    ),
    "bare dry masses": (
        ["t (min),A,B,C", *wide(mass)],
        MASSES | {"dry_mass": ["2", "3.000 g", "5.120"]},
    ),
    "a column of air for each": (
        ["t (min),A,B,C,TA,TB,TC", *((*row, *RATES) for row in wide(ratio))],
        {"ratio": ["A", "B", "C"], "temperature": ["TA", "TB", "TC"]},
    ),
    "numbered under their air": (
        [
            "Time,50 °C,,60 °C,,70 °C,",
            "(min),1,2,1,2,1,2",
            *((t, a, a, b, b, c, c) for t, a, b, c in wide(ratio)),
        ],
        {"ratio": [f"{c} °C 2" for c in RATES]},
    ),
    "kilograms above": (
        ["Time (min),Mass (kg),,", ",50 °C,60 °C,70 °C", *wide(lambda c, t: mass(c, t) / 1e3)],
        {"dry_mass": [f"{g} g" for g in DRY_G.values()]},
    ),
    "named rows under their unit": (
        ["Sample,Time (min),,,,", ("", *TIMES), *across(ratio, "Air {} °C".format)],
        {"ratio": "values"},
    ),
    "headers that are also values": (
        ["t (min),50,60,70", *wide(ratio)],
        dict.fromkeys(("ratio", "temperature"), ("50", "60", "70")),
    ),
    "a remark beside the dry masses": (
        ["t (min),50 °C,60 °C,70 °C,Note", *wide(mass), ("Dry mass", *DRY_G.values(), "checked")],
        {},
    ),
    "times across": (
        ["Temp (°C),Dry mass (g),0 h,30 min,1 h,2 h,4 h", *across(mass, str, DRY_G.get)],
        {},
    ),
    "bare times across": (
        [("Sample", *TIMES), *across(ratio, "{} °C".format)],
        {"ratio": "values", "time_unit": "min"},
    ),
    "named times across": ([("T", *(f"MR {t} min" for t in TIMES)), *across(ratio, str)], {}),
    "times across, under their unit": (
        ["Sample,Time (min),,,,", ("", *TIMES), *across(ratio, "{} °C".format)],
        {"ratio": "values"},
    ),
    "turned on its side": ([("Time (min)", *TIMES), *across(ratio, "MR {} °C".format)], {}),
    "by time, then by air": (
        ["T,t (min),MR", *((c, t, ratio(c, t)) for t in TIMES for c in RATES)],
        {},
    ),
    "cold first readings": (
        ["T,t (min),MR", *long(lambda c, t: (c if t else 22, t, ratio(c, t)))],
        {},
    ),
    "a loss in percent": (
        ["T,t (min),Mass loss (%)", *long(lambda c, t: (c, t, 80 - 80 * ratio(c, t)))],
        {"initial_moisture": "80 % wb"},
    ),
    "a loss in grams": (
        [
            "T,t (min),Initial mass (g),Weight loss (g),M0 (% wb)",
            *long(lambda c, t: (c, t, c, 0.8 * c * (1 - ratio(c, t)), 80)),
        ],
        {},
    ),
    "own equilibrium": (
        [
            "T,t (min),X (g/g db),Xe (g/g db)",
            *long(lambda c, t: (c, t, 6 / c + 4 * ratio(c, t), 6 / c)),
        ],
        {"equilibrium": "Xe"},
    ),
    "an isotherm": (
        [
            "T,RH (%),t (min),X (g/g db)",
            *long(
                lambda c, t: (c, 80 - c, t, 0.1 * ((80 - c) / (20 + c)) ** 0.5 + 4 * ratio(c, t))
            ),
        ],
        {"isotherm": "oswin a=0.1 b=0.5"},
    ),
    "events": (
        ["T,t (min),MR", "50,0,1", "door opened,,", *long(lambda c, t: (c, t, ratio(c, t)))[1:]],
        {},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_curves(saved, layout):
    rows, options = LAYOUTS[layout]
    results = fitted(saved(*rows), **options).results
    found = {round(r.curve.temperature_c): r.fits["newton"].params["k"] for r in results}
    assert found == pytest.approx(RATES, rel=1e-4)
    assert [len(result.curve.ratio) for result in results] == [len(TIMES)] * 3


def test_repeated_options_run_on_through_several_files(saved):
    paths = [
        saved("t (min),MR", *((t, ratio(c, t)) for t in TIMES), name=f"{c}.csv") for c in RATES
    ]
    results = fitted(paths, temperature=list(RATES), thickness=["2 mm", "4 mm", "6 mm"]).results
    assert [(r.curve.temperature_c, r.curve.thickness_mm) for r in results] == [
        (50, 2),
        (60, 4),
        (70, 6),
    ]


def test_headers_keep_thickness_speed_and_treatment_apart(saved):
    kinds = ("Raw 3 mm 1 m/s", "Raw 6 mm 1 m/s", "Raw 3 mm 2.5 m/s", "Blanched 3 mm 1 m/s")
    names = [f"{kind} {c} °C" for kind in kinds for c in RATES]
    path = saved(("t (min)", *names), *((t, *row * 4) for t, *row in wide(ratio)))
    energies = fitted(path, ratio=names, activation_energy=True).activation_energies
    assert [tuple(each.conditions.values()) for each in energies] == [
        (3, 1, "raw"),
        (6, 1, "raw"),
        (3, 2.5, "raw"),
        (3, 1, "blanched"),
    ]


def test_any_other_factor_makes_series_and_inputs_but_a_replicate_does_not(saved):
    rows = [
        (w, rep, c, t, ratio(c, t) ** (w / 300 + rep / 99))
        for w in (300, 600)
        for rep in (1, 2)
        for c in RATES
        for t in TIMES
    ]
    path = saved("Power (W),Rep,T,t (min),MR", *rows)
    energies = fitted(path, activation_energy=True).activation_energies
    assert [(e.series, len(e.curves)) for e in energies] == [("Power 300 W", 6), ("Power 600 W", 6)]
    assert "different Power" in fitted(path, by="T").results[0].curve.notes[0]
    training = dryd.train_kinetics(dryd.read_curves(path))
    assert [each.name for each in training.model.inputs] == ["temperature", "Power"]
    assert (training.subsets == "test").sum() % (2 * len(TIMES)) == 0


@pytest.mark.parametrize("date_1904", [False, True])
def test_a_spreadsheets_clock_goes_on_past_24_hours(tmp_path, date_1904):
    hours = [0, 6, 23, 24, 30.5, 60]
    with xlsxwriter.Workbook(path := tmp_path / "sun.xlsx", {"date_1904": date_1904}) as book:
        page = book.add_worksheet()
        page.write_row(0, 0, ["Time", "MR"])
        page.write_column(1, 0, [h / 24 for h in hours], book.add_format({"num_format": "h:mm"}))
        page.write_column(1, 1, [0.97**h for h in hours])
    assert (dryd.read_curves(path)[0].drying_s / 3600).tolist() == hours


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (
            ["Time (h:mm),MR", *((f"{h % 24}:00", 0.97**h) for h in range(0, 48, 6))],
            {},
            "past 24 h",
        ),
        (["t (min),Weight loss", *((t, t / 4) for t in TIMES)], {}, "a percentage"),
        (
            ["t (min),Weight loss (%)", *zip(TIMES, (0, 30, 20, 10, 4), strict=True)],
            {"initial_moisture": 4},
            "since the start",
        ),
        (["t (min),A,B,C", *wide(mass), "Tare,1,1,1", "Dry mass,1,1,1"], {}, "is a tare"),
        (["t (min),A,B,C", *wide(mass), "Dry mass,2,,5"], MASSES, "'B' need --dry-mass"),
        (
            ["t (min),Mass (g)", *((t, 9000 - t) for t in TIMES)],
            {"dry_mass": "5.120 g"},
            "could mean",
        ),
        (
            ["t (min),X (g/g db)", *((t, 4 - t / 99) for t in TIMES)],
            {"isotherm": "oswin a=1 b=1"},
            "--humidity",
        ),
        (["Sample,0 min,30,60 min,90 min", "a,1,0.8,0.6,0.5"], {"ratio": "values"}, "has no unit"),
    ],
)
def test_what_could_be_read_two_ways_is_refused(saved, rows, options, message):
    with pytest.raises(BadInput, match=message):
        fitted(saved(*rows), **options)


def test_a_runs_id_is_no_treatment(saved):
    ids = {
        50: "imp-20250101-0900-12ab34",
        60: "imp-20250101-0900-56cd78",
        70: "imp-20250101-0900-facade",
    }
    path = saved("run_id,T,t (min),MR", *long(lambda c, t: (ids[c], c, t, ratio(c, t))))
    (energy,) = fitted(path, activation_energy=True).activation_energies
    assert len(energy.curves) == 3
