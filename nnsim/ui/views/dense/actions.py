"""A dense network's part of the menus."""

from dataclasses import replace
from functools import partial

from nnsim.analysis.dense.view_state import dense_state, dense_view
from nnsim.analysis.frame import Frame
from nnsim.analysis.view_state import lively_speed
from nnsim.files.document import Document
from nnsim.model.dense import layers, presets
from nnsim.model.dense.network import Neuron
from nnsim.model.edits.change import Change, change
from nnsim.model.edits.settings import configure
from nnsim.model.experiment import Experiment
from nnsim.model.settings import Settings
from nnsim.session.session import Session
from nnsim.ui.kit.action import Action, ActionContext, FamilyMenus, Key, Menu, edit_action, switch_action
from nnsim.ui.views.data.actions import DATA_MENU, SELECTION, no_classes, point_actions
from nnsim.ui.views.dense.boundary import NeuronOverlay
from nnsim.ui.views.dense.graph.menus import fill_activation_menu, too_deep
from nnsim.ui.views.weight_menus import WEIGHT_ENTRIES, weight_actions

_ADD_LAYER = Change(lambda e: layers.insert_layer(e, e.network.depth - 1), "layers", "add_layer")
_DROP_LAYER = Change(lambda e: layers.remove_layer(e, e.network.depth - 2), "layers", "remove_layer")
_NETWORK_MENU: Menu = (
    "&Network",
    ("perceptron", "", "add_layer", "remove_layer", "hidden_activation", "", *WEIGHT_ENTRIES),
)


def _no_hidden(frame: Frame) -> str:
    return "" if frame.experiment.network.depth > 1 else "The network has no hidden layer."


def _first_refusal(frame: Frame, *controls: str) -> str:
    return next(filter(None, map(frame.rules.refusal, controls)), "")


def _ask_blank_network(context: ActionContext) -> None:
    from nnsim.ui.views.dense.blank_network import BlankNetworkDialog

    def start(experiment: Experiment) -> None:
        context.start(Document(experiment, dense_view(all_numbers=True, speed=2, neuron=Neuron(0, 0), tool="probe")))

    BlankNetworkDialog(context.parent, start).open()


def _with_usual_steps(edit: Change) -> Change:
    """Also without clipping, a half-life or an unusual momentum."""
    usual = {name: getattr(Settings, name) for name in ("momentum", "clip", "half_life")}
    return replace(edit, function=lambda experiment: configure(edit.function(experiment), **usual))


def _make_perceptron(session: Session) -> None:
    if session.apply(_with_usual_steps(change(layers.make_perceptron))):
        rows = session.experiment.dataset.train_count
        speed = next(speed for speed in (2, 5, 10, 20) if rows <= 3 * speed or speed == 20)
        session.adjust(speed=speed, neuron=Neuron(0, 0), parameter=None, mark_wrong=True)


def _leave_perceptron(session: Session) -> None:
    if session.apply(_with_usual_steps(change(layers.leave_perceptron))):
        session.adjust(speed=lively_speed(session.experiment), mark_wrong=False)


def _actions(context: ActionContext) -> dict[str, Action]:
    session, outbox, _, start = context
    edit = partial(edit_action, session)
    return {
        "new": Action(
            "&Empty plane", "Start anew, with no points.", lambda: start(Document(presets.empty_plane())), (Key.New,)
        ),
        "new_demo": Action(
            "&Spirals", "Start anew, as at the first launch.", lambda: start(Document(presets.first_sight()))
        ),
        "new_blank": Action(
            "&Blank network…", "Any shape, with inputs and targets to type.", partial(_ask_blank_network, context)
        ),
        **point_actions(context),
        "perceptron": Action(
            "&Perceptron",
            "One step neuron that learns by Rosenblatt's rule, slowly enough to watch.",
            partial(_make_perceptron, session),
            control="layers",
            why_disabled=lambda frame: (
                no_classes(frame)
                or _first_refusal(frame, "activation", "optimizer", "batch_size", "learning_rate", "new_weights")
            ),
        ),
        "leave_perceptron": Action(
            "Use the usual settings",
            "",
            partial(_leave_perceptron, session),
            control="activation",
            why_disabled=lambda frame: _first_refusal(frame, "optimizer", "batch_size", "learning_rate"),
        ),
        "add_layer": edit("&Add a hidden layer", "In front of the output.", _ADD_LAYER, (), too_deep),
        "remove_layer": edit("&Remove the last hidden layer", "The other weights stay.", _DROP_LAYER, (), _no_hidden),
        "hidden_activation": Action(
            "All &hidden activations",
            "",
            control="activation",
            why_disabled=_no_hidden,
            fill=lambda menu: fill_activation_menu(menu, session.frame, outbox, None),
        ),
        **weight_actions(context),
        "step_mistake": Action(
            "Step to the next &mistake",
            "Go on until a point is wrong, and learn from it.",
            partial(session.step, "mistake"),
            ("M",),
            "step",
            no_classes,
        ),
        **{name: switch_action(session, name, *switch) for name, switch in NeuronOverlay.switches.items()},
        "all_numbers": switch_action(
            session,
            "all_numbers",
            "Numbers on the graph",
            "Write every weight, bias and output.",
            lambda view: dense_state(view).all_numbers,
        ),
    }


def first_experiment() -> Experiment:
    return presets.first_sight()


def dense_menus(context: ActionContext) -> FamilyMenus:
    return FamilyMenus(
        _actions(context),
        menus=(DATA_MENU, _NETWORK_MENU),
        new=("new", "new_demo", "new_blank"),
        edit=SELECTION,
        steps=("step_mistake",),
        exports=("", "export_worksheet", "export_answers", "export_stages"),
        view=("flat", "mark_wrong", "show_test", "reveal_test", "all_lines", "all_numbers", "log_loss", "fit"),
        keys=(
            ("1 to 9", "Choose the class", "With the Select tool, the selected points get it too."),
            ("Arrows", "On the plane", "Move the probe. Enter uses the tool there, and + and − zoom."),
            ("Arrows", "On the graph", "Choose a neuron. Enter edits its weights one after another."),
        ),
    )
