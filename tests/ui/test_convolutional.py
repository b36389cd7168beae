"""A convolutional network in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

import nnsim
from nnsim import Conv, ConvNet, Dataset, Dense, Pool
from nnsim.analysis.convolutional.view_state import Spot, conv_state
from nnsim.model.convolutional.layers import kernel
from nnsim.model.edits import weights
from tests.pictures import trained_on
from tests.ui.legibility import controls, cut_off, name_of, on_screen, overlaps, painted_texts
from tests.ui.user import RIGHT, wait_until


@pytest.fixture
def user(open_window):
    return open_window(trained_on("digits", 3))


def filters(user):
    return user.experiment.network.state_dict()["layers.0.weight"][:, 0]


def layers_of(user):
    return user.experiment.network.architecture.layers


def choose(user, *spot):
    user.click(user.graph, user.graph.place_of(Spot(*spot)).center())
    assert conv_state(user.frame.view).spot == Spot(*spot)


def cell(user, row, column):
    grids = user.view("filter").grids
    return grids, grids.cell_of(int(grids.channel.places[row, column])).center()


def test_the_tiles_switch_the_family_as_an_edit_and_keep_each_ones_work(open_window):
    user = open_window()
    user.train(1)
    dense = user.experiment
    user.click("Convolutional")
    assert (user.experiment.dataset.name, user.frame.view.showing >= {"network", "filter", "draw"}) == ("MNIST", True)
    user.keys("Ctrl+Z")
    assert user.experiment is dense
    user.keys("Ctrl+Y")
    user.click("Dense")
    assert user.experiment.network == dense.network


def test_a_filter_is_edited_and_locked_while_it_trains_and_undone_saved_and_reopened(user, tmp_path):
    user.keys("Space")
    choose(user, 0, 2, 3, 4)
    user.click("Lock")
    user.pick("Start from…", "Upright edge")
    user.click(*cell(user, 0, 1))
    user.type("0.75")
    wanted, others, epoch = kernel("upright", 3), filters(user)[3], user.experiment.epoch
    wanted[0, 1] = 0.75
    wait_until(lambda: user.experiment.epoch > epoch + 2)
    user.keys("Space")
    assert np.array_equal(filters(user)[2], wanted) and not np.array_equal(filters(user)[3], others)

    user.keys("Ctrl+S")
    user.name_file(tmp_path / "a.nnsim")
    saved = user.experiment
    while filters(user)[2, 0, 1] == 0.75:
        user.keys("Ctrl+Z")
    assert np.array_equal(filters(user)[2], kernel("upright", 3))
    user.window.opener.open(tmp_path / "a.nnsim")
    user.answer("Discard")
    assert (user.experiment, conv_state(user.frame.view).spot) == (saved, Spot(0, 2, 3, 4))
    assert user.experiment.network.locks.sum() == 10


def test_weights_are_dragged_painted_and_pasted_each_as_one_step(user):
    choose(user, 0, 1, 2, 2)
    before, (grids, at) = filters(user)[1], cell(user, 1, 1)
    user.drag(grids, at, at - QPointF(0, 30))
    assert filters(user)[1, 1, 1] == pytest.approx(before[1, 1] + 0.3, abs=0.011)
    user.pick("Paint", "Paint with −1")
    user.drag(grids, cell(user, 2, 0)[1], cell(user, 2, 2)[1])
    assert filters(user)[1, 2].tolist() == [-1] * 3
    QApplication.clipboard().setText("1 2 3\n4 5 6\n7 8 9")
    grids.setFocus()
    user.keys("Ctrl+V")
    assert filters(user)[1].ravel().tolist() == list(range(1, 10))
    user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert np.array_equal(filters(user)[1], before)


def test_pointing_lights_the_receptive_field_in_the_input(user):
    def input_as_seen_from(*spot):
        user.move(user.graph, user.graph.place_of(Spot(*spot)).center())
        return user.graph.grab(user.graph.columns[0].maps[0].toRect()).toImage()

    assert input_as_seen_from(0, 0, 2, 2) != input_as_seen_from(0, 0, 5, 5) != input_as_seen_from(1, 0, 2, 2)


def test_a_click_on_pooling_or_an_output_shows_its_arithmetic(user):
    choose(user, 1, 0, 1, 1)
    assert "max(" in user.view("filter").formula.text()
    choose(user, 2, 4)
    assert "y = ea / Σ ea" in user.view("filter").formula.text()


def test_a_filter_slides_over_the_picture_by_itself_or_by_keys(user):
    choose(user, 0, 0, 3, 3)
    user.keys("Right", "Down")
    assert conv_state(user.frame.view).spot == Spot(0, 0, 4, 4)
    user.click("Slide")
    wait_until(lambda: conv_state(user.frame.view).spot == Spot(0, 0, 0, 1))
    user.view("health")
    wait_until(lambda: not conv_state(user.frame.view).sliding)


def test_layers_are_changed_added_and_removed_while_it_trains(user):
    user.keys("Space")
    view = user.view("network")
    user.click(view.headers[0].stepper.more)
    user.pick(view.headers[0].picker, "Filter size: 3", "5×5")
    user.pick(view.headers[1].picker, "Average")
    user.pick(view.inserts[2], "Dense layer")
    assert layers_of(user) == (Conv(9, 5, padding=1), Pool(2, "average"), Dense(32))
    user.pick(view.headers[1].picker, "Remove this layer")
    assert (layers_of(user), user.frame.running) == ((Conv(9, 5, padding=1), Dense(32)), True)


def test_a_shape_that_cannot_fit_is_explained_in_the_menu(user):
    user.click(user.view("network").inserts[0])
    entry = user.entry(QApplication.activePopupWidget(), "Dense layer")
    assert not entry.isEnabled() and "cannot follow a dense layer" in entry.toolTip()


def test_without_convolution_each_neurons_weights_are_a_picture(user):
    user.menu("Network", "No convolution")
    assert len(user.graph.columns[1].weights) == 32
    choose(user, 0, 5)
    assert user.view("filter").grids.channel.places.shape == (8, 8)


def test_the_gallery_sorts_by_error_and_relabels_and_deletes(user):
    grid = user.view("pictures").grid
    user.settle()
    user.click("By error")
    worst = int(grid.rows[0])
    assert user.frame.assessment.wrong[worst]
    user.click(grid, grid.tile(0).center(), RIGHT)
    label = (user.experiment.dataset.labels[worst] + 1) % 10
    user.choose("Relabel as", str(label))
    assert user.experiment.dataset.labels[worst] == label
    user.click(grid, grid.tile(1).center())
    user.click(grid, grid.tile(3).center(), modifiers=Qt.KeyboardModifier.ShiftModifier)
    user.keys("Delete")
    assert len(user.experiment.dataset) == 1797 - 3


def test_a_filters_menu_leads_to_the_patches_that_excite_it_most(user):
    user.click(user.graph, user.graph.place_of(Spot(0, 4, 1, 1)).center(), RIGHT)
    user.choose("What excites it most")
    user.settle()
    assert user.view("pictures").summary.text().startswith("Conv, filter 5: its largest values")


def test_confusion_and_hidden_space_show_the_pictures_behind_them(user):
    view = user.view("confusion")
    user.settle()
    user.click(view.chart, view.chart.cell_rect(3, 3).center())
    assert len(view.strip.rows) and set(user.experiment.dataset.labels[view.strip.rows]) == {3}
    plot = user.view("hidden").plot
    user.settle()
    place = int(plot.space.points[:, 0].argmax())
    user.click(plot, plot.mapping.pixel(*plot.space.points[place]))
    assert user.frame.view.selection.tolist() == [user.experiment.dataset.ids[plot.space.rows[place]]]


def test_the_walkthrough_goes_forward_and_back_to_a_sum_over_positions(user):
    view, seen = user.view("walkthrough"), []
    for _ in range(view.stage_count(user.frame) - 1):
        user.click("Next")
        seen.append(view.positions.isVisible())
    assert seen == [False] * 6 + [True, False]


def test_health_marks_a_dead_filter_and_its_button_revives_it(open_window):
    sound = trained_on("digits", 3)
    user = open_window(weights.set_parameters(sound, {int(sound.network.tensors[1].places[2]): -50.0}))
    user.view("health")
    wait_until(lambda: user.frame.health and user.frame.health.findings)
    user.click("Draw its weights anew")
    wait_until(lambda: user.frame.health and not user.frame.health.findings)


def test_compare_trains_a_dense_network_beside_it(open_window):
    user = open_window(nnsim.open("strokes"))
    view = user.view("compare")
    user.click("Pin a dense one")
    user.train(3)
    pinned, now = (side.assessment.experiment for side in view.pair.pictures.sides)
    assert (pinned.network.architecture.layers, pinned.epoch) == ((Dense(32),), now.epoch)


def test_a_sweep_tries_numbers_of_filters(open_window):
    user = open_window(nnsim.open("strokes"))
    user.view("compare")
    user.click("Many seeds")
    user.type("2", into="Seeds", enter=False)
    user.click("Run")
    user.settle()
    sweep = user.frame.view.sweep
    assert (sweep.values, len(sweep.trials)) == ((1, 3, 8), 6)


def test_the_timeline_rewinds_to_the_filters_as_they_were(open_window):
    user = open_window(start := nnsim.open("digits"))
    user.train(8)
    user.slide(user.view("loss").timeline, 0.4)
    user.settle()
    assert 0 < user.experiment.epoch < user.frame.latest.epoch
    later = nnsim.train(user.experiment, 1)  # a checkpoint may lie within an epoch
    assert later.network == nnsim.train(start, later.epoch).network


def test_unsaved_work_is_kept_for_recovery(user):
    user.draw("7")
    user.keys("A")
    (recovery := user.window.offer.recovery).update()
    wait_until(recovery.path.exists)
    assert nnsim.load(recovery.path) == user.experiment and len(user.experiment.dataset) == 1798


def colourful():
    pixels = np.random.default_rng(0).integers(0, 256, (30, 3, 20, 31), np.uint8)
    parts = [Conv(40, 3, padding=1), Pool(2), Conv(9, 7), Conv(3, 1), Dense(200), Dense(5)]
    labels = [f"a class with a long name {k}" for k in range(15)] * 2
    return nnsim.Experiment(ConvNet.create((3, 20, 31), 15, parts), Dataset.images(pixels, labels))


@pytest.mark.parametrize(
    ("size", "presenting"), [((1366, 768), False), ((1366, 768), True), ((1024, 768), False), ((1024, 768), True)]
)
def test_every_view_fits_and_every_control_has_a_tool_tip(open_window, monkeypatch, size, presenting):
    on_screen(user := open_window(trained_on("mnist", 4)), size, presenting)
    for name in sorted(user.frame.family.views.keys() - {"lesson", "picture"}):
        if is_added := name in user.workspace.left_out:
            user.pick("Views", user.frame.family.views[name].title)
        user.window.menus.run(f"view_{name}")
        user.settle()
        assert name in user.frame.view.showing
        assert user.window.width() == size[0]
        if presenting and size[0] == 1024 and name in ("data", "health", "walkthrough"):  # the network has to scroll
            assert user.view("network").findChild(QScrollArea).horizontalScrollBar().isVisible()
            assert set(cut_off(user.window)) <= {name_of(part) for part in user.graph.findChildren(QWidget)}
            user.pick("Views", user.frame.family.views[name].title)
            continue
        assert (name, cut_off(user.window)) == (name, [])
        pairs = overlaps(user.window, painted_texts(user.window, monkeypatch))
        assert (name, [pair for pair in pairs if pair[0] != pair[1]]) == (name, [])  # a thumbnail paints its own name
        for control in controls(user):
            assert control.accessibleName() and (control.toolTip() or control.parentWidget().toolTip()), control
        if is_added:
            user.pick("Views", user.frame.family.views[name].title)


def test_a_large_network_scrolls_and_every_view_takes_it(open_window):
    user = open_window(colourful())
    assert user.graph.width() > user.view("network").width()
    user.keys("Ctrl+2", *["Shift+Right"] * 6)
    assert user.graph.visibleRegion().contains(user.graph.place_of(Spot(6)).center().toPoint())
    for name in user.frame.family.views.keys() - {"lesson"}:
        user.view(name)
        user.settle()
        assert user.window.size().toTuple() == (1366, 740) and not user.window.grab().isNull()
