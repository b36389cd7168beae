"""Validation points in the window, and the test score that they cover."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

import nnsim
from nnsim.analysis.curves import score_text
from nnsim.files.experiment_file import read_document
from nnsim.model.edits import points, weights
from nnsim.model.edits.change import change
from nnsim.model.task import Record
from tests.setups import on
from tests.ui.legibility import cut_off, on_screen, overlaps, painted_texts
from tests.ui.test_course import begin, turn


def noisy(name="moons", **settings):
    return on(name, (12,), count=120, noise=0.45, **{"validation_fraction": 0.25} | settings)


@pytest.fixture
def validating(open_window):
    return open_window(nnsim.train(noisy(), 60), mark_wrong=True)


def curve_titles(user):
    return [line.title.split()[0] for line in user.view("loss").chart.series]


def test_the_slider_holds_points_out_for_validation_and_undo_takes_them_back(user):
    loss, test = user.view("loss"), user.experiment.dataset.test
    assert not loss.reveal.isVisible() and curve_titles(user) == ["training", "test"]
    user.slide(user.find("Held out for validation"), 0.2 / 0.9)
    assert user.workspace.counts.text() == "144 training · 48 validation · 48 test"
    assert np.array_equal(user.experiment.dataset.test, test)
    assert loss.reveal.isVisible() and curve_titles(user) == ["training", "validation"]
    user.keys("Ctrl+Z")
    assert user.workspace.counts.text() == "192 training · 48 test" and not loss.reveal.isVisible()


@pytest.mark.parametrize("order", [("testing", "validation"), ("validation", "testing")])
def test_the_two_shares_always_leave_points_to_train_on(user, order):
    for name in order:
        user.slide(user.find(f"Held out for {name}"), 1)
    settings = user.experiment.settings
    assert settings.test_fraction + settings.validation_fraction == pytest.approx(0.95)
    assert user.experiment.dataset.train_count == 12 and not user.banner


def test_validation_points_that_were_learnt_from_get_no_score_until_a_replay(user):
    user.train(3)
    user.slide(user.find("Held out for validation"), 0.3)
    assert "every validation point" in user.banner
    assert user.view("loss").chart.series[1].title == "validation: all were learnt from"
    assert not user.view("loss").best.isEnabled()
    user.click("Replay from the first weights")
    assert user.experiment.validated_count == user.experiment.dataset.validation_count and not user.banner


def test_the_star_goes_to_the_lowest_validation_loss(open_window):
    user = open_window(trained := nnsim.train(noisy(learning_rate=0.1), 200))
    history = trained.progress.history
    best, by_test = (history[history[:, c].argmin(), Record.epoch] for c in (Record.validation_loss, Record.test_loss))
    user.click("Best validation loss")
    user.settle()
    assert user.experiment.epoch == best != by_test


@pytest.mark.parametrize("name", ["moons", "curve"])
def test_no_view_looks_any_different_when_the_covered_points_have_other_answers(open_window, name):
    start = noisy(name)
    dataset = start.dataset
    targets = dataset.targets.copy()
    # Among themselves, so that the range of the targets stays.
    targets[dataset.test] = np.random.default_rng(0).permutation(targets[dataset.test])
    runs = [nnsim.train(e, 30) for e in (start, start.changed(dataset=dataset.changed(targets=targets)))]
    assert nnsim.evaluate(runs[0]).test_loss != nnsim.evaluate(runs[1]).test_loss

    def pictures(run):
        user = open_window(run, mark_wrong=True, pinned=weights.replay(run))
        for view, part in [
            *((view, None) for view in ("boundary", "loss", "hidden", "surface", "compare", "health")),
            *(("confusion", part) for part in (None, "test", "all")),
        ]:
            user.session.adjust(part=part)
            shown = user.view(view)
            user.settle()
            yield view, shown.grab().toImage()
        user.click(user.view("loss").reveal)
        user.view("boundary")
        user.settle()
        yield from ((f"revealed {view}", user.view(view).grab().toImage()) for view in ("boundary", "loss"))

    first, second = (list(pictures(run)) for run in runs)
    differing = [view for (view, one), (_, other) in zip(first, second, strict=True) if one != other]
    assert differing == ["revealed boundary", "revealed loss"]


def test_revealing_shows_the_test_score_everywhere(validating):
    user, dataset = validating, validating.experiment.dataset
    assert not user.plot.contents.visible()[dataset.test].any()
    cells, row = user.view("table").cells, int(dataset.test.argmax())
    prediction = cells.index(row, cells.columnCount() - 1)
    assert (prediction.data(), prediction.data(Qt.ItemDataRole.DecorationRole)) == ("covered", None)
    confusion = user.view("confusion")
    assert confusion.summary.text().startswith("Validation points")
    user.click(confusion.parts["all"])
    assert confusion.chart.counts.sum() == len(dataset) - dataset.test_count
    user.click(confusion.parts["test"])
    assert not confusion.chart.counts.any() and not confusion.summary.text()

    user.click("Reveal test score")
    assert user.view("loss").chart.series[2].title == score_text(user.experiment, user.frame.assessment, "test", 3)
    assert confusion.chart.counts.trace() == dataset.test_count - nnsim.evaluate(user.experiment).test_mistakes
    assert prediction.data()[0] in dataset.classes and user.plot.contents.visible().all()


@pytest.mark.parametrize(
    "deed",
    [
        lambda user: user.train(1),
        lambda user: user.click("Step"),
        lambda user: user.click("New weights"),
        lambda user: user.click("Best validation loss"),
        lambda user: user.place((0.3, 0.3)),
        lambda user: user.click(user.view("loss").reveal),
    ],
)
def test_another_network_or_other_points_are_covered_again(validating, deed):
    validating.menu("View", "Reveal the test score")
    validating.type("0.5", into="Learning rate")
    assert curve_titles(validating) == ["training", "validation", "test"]
    deed(validating)
    validating.settle()
    assert curve_titles(validating) == ["training", "validation"]


@pytest.mark.parametrize("revealed", [False, True])
def test_a_file_opens_as_covered_or_revealed_as_it_was_saved(validating, tmp_path, revealed):
    if revealed:
        validating.click("Reveal test score")
    validating.menu("File", "Save as")
    validating.name_file(tmp_path / "a.nnsim")
    validating.window.opener.open(tmp_path / "a.nnsim")
    assert read_document(tmp_path / "a.nnsim").view.reveal_test == ("test" in curve_titles(validating)) == revealed


def test_a_point_changes_sides_in_the_table_and_apply_refuses_a_validation_point(validating):
    user, dataset = validating, validating.experiment.dataset
    cells, row = user.view("table").cells, int(dataset.train.argmax())
    side = cells.index(row, cells.columnCount() - 2)
    assert cells.setData(side, "validation") and side.data() == "validation"
    assert "learnt from 1 of the 31 validation points" in user.banner
    user.session.adjust(selection=dataset.ids[[row]])
    apply = user.view("walkthrough").apply
    assert not apply.isEnabled() and "validation point" in apply.toolTip()
    user.session.apply(change(points.mark_as_test, dataset.ids[[row]], False))
    assert user.experiment.dataset.train[row]


def test_lesson_12_keeps_the_test_score_for_its_last_step(user):
    panel = begin(user, "overfitting")
    turn(user, times=4)
    assert not user.view("loss").reveal.isEnabled()
    user.window.menus.run("reveal_test")
    assert curve_titles(user) == ["training", "validation"]
    user.click(panel.solve)
    turn(user)
    user.click("Reveal test score")
    assert user.experiment.settings.l2 == 0.01 and curve_titles(user)[-1] == "test"
    turn(user, "PgUp")
    user.click("Replay")
    turn(user)
    assert curve_titles(user) == ["training", "validation"]


@pytest.mark.parametrize("presenting", [True, False], ids=["presenting", "plain"])
@pytest.mark.parametrize("size", [(1024, 768), (1366, 768)], ids=str)
def test_everything_fits_with_all_the_new_readouts_on(open_window, monkeypatch, size, presenting):
    user = open_window(nnsim.train(noisy(half_life=7), 60), reveal_test=True, show_updates=True)
    on_screen(user, size, presenting)
    texts = painted_texts(user.window, monkeypatch)
    assert cut_off(user.window) == []
    # A data set's tile paints its own name.
    assert [(one, other) for one, other in overlaps(user.window, texts) if one != other] == []
    assert [text for text, _ in texts if text.endswith("…") and text != "Open…"] == []
