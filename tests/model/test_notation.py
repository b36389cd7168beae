import pytest

from nnsim import NnsimError
from nnsim.model.notation import brief, is_exact, percent, rounded, typed_number


@pytest.mark.parametrize(("text", "value"), [("0.5", 0.5), ("0,5", 0.5), ("1/3", 1 / 3), ("-1e-3", -1e-3), ("− 2", -2)])
def test_numbers_can_be_typed_as_people_write_them(text, value):
    assert typed_number(text) == value


@pytest.mark.parametrize("text", ["", "nan", "inf", "1/0", "1e999", "1/2/3", "1,2,3", "two"])
def test_what_is_not_a_finite_number_is_refused(text):
    with pytest.raises(NnsimError, match="not a number"):
        typed_number(text)


def test_numbers_are_shown_with_a_real_minus_and_no_negative_zero():
    assert [rounded(value, 2) for value in (-1.234, -0.001, 2.5e7)] == ["−1.23", "0.00", "2.50e7"]
    assert [brief(value) for value in (0.5, 12345.6, -1e-7)] == ["0.5", "12346", "−1e−7"]


def test_a_rounded_number_is_exact_only_if_nothing_was_lost():
    assert is_exact(0.1 + 0.2, 2)
    assert not is_exact(1 / 3, 2)


def test_a_share_is_never_rounded_to_all_or_nothing():
    assert [percent(share) for share in (0, 1e-6, 0.5, 0.99999, 1)] == ["0%", "0.1%", "50%", "99.9%", "100%"]
