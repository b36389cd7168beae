"""The window is built from a family's record, and refuses a family that has none."""

import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

import nnsim
from nnsim.analysis import families, views
from nnsim.analysis.view_state import FamilyState
from nnsim.cli.main import run
from nnsim.model.edits.change import Change
from nnsim.ui.kit.action import Action, FamilyMenus
from tests.model.families import KINDS, example


class Toy(nnsim.Network):
    family = "toy"


def as_toy(experiment):
    network = experiment.network
    return experiment.changed(network=Toy(network.weights, network.biases, network.activations))


@pytest.fixture
def toy_family(monkeypatch):
    """Dense networks under another name, with only shared views and one action."""

    def menus(context):
        greet = Action("&Greet", "", lambda: context.outbox.complain("Hello."), ("G",))
        return FamilyMenus({"greet": greet}, menus=(("T&oy", ("greet",)),))

    dense = families.family_named("dense")
    plane = views.ViewSpec("plane", "Plane", "plane", "views.plane.view.BoundaryView", "The plane.")
    family = replace(
        dense,
        name="toy",
        views={view.name: view for view in (views.LESSON, views.HEALTH, plane, views.LOSS)},
        state=FamilyState,
        controls=set(dense.controls) - {"batch_size"},
        actions="views.toy.menus",
    )
    monkeypatch.setattr(families, "NAMES", (*families.NAMES, "toy"))
    monkeypatch.setitem(sys.modules, "nnsim.analysis.toy.family", SimpleNamespace(FAMILY=family))
    monkeypatch.setitem(sys.modules, "nnsim.ui.views.toy", SimpleNamespace(menus=menus))


def menu_titles(user):
    return [action.text().replace("&", "") for action in user.window.menuBar().actions()]


def test_an_edit_to_another_family_brings_its_views_controls_and_menus_and_undo_brings_back_the_old(toy_family, user):
    before = menu_titles(user)
    user.session.apply(Change(as_toy, "", "switch_family"))
    assert menu_titles(user) == ["File", "Edit", "Toy", "Train", "View", "Lessons", "Help"]
    assert user.frame.view.showing == {"health", "plane", "loss"}
    assert not user.workspace.top_bar.fields["batch_size"].isVisible()
    user.keys("G")
    assert user.banner == "Hello."
    user.train(2)
    assert user.frame.health.vitals
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert menu_titles(user) == before
    assert user.frame.view.showing == {"data", "network", "health", "boundary", "loss"}
    user.keys("G")
    assert not user.banner


def test_an_edit_to_an_unlisted_family_is_refused(user):
    before = user.experiment
    assert not user.session.apply(Change(as_toy, "", "switch_family"))
    assert "of the toy family" in user.banner and user.experiment is before


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "convolutional"])
def test_a_family_without_a_window_is_refused_by_name_everywhere(user, saved, tmp_path, capsys, kind):
    experiment = example(kind)
    file, words = saved(experiment), f"of the {experiment.network.family} family"
    user.place((1, 1))
    before = user.experiment
    user.window.opener.open(file)
    assert words in user.banner and user.experiment is before
    with pytest.raises(nnsim.NnsimError, match=words):
        nnsim.show(experiment)
    (table := tmp_path / "rows.csv").write_text("a,b\n1,2\n")
    outputs = [str(tmp_path / f"out{ending}") for ending in (".png", ".onnx", ".py", ".csv", ".md")]
    for line in (*(["export", file, out] for out in outputs), ["predict", file, str(table)], ["train", file]):
        assert run(line) == 1
        assert words in capsys.readouterr().err
    assert not list(tmp_path.glob("out*"))
