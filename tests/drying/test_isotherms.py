import pytest

from dryd.drying.isotherms import parse_isotherm
from dryd.errors import BadInput


@pytest.mark.parametrize(
    ("text", "moisture_db"),
    [  # worked by hand, at 40 % and 50 °C
        ("GAB m0=0.08 c=10 k=0.9", 0.288 / (0.64 * 4.24)),
        ("gab: k = 0,9; C = 10; M0 = 8 %", 0.288 / (0.64 * 4.24)),
        ("oswin a=0.12 b=0.5", 0.09798),
        ("oswin a=0.17, b=0.5, c=-0.001", 0.09798),
        ("henderson a=12 b=2", 0.20632),
        ("henderson a=1.2e-5 b=2 c=50 %", 0.20632),
    ],
)
def test_each_law(text, moisture_db):
    assert parse_isotherm(text).moisture_db(40, 50) == pytest.approx(moisture_db, rel=1e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bet m0=1", "is no isotherm"),
        ("gab 0.08 10 0.9", "each of its constants"),
        ("oswin a=1 a=2 b=1", "each of its constants"),
        ("gab m0=8 c=10 k=0.9", "end it with %"),
        ("henderson a=-1 b=2", "check its constants"),
    ],
)
def test_a_doubtful_isotherm_is_refused(text, message):
    with pytest.raises(BadInput, match=message):
        parse_isotherm(text).moisture_db(40, 50)
