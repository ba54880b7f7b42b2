import pytest

from dryd.api import BadInput
from dryd.study.typed_annotations import read_annotation


@pytest.mark.parametrize(
    ("text", "readings", "unit"),
    [
        ("vitamin C = 98.2 97.1 mg/100 g", [98.2, 97.1], "mg/100 g"),
        ("vitamin C=98.2,97.1 mg per 100 g", [98.2, 97.1], "mg per 100 g"),
        ("vitamin C: 98.2, 97.1, mg / 100 g", [98.2, 97.1], "mg / 100 g"),
        (" vitamin  C = 98,2; 97,1 %", [98.2, 97.1], "%"),
        ("vitamin C = 98,2\t97,1\r\n96", [98.2, 97.1, 96], ""),
        ("vitamin C = 98 101 99N", [98, 101, 99], "N"),
        ("vitamin C = −1.5e-3 .5 1/s", [-0.0015, 0.5], "1/s"),
        ("vitamin C = 0,125 2.5 10^3 CFU/g", [0.125, 2.5], "10^3 CFU/g"),
    ],
)
def test_readings_as_people_type_them(text, readings, unit):
    data = read_annotation("measure", text).data
    assert (data["name"], data["value"], data["unit"]) == ("vitamin C", readings, unit)


@pytest.mark.parametrize(
    "text",
    [
        *("12 N", "x = ", "= 12", "x = nan", "x = 1e999", "x = 12 ± 3 N", "x = 12 +/- 3"),
        *("x = 12 N 13 N", "x = 12 N, 13 N", "x = 1,250 g", "x = 1,250.5 g", "x = 98,97,99"),
        *("x = 1.2.3", "x = 12-14 N", "x = 12 - 14 N", "x = " + "1 " * 6000, "x\x1b = 1"),
    ],
    ids=lambda text: repr(text[:20]),
)
def test_doubtful_readings_are_refused(text):
    with pytest.raises(BadInput, match="--measure: "):
        read_annotation("measure", text)


@pytest.mark.parametrize(
    "text",
    [
        *("68.1 -10.2 33.5", "68.1,-10.2,33.5", "68,1; −10,2; 33,5", "68.1, -10.2, 33.5"),
        *("L*=68.1 a*=-10.2 b*=33.5", "L: 68.1, a: -10.2, b: 33.5"),
    ],
)
def test_colours_as_people_type_them(text):
    assert read_annotation("colour", text).data["value"] == [68.1, -10.2, 33.5]


@pytest.mark.parametrize(
    ("option", "text"),
    [
        *(("colour", text) for text in ("68 10", "168 10 33", "a=10 L=68 b=33", "68 10 33 red")),
        *(("room", "220"), ("humidity", "0.4"), ("humidity", "140 %"), ("energy", "3.2")),
        *(("group", " "), ("group", "x" * 61), ("note", ""), ("batch_mass", "0 g")),
    ],
)
def test_impossible_values_are_refused(option, text):
    with pytest.raises(BadInput):
        read_annotation(option, text)
