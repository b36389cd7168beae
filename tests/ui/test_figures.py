"""`nnsim export`, for all that it draws."""

import re
from xml.etree import ElementTree

import pytest
from PIL import Image
from PySide6.QtCore import QPointF

import nnsim
from nnsim.cli.main import run
from nnsim.model.dense.network import Neuron
from nnsim.ui.figures.figure import Figure
from tests.setups import DENSE_FIGURES, on, swept

SVG = "{http://www.w3.org/2000/svg}"


@pytest.mark.parametrize("view", DENSE_FIGURES)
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


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["xor", "a.jpg"], "must end in"),
        (["xor", "a.onnx", "--view", "loss"], "does not go with"),
        (["xor", "a.png", "--scale", "90"], "pixels"),
        (["xor", "a.png", "--scale", "nan"], "scale"),
        (["empty", "a.gif"], "no training"),
        (["empty", "a.md"], "needs a point"),
        (["xor", "a.png", "--width", "12"], "with a unit"),
        (["xor", "a.png", "--width", "4cm", "--type-size", "14"], "needs a width of"),
        (["xor", "a.png", "--type-size", "0"], "from 4 to 72"),
        (["xor", "a.png", "--stages", "loss"], "does not go with"),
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
    sweep = swept(user.experiment, "init", ("he",), 2, 50)
    user.session.adjust(sweep=sweep, sweeping=True)
    with Figure("compare", user.frame) as figure:
        picture, wall = figure.image(1), figure.widget.sweep.wall
        tile = next(wall.tiles())[2]
        corners = (tile.topLeft() + QPointF(x, y) * tile.width() / 8 for x in (1, 4, 7) for y in (1, 4))
        assert len({picture.pixel(wall.mapTo(figure.widget, corner).toPoint()) for corner in corners}) > 2


def texts_of(source, path, *options):
    assert run(["export", source, str(path), *options]) == 0
    return {text.text for text in ElementTree.parse(path).iter(f"{SVG}text")}


@pytest.mark.parametrize(
    ("view", "wanted"),
    [
        ("boundary", {"petal length (cm)", "petal width (cm)", "setosa", "virginica"}),
        ("hidden", {"setosa", "virginica"}),
        ("loss", {"epoch", "loss"}),
        ("confusion", {"setosa", "virginica"}),
        ("health", {"layer"}),
    ],
)
def test_a_figure_has_its_axis_titles_and_its_legend(saved, tmp_path, view, wanted):
    texts = " ".join(texts_of(saved(nnsim.train(on("iris"), 20)), tmp_path / "a.svg", "--view", view)).lower()
    assert not {words for words in wanted if words not in texts}


def test_a_selected_neuron_and_the_probe_leave_nothing_on_the_planes_figure(open_window):
    user = open_window(on("xor"))
    with Figure("boundary", user.frame) as figure:
        plain = figure.image(1)
    user.session.adjust(neuron=Neuron(0, 1), tool="probe")
    with Figure("boundary", user.frame) as figure:
        assert figure.image(1) == plain


def test_a_figure_is_as_wide_as_asked_in_every_format(saved, tmp_path):
    source = saved(on("xor"))
    for ending in ("png", "svg", "pdf"):
        assert run(["export", source, str(tmp_path / f"a.{ending}"), "--width", "9cm", "--type-size", "7"]) == 0
    with Image.open(tmp_path / "a.png") as picture:
        inches = picture.width / picture.info["dpi"][0]
    millimetres = float(ElementTree.parse(tmp_path / "a.svg").getroot().get("width").removesuffix("mm"))
    points = float(re.search(rb"/MediaBox \[0 0 ([\d.]+)", (tmp_path / "a.pdf").read_bytes())[1])
    assert [inches * 2.54, millimetres / 10, points / 72 * 2.54] == pytest.approx([9] * 3, abs=0.05)


def test_the_type_has_the_size_that_is_asked_whatever_the_width(saved, tmp_path):
    for width, size in (("9cm", 7), ("20cm", 7), ("20cm", 14)):
        texts_of(saved(on("iris")), tmp_path / "a.svg", "--width", width, "--type-size", str(size))
        root = ElementTree.parse(tmp_path / "a.svg").getroot()
        points_per_unit = (
            float(root.get("width").removesuffix("mm")) / 25.4 * 72 / float(root.get("viewBox").split()[2])
        )
        legend = next(text for text in root.iter(f"{SVG}text") if text.text == "setosa")
        assert float(legend.get("font-size")) * points_per_unit == pytest.approx(size, rel=0.02)
