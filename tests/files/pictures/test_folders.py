"""Folders and zips of pictures, as people really have them."""

import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image

import nnsim
from nnsim.errors import Cancelled
from nnsim.files.pictures.haul import PictureWish
from nnsim.files.pictures.reading import read_pictures
from nnsim.files.tables.table import Reading
from tests.pictures import mnist_pixels, write_folder

PIXELS, LABELS = mnist_pixels(30)
IN_ORDER = np.argsort(LABELS, kind="stable")


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "digits by hand", PIXELS, LABELS)


def pixels_of(dataset):
    return dataset.inputs.reshape(-1, *dataset.layout.shape)


def assert_is_the_set(dataset, tolerance=0):
    assert (dataset.classes, dataset.labels.tolist()) == (tuple("0123456789"), LABELS[IN_ORDER].tolist())
    assert np.abs(pixels_of(dataset)[:, 0].astype(int) - PIXELS[IN_ORDER]).mean() <= tolerance


def one_more(folder, opened, image, name="z.png", **options):
    """What becomes of a picture that is added as the last."""
    image.save(folder / "9" / name, **options)
    return pixels_of(opened(folder)[0])[-1]


@pytest.mark.parametrize(
    ("ending", "tolerance"),
    [("png", 0), ("PNG", 0), ("bmp", 0), ("gif", 0), ("tiff", 0), ("pgm", 0), ("jpg", 5), ("webp", 5), ("avif", 5)],
)
def test_each_usual_format_gives_the_pixels(tmp_path, opened, ending, tolerance):
    dataset, told = opened(write_folder(tmp_path / "set", PIXELS, LABELS, ending))
    assert_is_the_set(dataset, tolerance)
    assert (dataset.layout.shape, dataset.inputs.dtype, dataset.name, told) == ((1, 28, 28), np.uint8, "set", "")


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_zip_is_its_folder(tmp_path, folder, opened, wrapped):
    archive = shutil.make_archive(tmp_path / "packed", "zip", *((tmp_path, folder.name) if wrapped else (folder,)))
    with zipfile.ZipFile(archive, "a") as stream:
        stream.writestr("__MACOSX/digits by hand/0/._00000.png", b"\0\5\26\7")
    dataset, told = opened(archive)
    assert_is_the_set(dataset)
    assert told == ""


def test_litter_is_passed_over_and_a_damaged_picture_is_named(folder, opened):
    for name in (".DS_Store", "0/.DS_Store", "0/._00000.png", "1/Thumbs.db", "desktop.ini"):
        (folder / name).write_bytes(b"\0\1")
    assert opened(folder)[1] == ""
    (folder / "3" / "cut.png").write_bytes(next((folder / "3").iterdir()).read_bytes()[:60])
    (folder / "4" / "empty.jpg").touch()
    (folder / "notes.txt").write_text("Drawn in May")
    dataset, told = opened(folder)
    assert_is_the_set(dataset)
    assert all(name in told for name in ("“3/cut.png”: it is damaged", "“4/empty.jpg”", "notes.txt"))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_turned_as_its_exif_says(folder, opened, orientation):
    turn = Image.Transpose
    undone = [None, turn.FLIP_LEFT_RIGHT, turn.ROTATE_180, turn.FLIP_TOP_BOTTOM, turn.TRANSPOSE, turn.ROTATE_90]
    method, image = [*undone, turn.TRANSVERSE, turn.ROTATE_270][orientation - 1], Image.fromarray(PIXELS[2])
    (exif := Image.Exif())[0x0112] = orientation
    stored = image if method is None else image.transpose(method)
    assert np.abs(one_more(folder, opened, stored, "z.jpg", exif=exif, quality=98)[0] - PIXELS[2] * 1.0).max() < 12


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P", "I;16"])
def test_a_grey_picture_stays_grey_in_any_mode(folder, opened, mode):
    deep = Image.fromarray(PIXELS[5].astype(np.uint16) * 257)
    found = one_more(folder, opened, deep if mode == "I;16" else Image.fromarray(PIXELS[5]).convert(mode))
    assert np.array_equal(found, PIXELS[5:6])


