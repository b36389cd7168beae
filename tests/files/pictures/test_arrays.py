"""Pictures in IDX files, in .npz files and in tables."""

import gzip
import struct

import numpy as np
import pytest

from nnsim.files.pictures.pixel_tables import looks_like_pixels
from tests.pictures import idx_bytes, mnist_pixels

PIXELS, LABELS = mnist_pixels(60)
FLAT = PIXELS.reshape(60, -1)


def assert_is_the_set(dataset, tolerance=0):
    assert (dataset.layout.shape, dataset.classes) == ((1, 28, 28), tuple("0123456789"))
    assert dataset.labels.tolist() == LABELS.tolist()
    assert np.abs(dataset.inputs * (1.0 if dataset.inputs.dtype == np.uint8 else 255) - FLAT).max() <= tolerance


def write_idx(folder, side="train", rows=slice(None), pattern="{}-{}-idx{}-ubyte"):
    paths = [folder / pattern.format(side, *part) for part in (("images", 3), ("labels", 1))]
    for path, values in zip(paths, (PIXELS[rows], LABELS[rows]), strict=True):
        path.write_bytes((gzip.compress if path.suffix == ".gz" else bytes)(idx_bytes(values)))
    return paths


@pytest.mark.parametrize("pattern", ["{}-{}-idx{}-ubyte", "{}-{}-idx{}-ubyte.gz", "{}-{}.idx{}-ubyte"])
def test_either_idx_file_finds_the_other(tmp_path, opened, pattern):
    write_idx(tmp_path, "t10k", slice(20), pattern)
    for path in write_idx(tmp_path, pattern=pattern):
        assert_is_the_set(opened(path)[0])


def test_a_folder_of_idx_files_has_its_own_test_rows(tmp_path, opened):
    write_idx(tmp_path, "train", slice(40))
    write_idx(tmp_path, "t10k", slice(40, None))
    assert_is_the_set(dataset := opened(tmp_path)[0])
    assert np.flatnonzero(dataset.test).tolist() == list(range(40, 60))


def test_idx_files_that_do_not_fit_are_refused_with_the_cause(tmp_path, refusal):
    images, labels = write_idx(tmp_path)
    labels.write_bytes(idx_bytes(LABELS[:7]))
    assert "60 pictures, but labels of the shape (7,)" in refusal(images)
    labels.unlink()
    assert "labels file must be beside it" in refusal(images)
    images.write_bytes(idx_bytes(PIXELS)[:-5])
    assert "cut short" in refusal(images)
    images.write_bytes(struct.pack(">HBB3I", 0, 8, 3, 2**31, 2**31, 28))
    assert "at most" in refusal(images)


@pytest.mark.parametrize(
    "arrays",
    [
        {"x": PIXELS, "y": LABELS},
        {"images": PIXELS[..., None], "labels": LABELS[:, None]},
        {"X": FLAT / 255, "Y": np.eye(10)[LABELS]},
        {"data": FLAT.astype(np.float32), "target": LABELS.astype(str), "target_names": np.arange(10)},
        {"arr_0": np.asfortranarray(PIXELS[:, None].astype(">i4")), "arr_1": LABELS.astype(float)},
    ],
    ids=lambda arrays: "-".join(arrays),
)
@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_npz_is_read_under_the_usual_names_shapes_and_ranges(tmp_path, opened, arrays, save):
    save(tmp_path / "set.npz", **arrays)
    assert_is_the_set(opened(tmp_path / "set.npz")[0], 1e-9)


