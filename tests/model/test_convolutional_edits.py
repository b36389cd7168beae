import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnsim
from nnsim import Conv, Dense, NnsimError, Pool
from nnsim.files.pictures.built_in import built_in_pictures
from nnsim.model.convolutional import layers, presets
from nnsim.model.edits import classes, pictures
from nnsim.model.edits.settings import configure
from nnsim.model.evaluation import evaluate
from tests.pictures import trained_on


@pytest.fixture
def digits():
    """Conv(8, 3, padding=1), then Pool(2)."""
    return trained_on("digits", 3)


def weights_of(experiment):
    return experiment.network.state_dict()


@pytest.mark.parametrize("count", [5, 11])
def test_filters_come_and_go_and_the_others_keep_their_weights(digits, count):
    old, new, kept = weights_of(digits), weights_of(layers.resize_layer(digits, 0, count)), min(count, 8)
    assert new["layers.0.weight"].shape == (count, 1, 3, 3)
    assert_array_equal(new["layers.0.weight"][:kept], old["layers.0.weight"][:kept])
    assert_array_equal(new["output.weight"][:, : 16 * kept], old["output.weight"][:, : 16 * kept])


def test_a_larger_filter_keeps_its_middle(digits):
    wider = layers.change_layer(digits, 0, size=5, padding=2)
    assert_array_equal(weights_of(wider)["layers.0.weight"][..., 1:4, 1:4], weights_of(digits)["layers.0.weight"])
    assert_array_equal(weights_of(wider)["output.weight"], weights_of(digits)["output.weight"])


def test_another_activation_or_pooling_changes_no_weight(digits):
    changed = layers.change_layer(layers.set_activations(digits, "tanh"), 1, kind="average")
    assert changed.network.architecture.layers == (Conv(8, 3, 1, 1, "tanh"), Pool(2, "average"))
    assert_array_equal(changed.network.parameters, digits.network.parameters)


@pytest.mark.parametrize(("place", "kind"), [(0, Conv), (1, Conv), (2, Conv), (2, Pool), (2, Dense)])
def test_a_new_layer_trains_and_can_be_taken_out(digits, place, kind):
    grown = layers.insert_layer(digits, place, kind)
    assert type(grown.network.architecture.layers[place]) is kind
    assert evaluate(nnsim.train(grown, 8)).train_accuracy > 0.85
    back = layers.remove_layer(grown, place)
    assert back.network.architecture == digits.network.architecture
    assert_array_equal(weights_of(back)["layers.0.weight"], weights_of(digits)["layers.0.weight"])


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda e: layers.change_layer(e, 0, size=11), "size 11 does not fit the 8×8 picture"),
        (lambda e: layers.change_layer(e, 0, stride=8), "Layer 2: Pooling of size 2 does not fit the 1×1"),
        (lambda e: layers.insert_layer(e, 0, Dense), "cannot follow a dense layer"),
        (lambda e: layers.resize_layer(e, 0, 257), "256"),
        (lambda e: layers.remove_layer(e, 2), "no such layer"),
        (lambda e: layers.start_filter(e, 1, 0, "blur"), "no such filter"),
    ],
)
def test_a_shape_that_cannot_fit_is_explained(digits, edit, cause):
    with pytest.raises(NnsimError, match=cause):
        edit(digits)


def test_the_kernels_are_the_textbooks():
    assert layers.kernel("upright", 3).tolist() == [[-1, 0, 1]] * 3
    assert layers.kernel("outline", 3).tolist() == [[-1, -1, -1], [-1, 8, -1], [-1, -1, -1]]
    for size in range(1, 8):
        sums = {name: layers.kernel(name, size).sum() for name in layers.KERNELS}
        assert sums == pytest.approx({name: int(name in ("blur", "sharpen", "copy")) for name in sums}, abs=1e-7)


def test_a_kernel_changes_its_own_filter_only(digits):
    old, new = weights_of(digits), weights_of(layers.start_filter(digits, 0, 2, "level"))
    old["layers.0.weight"][2], old["layers.0.bias"][2] = [[-1] * 3, [0] * 3, [1] * 3], 0
    assert all(np.array_equal(old[name], new[name]) for name in old)


def test_shuffled_pixels_are_one_fixed_order_for_training_and_predicting(digits):
    shuffled, pixels = layers.shuffle_pixels(digits, True), digits.dataset.inputs[:9]
    order = shuffled.network.architecture.pixel_order
    assert sorted(order) == list(range(64)) != list(order)
    assert_allclose(shuffled.predict(pixels.reshape(9, 8, 8)), digits.predict(pixels[:, order].reshape(9, 8, 8)))
    assert layers.shuffle_pixels(shuffled, False).network == digits.network


def test_moving_and_turning_are_seeded_and_for_training_only(digits):
    moving = configure(digits, shift=1, turn=20)
    assert evaluate(moving) == evaluate(digits)
    assert nnsim.train(moving, 2).network == nnsim.train(nnsim.train(moving, 1), 1).network
    assert nnsim.train(moving, 1).network != nnsim.train(digits, 1).network


def test_moving_at_random_teaches_the_network_moved_pictures():
    start = configure(nnsim.open("mnist"), shift=0, turn=0)
    pixels = np.roll(start.dataset.inputs[start.dataset.test].reshape(-1, 28, 28), 3, 2)
    still, moving = (
        np.mean(nnsim.train(e, 2).predict(pixels).argmax(1) == start.dataset.labels[start.dataset.test])
        for e in (start, configure(start, shift=3))
    )
    assert moving > still + 0.1


def test_an_added_picture_is_for_training_and_a_held_out_one_is_refused(digits):
    dataset = pictures.add_picture(digits, np.eye(8)[None], 7).dataset
    assert (dataset.train[-1], dataset.labels[-1], dataset.inputs[-1, 9]) == (True, 7, 255)
    with pytest.raises(NnsimError, match="held out"):
        pictures.add_picture(digits, dataset.inputs[dataset.test][0].reshape(1, 8, 8) / 255, 0)


def test_fewer_and_more_pictures_keep_their_sides_and_the_users_own(digits):
    whole = built_in_pictures("digits")
    few = pictures.use_first(pictures.add_picture(digits, np.eye(8)[None], 7), whole, 100)
    assert len(few.dataset) == 101
    again = pictures.use_first(few, whole, len(whole)).dataset
    assert (len(again), again.placed.sum()) == (len(whole) + 1, 1)
    assert set(again.keys[again.test]) == set(digits.dataset.keys[digits.dataset.test])


def test_a_new_class_keeps_what_the_network_knows(digits):
    old, new = weights_of(digits), weights_of(classes.add_class(digits))
    assert new["output.weight"].shape == (11, 128)
    assert_array_equal(new["output.weight"][:10], old["output.weight"])


def test_other_pictures_get_their_own_recipe_but_keep_the_users_choices(digits):
    mnist = built_in_pictures("mnist")
    assert presets.use_pictures(digits, mnist).network == nnsim.open("mnist").network
    own = presets.use_pictures(configure(layers.make_dense(digits), learning_rate=0.3), mnist)
    assert (own.network.architecture.layers, own.settings.learning_rate, own.settings.turn) == ((Dense(32),), 0.3, 10)
