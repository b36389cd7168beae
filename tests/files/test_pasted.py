import pytest

from nnsim import NnsimError
from nnsim.files.pasted import pasted_numbers


@pytest.mark.parametrize(
    "text",
    [
        "1.5\t-2\r\n3\t4\r\n",
        "1,5\t−2\n3\t4",
        "1,5;-2\n3;4\n",
        "1.5, -2\n3, 4",
        "1.5  -2\n\n3 4",
        "[[1.5, -2], [3, 4]]",
        "3/2 -2\n3 4",
    ],
)
def test_a_matrix_is_read_as_spreadsheets_and_people_write_it(text):
    assert pasted_numbers(text, (2, 2)).tolist() == [[1.5, -2], [3, 4]]


def test_a_column_may_have_decimal_commas_or_come_as_a_row():
    assert pasted_numbers("1,5\n2,5", (2, 1)).tolist() == pasted_numbers("1.5\t2.5", (2, 1)).tolist() == [[1.5], [2.5]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1,5\n2,5", "decimal commas"), ("1 2\n3", "equally long"), ("1\t\t2", "not a number"), ("", "copy rows")],
)
def test_what_is_ambiguous_or_ragged_is_refused(text, cause):
    with pytest.raises(NnsimError, match=cause):
        pasted_numbers(text, (2, 2))