@pytest.mark.parametrize(
    "names", ["x_train y_train x_test y_test", "train_images train_labels test_images test_labels"]
)
def test_an_npz_has_its_own_test_rows(tmp_path, opened, names):
    parts = PIXELS[:45], LABELS[:45], PIXELS[45:], LABELS[45:]
    np.savez(tmp_path / "set.npz", **dict(zip(names.split(), parts, strict=True)))
    assert_is_the_set(dataset := opened(tmp_path / "set.npz")[0])
    assert np.flatnonzero(dataset.test).tolist() == list(range(45, 60))


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 3, 1)], ids=["channels first", "channels last"])
@pytest.mark.parametrize("flat", [False, True])
def test_colours_are_found_wherever_their_axis_is(tmp_path, opened, order, flat):
    colour = np.stack([PIXELS, 255 - PIXELS, PIXELS // 2], 1)
    stored = colour.transpose(order)
    np.savez(tmp_path / "set.npz", x=stored.reshape(60, -1) if flat else stored, y=LABELS)
    assert np.array_equal(opened(tmp_path / "set.npz")[0].inputs, colour.reshape(60, -1))


def test_nothing_is_unpickled(tmp_path, refusal):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    np.savez(tmp_path / "set.npz", x=PIXELS, y=np.array([Trap()] * 60))
    assert "Python objects" in refusal(tmp_path / "set.npz")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"x": PIXELS}, "no labels"),
        ({"a": np.arange(5)}, "None of its arrays is a stack of pictures"),
        ({"x": PIXELS, "a": LABELS, "b": LABELS}, "Several of its arrays could be the labels"),
        ({"x_train": PIXELS, "y_train": LABELS, "x_test": PIXELS[:, 1:], "y_test": LABELS}, "different sizes"),
    ],
)
def test_an_unclear_npz_is_refused_with_the_cause(tmp_path, refusal, arrays, cause):
    np.savez(tmp_path / "set.npz", **arrays)
    assert cause in refusal(tmp_path / "set.npz")


def write_table(path, label_first, header="", separator=","):
    rows = np.column_stack([LABELS, FLAT] if label_first else [FLAT, LABELS]).tolist()
    names = [header.format(k) for k in range(784)]
    rows[:0] = [["label", *names] if label_first else [*names, "label"]] * bool(header)
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path


@pytest.mark.parametrize("label_first", [True, False])
@pytest.mark.parametrize(("header", "separator"), [("", ","), ("pixel{}", ","), ("v{}", ";"), ("", "\t")])
def test_a_table_of_pixels_has_its_label_first_or_last(tmp_path, opened, label_first, header, separator):
    path = write_table(tmp_path / "set.csv", label_first, header, separator)
    assert looks_like_pixels(path)
    assert_is_the_set(opened(path, form="images")[0])


def test_numbered_pixels_may_stand_in_any_order_and_a_label_in_any_case(tmp_path, opened):
    order, words = sorted(range(784), key=str), ["even", "odd"] * 29 + ["Even", "ODD"]
    rows = [
        [*(f"pixel{k}" for k in order), "label"],
        *([*row[order], word] for row, word in zip(FLAT, words, strict=True)),
    ]
    (tmp_path / "set.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    dataset, told = opened(tmp_path / "set.csv", form="images")
    assert np.array_equal(dataset.inputs, FLAT) and dataset.classes == ("even", "odd") and "“ODD” as “odd”" in told


def test_a_table_stays_a_table_unless_pictures_are_asked_for_and_says_how(tmp_path, opened):
    dataset, told = opened(write_table(tmp_path / "set.csv", label_first=False))
    assert dataset.input_columns and "--as images" in told


def test_measurements_are_not_taken_for_pixels(tmp_path):
    np.savetxt(tmp_path / "set.csv", np.random.default_rng(0).normal(0, 3, (30, 65)), delimiter=",")
    assert not looks_like_pixels(tmp_path / "set.csv")


def test_a_broken_line_of_pixels_is_named_and_skipped(tmp_path, opened):
    path = write_table(tmp_path / "set.csv", label_first=True)
    path.write_text(path.read_text() + "3,0,0\n" + "4," + "?," * 783 + "0\n")
    dataset, told = opened(path, form="images")
    assert_is_the_set(dataset)
    assert "line 61: it does not have" in told and "line 62: a pixel is missing" in told
