import numpy as np
import pytest
from PIL import Image

import nnsim
from nnsim.files.pictures.built_in import BUILT_IN_PICTURES, built_in_pictures
from nnsim.model.data.preparing import all_prepared, is_centred, is_ink, prepared
from tests.pictures import PEN_PATHS, drawing, phone_photo, trained_on


def pictures_of(dataset, count):
    return dataset.inputs[:count].reshape(-1, *dataset.layout.shape[1:])


def photos():
    return nnsim.Dataset.images(np.random.default_rng(0).integers(0, 256, (30, 3, 16, 16), np.uint8), [0, 1] * 15)


def test_ink_and_centring_are_recognised():
    mnist = built_in_pictures("mnist")
    sets = {name: built_in_pictures(name) for name in BUILT_IN_PICTURES} | {
        "empty": mnist.subset(np.arange(0)),
        "on paper": nnsim.Dataset.images(255 - pictures_of(mnist, 50), mnist.labels[:50]),
        "photos": photos(),
    }
    assert [name for name, dataset in sets.items() if not is_ink(dataset)] == ["on paper", "photos"]
    assert [name for name, dataset in sets.items() if not is_centred(dataset)] == ["strokes", "photos"]


@pytest.mark.parametrize("name", BUILT_IN_PICTURES)
def test_a_picture_like_the_training_pictures_stays_as_it_is_and_its_negative_is_turned_back(name):
    dataset = built_in_pictures(name)
    for picture in pictures_of(dataset, 200):
        assert np.array_equal(prepared(picture, dataset)[0], picture)
        assert np.array_equal(prepared(np.dstack([picture] * 3), dataset)[0], picture)
    for picture in pictures_of(dataset, 10):
        assert np.array_equal(prepared(255 - picture, dataset)[0], picture)


@pytest.mark.parametrize("digit", PEN_PATHS)
def test_drawings_scans_and_photos_are_read(digit):
    trained, thin = trained_on("mnist", 10), drawing(digit, (1000, 1400), (100, 700), 400, 3)
    black_on_nothing = np.dstack([0 * thin, 0 * thin, 0 * thin, thin])
    white_on_nothing = np.dstack([thin | 255, thin | 255, thin | 255, thin])
    pictures = drawing(digit), drawing(digit, size=60, pen=8), 255 - thin, phone_photo(digit)
    ready = [prepared(picture, trained.dataset) for picture in (*pictures, black_on_nothing, white_on_nothing)]
    assert trained.classify(ready) == [digit] * 6


def test_ink_is_placed_as_in_mnist_even_for_a_set_with_no_pictures():
    mnist = built_in_pictures("mnist")
    for dataset in (mnist, mnist.subset(np.arange(0))):
        ink = prepared(drawing("7", pen=2), dataset)[0] / 255
        assert ink.max() == 1
        assert np.count_nonzero(ink.max(1) > 0.2) in (20, 21)
        assert [sums @ np.arange(28) / ink.sum() for sums in (ink.sum(0), ink.sum(1))] == pytest.approx(
            [14, 14], abs=0.6
        )


def test_the_small_digits_fill_their_height():
    trained = trained_on("digits", 30)
    ready = np.array([prepared(drawing(digit), trained.dataset) for digit in "023"])
    assert (ready.max(3) > 60).all()
    assert trained.classify(ready) == list("023")


def test_without_centring_ink_stays_where_it_is():
    ink = prepared(drawing("1", corner=(0, 10), size=100, pen=3), built_in_pictures("mnist"), centre=False)[0]
    assert ink.max() == 255
    assert not ink[14:].any()
    assert not ink[:, 9:].any()


def test_a_set_on_paper_gets_dark_ink():
    mnist = built_in_pictures("mnist")
    on_paper = nnsim.Dataset.images(255 - pictures_of(mnist, 50), mnist.labels[:50])
    ready = prepared(drawing("3"), on_paper)[0]
    assert (ready[0, 0], ready.min()) == (255, 0)


def test_a_photo_is_only_scaled_and_loses_its_ends():
    picture = np.random.default_rng(1).integers(0, 256, (16, 32, 3), np.uint8)
    large = np.array(Image.fromarray(picture).resize((128, 64), Image.Resampling.NEAREST))
    assert np.array_equal(prepared(large, photos()), picture[:, 8:24].transpose(2, 0, 1))


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 2, 3), (280, 280), (5, 7, 4)])
@pytest.mark.parametrize("name", BUILT_IN_PICTURES)
def test_any_picture_comes_out_in_the_right_shape_and_a_blank_one_stays_blank(name, shape):
    dataset, noise = built_in_pictures(name), np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for centre in (None, True, False):
        assert prepared(noise, dataset, centre).shape == dataset.layout.shape
        assert not prepared(np.zeros(shape, np.uint8), dataset, centre).any()


def test_many_pictures_are_prepared_as_each_would_be():
    dataset = built_in_pictures("mnist")
    own = dataset.inputs[:3].reshape(3, 28, 28)
    pictures = [own[0], 255 - own[1], drawing("4"), np.roll(own[2], 6, 1), own[2], 0 * own[0]]
    assert np.array_equal(all_prepared(pictures, dataset), [prepared(picture, dataset) for picture in pictures])


def test_numbers_that_are_not_bytes_are_refused():
    with pytest.raises(nnsim.NnsimError, match="not float64"):
        prepared(np.zeros((28, 28)), built_in_pictures("mnist"))
