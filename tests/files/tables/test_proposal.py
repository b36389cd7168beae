import numpy as np
import pytest

from nnsim.errors import NnsimError
from nnsim.files.tables.proposal import find_columns, propose
from nnsim.files.tables.reading import pasted_table
from nnsim.files.tables.selection import Choice, dataset_of, tally
from nnsim.model.dataset import Column

COUNT = 60
CHANCE = np.random.default_rng(0)
A, B, C = CHANCE.normal(size=(3, COUNT)).round(2).tolist()
BITS = CHANCE.integers(0, 2, COUNT).tolist()
GRADES = CHANCE.integers(1, 4, COUNT).tolist()
COLOURS = CHANCE.choice(["red", "green", "blue"], COUNT).tolist()
NAMES = [f"Person {chr(65 + n % 26)}{n}" for n in range(COUNT)]


def table(columns, header=True):
    rows = [*([columns] if header else []), *zip(*columns.values(), strict=True)]
    return pasted_table("\n".join(",".join(map(str, row)) for row in rows))


@pytest.mark.parametrize(
    ("columns", "header", "targets", "task"),
    [
        ({"a": A, "b": B, "c": C}, True, (2,), "regression"),
        ({"a": A, "b": B, "c": GRADES}, True, (2,), "classification"),
        ({"Species": COLOURS, "a": A, "sex": BITS}, True, (0,), "classification"),
        ({"survived": BITS, "class": COLOURS, "a": A}, True, (0,), "classification"),
        ({"x": A, "y": B, "z": COLOURS}, True, (2,), "classification"),
        ({"y": A, "x1": B, "x2": C}, True, (0,), "regression"),
        ({"t": A, "x": B, "v": C}, True, (2,), "regression"),
        ({"a": A, "SalePrice": B, "zone": COLOURS}, True, (1,), "regression"),
        ({"a": A, "price": B, "bought": BITS}, True, (2,), "classification"),
        ({"X1": A, "Y1": B, "Y2": C}, True, (1, 2), "regression"),
        ({"a": A, "b": GRADES, "remark": NAMES}, True, (1,), "classification"),
        ({"a": GRADES, "b": A, "c": B}, False, (0,), "classification"),
        ({"a": A, "b": B, "c": GRADES, "d": NAMES}, False, (0,), "regression"),
        ({"a": [842_301 + 977 * n for n in range(COUNT)], "b": COLOURS, "c": A, "d": B}, False, (1,), "classification"),
        ({"a": A, "kind": COLOURS, "predicted kind": COLOURS, "output red": B}, True, (1,), "classification"),
    ],
)
def test_the_target_is_found_by_its_name_or_its_place(columns, header, targets, task):
    choice = propose(table(columns, header)).choice
    assert (choice.targets, choice.task) == (targets, task)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("No", range(1, COUNT + 1), "it numbers the rows"),
        ("", range(COUNT), "it numbers the rows"),
        ("CustomerId", CHANCE.permutation(9000)[:COUNT], "it is an identifier"),
        ("who", NAMES, "it is text with 60 different values"),
        ("site", ["Ulm"] * COUNT, "it has the same value in every row"),
        ("day", [f"2024-01-{n % 9 + 1:02}" for n in range(COUNT)], "it holds dates or times"),
        ("date", [45_000 + n // 2 for n in range(COUNT)], "it holds dates or times"),
        ("rare", A[:15] + [""] * 45, "it is missing in 75% of the rows"),
        ("nothing", [""] * COUNT, "it has no values"),
        ("ticket", A[:45] + NAMES[:15], "it mixes numbers with other things, in 15 rows from line 47 on"),
        ("alive", ["yes" if bit else "no" for bit in BITS], "it only repeats “label”"),
        ("set", ["train", "test"] * 30, "it marks training and test rows"),
    ],
)
def test_a_column_that_would_not_help_is_left_out_with_its_reason(name, values, reason):
    proposal = propose(table({name: values, "a": A, "colour": COLOURS, "label": BITS}))
    assert (proposal.choice, proposal.left_out) == (Choice((3,), "classification", (1, 2)), {0: reason})


def test_an_x_that_counts_up_stays_when_it_is_the_only_input():
    assert propose(table({"x": range(COUNT), "y": A})).choice == Choice((1,), "regression", (0,))


def test_a_truth_table_keeps_all_its_columns():
    assert propose(pasted_table("0 0 0\n0 1 1\n1 0 1\n1 1 0")).choice == Choice((2,), "classification", (0, 1))


def test_another_target_gets_its_own_task_and_inputs():
    assert propose(table({"a": A, "b": B, "label": COLOURS}), [0]).choice == Choice((0,), "regression", (1, 2))


def test_text_with_few_values_becomes_categories():
    found = table({"colour": COLOURS, "a": A})
    dataset = dataset_of(found, Choice((1,), "regression", (0,)))
    assert dataset.input_columns == (Column("colour", ("blue", "green", "red")),)
    assert [("blue", "green", "red")[int(value)] for value in dataset.inputs[:, 0]] == COLOURS


def test_the_tally_counts_each_skipped_row_once():
    found = pasted_table("a,b,kind\n1,2,u\nNA,NA,v\n3,,w\n4,5,v\n6,7,u\n")
    counts = tally(found, Choice((2,), "classification", (0, 1)))
    assert (counts.used, counts.skipped, counts.classes, counts.problem) == (3, 2, (("u", 2), ("v", 1)), "")
    assert [*map(str, counts.skips)] == ["1 row: “a” is missing (line 3: “NA”)", "1 row: “b” is missing (line 4)"]


@pytest.mark.parametrize(
    ("choice", "problem"),
    [
        (Choice((), "regression", (0,)), "Choose a target"),
        (Choice((0,), "regression", ()), "at least one input"),
        (Choice((0,), "regression", (0,)), "both an input and a target"),
        (Choice((1,), "regression", (0,)), "holds text such as “blue”"),
        (Choice((0,), "classification", (1,)), "at most 32 classes"),
        (Choice((0, 1), "classification", (2,)), "takes one target"),
        (Choice((0,), "regression", (2,)), "it has no values"),
    ],
)
def test_a_choice_that_cannot_work_says_why(choice, problem):
    found = table({"a": A, "colour": COLOURS, "nothing": [""] * COUNT})
    assert problem in tally(found, choice).problem
    with pytest.raises(NnsimError, match=problem):
        dataset_of(found, choice)


def test_a_column_is_a_name_or_a_number_from_one():
    found = pasted_table('x₁,body_mass,"a, b",1\n1.5,2.5,3.5,9\n2.5,1.5,0.5,7\n')
    assert find_columns(found, "x1, Body mass,3") == (0, 1, 2)
    assert (find_columns(found, "a, b"), find_columns(found, "1"), find_columns(found, 1)) == ((2,), (3,), (0,))
    with pytest.raises(NnsimError, match=r"no column “5”\. Give one of “x₁”, .* from 1 to 4"):
        find_columns(found, 5)
