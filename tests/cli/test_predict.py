import csv
import io
from pathlib import Path

import pytest

import nnsim

ROWS = [[n * 7 % 11 + 0.5, ("red", "blue")[n % 2], 100 + n * n, "abc"[n % 3]] for n in range(30)]
HEADER = ["size", "colour", "mass", "kind"]


def write(name, rows, places=range(4)):
    Path(name).write_text("".join(",".join(str(row[place]) for place in places) + "\n" for row in rows))


@pytest.fixture
def predicted(command):
    def call(line):
        status, out, err = command(f"predict {line}")
        assert status == 0, err
        return list(csv.DictReader(io.StringIO(out)))

    return call


@pytest.fixture
def model(command):
    write("learn.csv", [HEADER, *ROWS])
    command("train learn.csv --epochs 20 -o model.nnsim")
    return nnsim.load("model.nnsim")


@pytest.mark.parametrize(
    ("header", "places"), [(True, (0, 1, 2, 3)), (True, (2, 0, 1)), (False, (0, 1, 2)), (False, (3, 0, 1, 2))]
)
def test_the_answers_are_the_networks_however_the_columns_stand(model, predicted, header, places):
    write("new.csv", [HEADER] * header + ROWS, places)
    rows, inputs = predicted("model.nnsim new.csv"), [row[:3] for row in ROWS]
    assert [row["predicted kind"] for row in rows] == model.classify(inputs)
    assert [[float(row[f"output {name}"]) for name in "abc"] for row in rows] == model.predict(inputs).tolist()


def test_a_row_that_cannot_be_predicted_keeps_its_place_and_says_why(model, predicted):
    lines = ["1,red,100", "NA,red,100", "2,green,100", ",,", "3,RED,lots", "4,red", "5,Blue,120", "6,red,130"]
    Path("new.csv").write_text("\n".join(["size,colour,mass", *lines]))
    rows = predicted("model.nnsim new.csv")
    assert [row["problem"] for row in rows] == [
        "",
        "“size” is missing",
        "“colour” is “green”, which the network has not seen",
        "the row is empty",
        "“mass” is “lots”, which is not a number like the others",
        "it has fewer than the table's 3 cells",
        "",
        "",
    ]
    assert all(bool(row["problem"]) != bool(row["predicted kind"]) == bool(row["output a"]) for row in rows)


@pytest.mark.parametrize("text", ["size,colour,mass\n1.5,red,100\n", "1.5,red,100\n"])
def test_one_row_is_enough(model, predicted, text):
    Path("new.csv").write_text(text)
    assert [row["predicted kind"] for row in predicted("model.nnsim new.csv")] == model.classify([[1.5, "red", 100]])


def test_plain_digits_find_subscripts(command, predicted):
    command("train xor --epochs 500 -o xor.nnsim")
    Path("new.csv").write_text("X2,x1\n0,0\n0,1\n1,1\n")
    assert [row["predicted class"] for row in predicted("xor.nnsim new.csv")] == ["0", "1", "0"]


@pytest.mark.parametrize("places", [(0, 1, 2, 3), (1, 2, 3), (0, 1, 2), (1, 2)])
def test_a_model_from_a_file_without_a_header_finds_its_columns_by_position(command, predicted, places):
    rows = [[n / 7, n % 5 + 0.5, 100 + n * n, f"car {n}"] for n in range(40)]
    write("learn.csv", rows)
    command("train learn.csv --target 1 --epochs 5 -o model.nnsim")
    write("new.csv", rows, places)
    expected = nnsim.load("model.nnsim").predict([row[1:3] for row in rows])[:, 0].tolist()
    assert [float(row["predicted column 1"]) for row in predicted("model.nnsim new.csv")] == expected


def test_a_missing_column_is_named(model, command):
    write("new.csv", [HEADER, *ROWS], (0, 1))
    status, out, err = command("predict model.nnsim new.csv")
    assert (status, out) == (1, "") and "needs “mass”" in err


def test_text_stays_text_in_a_spreadsheet(model, predicted):
    Path("new.csv").write_text("size,colour,mass,note\n-1.5,red,100,=1+1\n")
    (row,) = predicted("model.nnsim new.csv")
    assert (row["size"], row["note"]) == ("-1.5", "'=1+1")
