"""A convolutional network's part of the menus."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu

from nnsim.analysis.convolutional.picture import shown_picture
from nnsim.analysis.convolutional.strokes import AFRESH, blank_drawing, why_not_added
from nnsim.analysis.convolutional.view_state import Drawing, Pixels, conv_state
from nnsim.analysis.view_state import lively_speed
from nnsim.engine.activations import HIDDEN_ACTIVATIONS
from nnsim.files.document import Document
from nnsim.files.pictures.built_in import BUILT_IN_PICTURES, built_in_pictures
from nnsim.model.convolutional import layers, presets
from nnsim.model.convolutional.convnet import ConvNet
from nnsim.model.data.dataset import Dataset
from nnsim.model.edits import pictures
from nnsim.model.edits.change import change
from nnsim.model.experiment import Experiment
from nnsim.session.session import Session
from nnsim.ui.kit.action import Action, ActionContext, FamilyMenus, Key, Menu, edit_action, switch_action
from nnsim.ui.kit.dialogs import ask_text
from nnsim.ui.kit.widgets.buttons import add_choices
from nnsim.ui.views.convolutional.draw.tools import PAD_TOOLS
from nnsim.ui.views.convolutional.frames import network_in
from nnsim.ui.views.convolutional.menus import fill_insert_menu
from nnsim.ui.views.data.actions import SELECTION, row_actions
from nnsim.ui.views.weight_menus import WEIGHT_ENTRIES, weight_actions

_DATA_MENU: Menu = (
    "&Data",
    (
        ("Data &set", ("own_pictures", *(f"pictures_{name}" for name in BUILT_IN_PICTURES))),
        *("open_pictures", "open_picture_file", "clear", ""),
        *("add_class", "class", ""),
        ("&Tool", tuple(f"tool_{name}" for name in PAD_TOOLS)),
        *("clear_pad", "add_drawing"),
    ),
)
_NETWORK_MENU: Menu = (
    "&Network",
    ("make_dense", "make_convolutional", "", "add_layer", "hidden_activation", "", *WEIGHT_ENTRIES),
)


def first_experiment() -> Experiment[ConvNet]:
    return presets.experiment_for_pictures(built_in_pictures("mnist"))


def _use(session: Session, dataset: Dataset) -> bool:
    if is_done := session.apply(change(presets.use_pictures, dataset)):
        session.adjust(speed=lively_speed(session.experiment), drawing=None, **AFRESH)
    return is_done


def _ask_classes(context: ActionContext) -> None:
    def begin(names: str) -> None:
        if _use(context.session, presets.blank_set([name.strip() for name in names.split(",") if name.strip()])):
            context.outbox.do("clear_pad")

    title, usual = "Name the classes, with commas between them", "circle, cross, triangle"
    ask_text(context.parent, title, "Classes", usual, lambda names: context.outbox.attempt(partial(begin, names)))


def _put_on_pad(context: ActionContext, drawing: Drawing) -> None:
    context.session.adjust(drawing=drawing, **AFRESH)
    if "draw" not in context.session.view.showing:
        context.outbox.do("view_draw")


def _take_picture(context: ActionContext, pixels: Pixels) -> None:
    _put_on_pad(context, Drawing(pixels, "scan"))


def _add_drawing(context: ActionContext) -> None:
    session = context.session
    picture = shown_picture(session.experiment.dataset, session.view)
    if session.apply(change(pictures.add_picture, picture.pixels, label := session.view.label)):
        if session.experiment.dataset.placed.all():  # the next example is to come
            session.adjust(drawing=blank_drawing(session.experiment.dataset), **AFRESH)
        else:
            session.adjust(**AFRESH | {"selection": session.experiment.dataset.ids[-1:]})
        context.outbox.hinted.emit(f"Added to the training pictures as {session.experiment.dataset.classes[label]}.")


def _choose_class(session: Session, key: int) -> None:
    """A class that is named by the digit, or else the one in that place."""
    classes = session.experiment.dataset.classes
    if 0 <= (label := classes.index(str(key)) if str(key) in classes else key - 1) < len(classes):
        session.adjust(label=label)


def _pad_actions(context: ActionContext) -> dict[str, Action]:
    session = context.session
    return {
        "clear_pad": Action(
            "&Clear the pad",
            "Begin a new drawing.",
            lambda: _put_on_pad(context, blank_drawing(session.experiment.dataset)),
            ("C",),
        ),
        "add_drawing": Action(
            "Add the dra&wing",
            "Add it to the training pictures, in the chosen class.",
            partial(_add_drawing, context),
            ("A",),
            "points",
            lambda frame: why_not_added(frame.experiment.dataset, frame.view),
        ),
        **{
            f"tool_{name}": Action(
                tool.title,
                tool.hint,
                partial(session.adjust, pad_tool=name),
                (tool.key,),
                checked=partial(lambda name, view: conv_state(view).pad_tool == name, name),
            )
            for name, tool in PAD_TOOLS.items()
        },
        **{f"class_{n}": Action(f"Class {n}", "", partial(_choose_class, session, n), (str(n),)) for n in range(10)},
        "saliency": switch_action(
            session,
            "saliency",
            "What mattered",
            "Show which pixels decide the answer.",
            lambda v: conv_state(v).saliency,
        ),
    }


def _data_actions(context: ActionContext) -> dict[str, Action]:
    session, outbox, _, start = context
    shared, sets = row_actions(context), {}
    for name, about in BUILT_IN_PICTURES.items():
        choose = partial(lambda name: _use(session, built_in_pictures(name)), name)
        sets[f"pictures_{name}"] = Action(about.title, about.hint, choose, control="dataset")

    def delete() -> None:
        """Over the pad, these keys are expected to clear it."""
        outbox.do("clear_pad") if "draw" in session.view.showing else shared["delete"].run()  # type: ignore[misc]

    return {
        **shared,
        **sets,
        "delete": replace(shared["delete"], keys=()),
        "delete_key": replace(shared["delete"], run=delete, title="Clear the pad, or delete pictures", hint=""),
        "usual_data": sets["pictures_mnist"],
        "own_pictures": Action(
            "Your own drawings…", "Name the classes, and draw.", partial(_ask_classes, context), control="dataset"
        ),
        "new": Action(
            "&MNIST", "Start anew, on handwritten digits.", lambda: start(Document(first_experiment())), (Key.New,)
        ),
    }


def _network_actions(context: ActionContext) -> dict[str, Action]:
    session, outbox, edit = context.session, context.outbox, partial(edit_action, context.session)

    def list_activations(menu: QMenu) -> None:
        add_choices(menu, HIDDEN_ACTIVATIONS, None, lambda name: outbox.edit(change(layers.set_activations, name)))

    def list_layers(menu: QMenu) -> None:
        fill_insert_menu(menu, session.frame, outbox, len(network_in(session.frame).architecture.layers))

    def show_excitement() -> None:
        session.adjust(order="excitement")
        outbox.do("view_pictures")

    return {
        **weight_actions(context),
        "make_dense": edit("&No convolution", "One dense layer on the pixels.", change(layers.make_dense)),
        "make_convolutional": edit(
            "The usual &filters", "The layers that suit these pictures.", change(layers.make_convolutional)
        ),
        "add_layer": Action("&Add a layer before the output", "", control="layers", fill=list_layers),
        "hidden_activation": Action("All &hidden activations", "", control="activation", fill=list_activations),
        "show_excitement": Action("What excites it most", "", show_excitement),
    }


def convolutional_menus(context: ActionContext) -> FamilyMenus:
    return FamilyMenus(
        _data_actions(context) | _pad_actions(context) | _network_actions(context),
        menus=(_DATA_MENU, _NETWORK_MENU),
        new=("new",),
        edit=SELECTION,
        view=("saliency", "reveal_test", "log_loss"),
        keys=(
            ("0 to 9", "Choose the class", "The one with that name, or else the one in that place."),
            ("Arrows", "On the pad", "Move the picture or, with Shift, turn it."),
            ("Arrows", "In the network", "Move over a map or, with Shift, to another map or layer."),
            ("Arrows", "On a filter", "Choose a weight. Then type its value."),
        ),
        take_picture=partial(_take_picture, context),
    )
