import pytest
from hypothesis import given
from hypothesis import strategies as st

from dryd.api import BadInput
from dryd.api.units import parse_reading


def outcome(text, decimal_comma):
    try:
        return parse_reading(text, decimal_comma)
    except BadInput:
        return "refused"


@given(
    st.from_regex(r"[+-]?[0-9]{0,4}[.,]?[0-9]{0,3}0?", fullmatch=True),
    st.sampled_from(["g", " g", " G", "\N{NO-BREAK SPACE}g", " grams"]),
    st.booleans(),
)
def test_a_mass_means_the_same_with_its_unit(number, unit, decimal_comma):
    assert outcome(number + unit, decimal_comma) == outcome(number, decimal_comma)


@pytest.mark.parametrize(
    ("text", "mass_g"),
    [
        ("5.120", 5.12),
        ("5.120 g", 5.12),
        ("+50.000 g", 50),
        ("5.120 mg", 0.00512),
        ("0.0528 kg", 52.8),
        ("1,250 kg", 1250),
        ("1 250.5", 1250.5),
        ("1.5e2", 150),
    ],
)
def test_a_point_is_a_decimal_point(text, mass_g):
    assert parse_reading(text) == mass_g


@pytest.mark.parametrize(
    ("text", "said"),
    [("5.120 lb", "'5.120 lb' has a unit"), ("5,120 g", "could mean"), ("-5.1", "negative")],
)
def test_an_unclear_mass_is_explained(text, said):
    with pytest.raises(BadInput, match=said):
        parse_reading(text)
