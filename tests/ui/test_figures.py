"""`nnsim export`, for all that it draws."""

from xml.etree import ElementTree

import pytest
from PIL import Image
from PySide6.QtCore import QPointF

import nnsim
from nnsim.analysis.field import Slice
from nnsim.analysis.sweep import Sweep, run_sweep
from nnsim.cli.export import VIEWS
from nnsim.cli.main import run
from nnsim.model.choices import ACTIVATIONS
from nnsim.ui.figures.figure import Figure
from tests.setups import mazur, on

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def saved(qapp, tmp_path):
    def save(experiment):
        nnsim.save(experiment, tmp_path / "a.nnsim")
        return str(tmp_path / "a.nnsim")

    return save


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_exports_as_a_picture_with_something_on_it(saved, tmp_path, view):
    assert (
        run(["export", saved(nnsim.train(on("iris"), 20)), str(tmp_path / "a.png"), "--view", view, "--scale", "1"])
        == 0
    )
    with Image.open(tmp_path / "a.png") as picture:
        assert picture.width > 400
        assert len(picture.getcolors(1_000_000)) > 50


def test_vector_figures_have_real_points_and_names_stay_text(saved, tmp_path):
    names = ["<b>a</b> & co", "]]><script/>"]
    dataset = nnsim.Dataset([[n, n % 3] for n in range(40)], [names[n % 2] for n in range(40)])
    source = saved(nnsim.Experiment(nnsim.Network.create([2, 1]), dataset))
    for ending in ("svg", "pdf"):
        assert run(["export", source, str(tmp_path / f"a.{ending}")]) == 0
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert set(names) <= {text.text for text in root.iter(f"{SVG}text")}
    assert len(list(root.iter(f"{SVG}image"))) == 1, "only the shading is a bitmap"
    assert len(list(root.iter(f"{SVG}path"))) >= 40
    assert (tmp_path / "a.pdf").read_bytes().count(b"/Subtype /Image") <= 2


def test_an_animation_runs_from_the_first_weights_to_the_trained_network(saved, tmp_path):
    source = saved(nnsim.train(on("xor", batch_size=4), 6))
    assert run(["export", source, str(tmp_path / "a.gif"), "--scale", "0.5"]) == 0
    with Image.open(tmp_path / "a.gif") as animation:
        assert (animation.n_frames, animation.size) == (7, (280, 260))


def test_the_answer_key_has_mazurs_numbers_and_the_worksheet_is_another_document(saved, tmp_path):
    source = saved(mazur())
    assert run(["export", source, str(tmp_path / "key.md")]) == 0
    assert r"\approx \mathbf{0.2984}" in (tmp_path / "key.md").read_text("utf-8")
    for name, more in (("key.pdf", []), ("sheet.pdf", ["--blanks"])):
        assert run(["export", source, str(tmp_path / name), "--view", "walkthrough", *more]) == 0
    assert (tmp_path / "key.pdf").stat().st_size > (tmp_path / "sheet.pdf").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["xor", "a.jpg"], "must end in"),
        (["xor", "a.onnx", "--view", "loss"], "does not go with"),
        (["xor", "a.png", "--scale", "90"], "pixels"),
        (["xor", "a.png", "--scale", "nan"], "scale"),
        (["empty", "a.gif"], "no training"),
        (["empty", "a.md"], "needs a point"),
        (["xor", "missing/a.svg"], "Cannot write"),
    ],
)
def test_an_export_that_fails_names_the_cause_and_leaves_no_file(qapp, tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    assert run(["export", *arguments]) == 1
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_comparison_and_a_sweep_export_as_figures(user):
    user.session.adjust(pinned=user.experiment)
    user.train(3)
    with Figure("compare", user.frame) as figure:
        assert [side.assessment.experiment.network for side in figure.widget.pair.pictures.sides] == [
            user.experiment.network
        ] * 2
    *_, sweep = run_sweep(Sweep(user.experiment, "init", ("he",), 2, 50), Slice.of(user.frame.view))
    user.session.adjust(sweep=sweep, sweeping=True)
    with Figure("compare", user.frame) as figure:
        picture, wall = figure.image(1), figure.widget.sweep.wall
        tile = next(wall.tiles())[2]
        corners = (tile.topLeft() + QPointF(x, y) * tile.width() / 8 for x in (1, 4, 7) for y in (1, 4))
        assert len({picture.pixel(wall.mapTo(figure.widget, corner).toPoint()) for corner in corners}) > 2


@pytest.mark.parametrize("activation", [name for name in ACTIVATIONS if name != "softmax"])
def test_a_worksheet_defines_its_activation(saved, tmp_path, activation):
    source = saved(on("xor", (2,), activation))
    assert [run(["export", source, str(tmp_path / name), "--view", "walkthrough"]) for name in ("a.md", "a.pdf")] == [
        0,
        0,
    ]
    assert (tmp_path / "a.md").read_text("utf-8").count(r"\varphi'(a) =") == 2