@pytest.mark.parametrize(("ink", "expected"), [(0, 255 - PIXELS[5]), (255, PIXELS[5])], ids=["black", "white"])
def test_ink_on_a_transparent_ground_shows(folder, opened, ink, expected):
    image = Image.fromarray(np.dstack([np.full((28, 28, 3), ink, np.uint8), PIXELS[5]]))
    assert np.abs(one_more(folder, opened, image)[0] - expected * 1.0).max() <= 1


def test_one_colour_picture_makes_the_set_colour_unless_grey_is_wished(folder, opened):
    assert one_more(folder, opened, Image.new("RGB", (28, 28), (200, 10, 30)))[:, 0, 0].tolist() == [200, 10, 30]
    assert np.array_equal(pixels_of(opened(folder)[0])[0], [PIXELS[IN_ORDER[0]]] * 3)
    assert read_pictures(folder, Reading(), PictureWish(16, is_grey=True))[0].layout.shape == (1, 16, 16)


def test_pictures_of_other_sizes_are_scaled_with_a_notice(tmp_path, folder, opened):
    large = Image.fromarray(PIXELS[5]).resize((280, 280), Image.Resampling.NEAREST)
    assert np.abs(one_more(folder, opened, large)[0] - PIXELS[5] * 1.0).mean() < 8
    assert "of mixed sizes to 28×28" in opened(folder)[1]
    dataset, told = opened(write_folder(tmp_path / "photos", np.zeros((4, 300, 400), np.uint8), "abab"))
    assert dataset.layout.shape == (1, 48, 64) and "300×400 to 48×64" in told


@pytest.mark.parametrize("names", [("train", "test"), ("Training", "Testing"), ("seg_train", "seg_test")])
def test_a_sets_own_test_folder_is_its_test_rows(tmp_path, opened, names):
    write_folder(tmp_path / "set" / names[0], PIXELS[:20], LABELS[:20])
    write_folder(tmp_path / "set" / names[1], PIXELS[20:], LABELS[20:])
    dataset, told = opened(tmp_path / "set")
    assert {row.tobytes() for row in dataset.inputs[dataset.test]} == {one.tobytes() for one in PIXELS[20:]}
    assert (dataset.train_count, len(dataset.classes)) == (20, 10) and "own 10 test pictures" in told
    assert opened(tmp_path / "set", test_fraction=0.5)[0].test.sum() > 10


def test_a_validation_folder_is_kept_apart(tmp_path, opened):
    for place, name in enumerate(("train", "val", "test")):
        write_folder(tmp_path / name, PIXELS[10 * place :][:10], LABELS[10 * place :][:10])
    dataset = opened(tmp_path)[0]
    assert {row.tobytes() for row in dataset.inputs[dataset.validation]} == {one.tobytes() for one in PIXELS[10:20]}


def test_classes_may_be_called_train_or_have_accents(tmp_path, opened):
    dataset = opened(write_folder(tmp_path, PIXELS[:6], ["train", "test", "cafe\u0301"] * 2))[0]
    assert dataset.classes == ("café", "test", "train")


def test_what_is_opened_is_saved_whole(tmp_path, folder):
    nnsim.save(experiment := nnsim.train(nnsim.open(folder), 1), tmp_path / "a.nnsim")
    shutil.rmtree(folder)
    assert np.array_equal((again := nnsim.load(tmp_path / "a.nnsim")).dataset.inputs, experiment.dataset.inputs)
    assert again.network == experiment.network


def test_reading_reports_its_progress_and_can_be_cancelled(folder):
    shares = []

    def progress(share):
        shares.append(share)
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_pictures(folder, Reading(), PictureWish(), progress)
    assert shares == sorted(shares)


def test_what_is_no_set_is_refused_with_the_cause(tmp_path, folder, refusal):
    assert "no folders of pictures" in refusal(folder / "0")
    assert "It is one picture" in refusal(next((folder / "0").iterdir()))
    assert "at least two" in refusal(write_folder(tmp_path / "one", PIXELS[:3], "aaa"))
    assert "128 classes" in refusal(write_folder(tmp_path / "many", PIXELS[[0] * 129], range(129)))
    for file in folder.glob("*/*"):
        file.write_bytes(b"no picture")
    assert "no pictures that can be used. Skipped “0/" in refusal(folder)
