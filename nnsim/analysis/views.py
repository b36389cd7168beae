"""How a view is declared, and the views that families share. `--help` reads these, so nothing heavy is imported."""

from typing import Literal, NamedTuple


class Room(NamedTuple):
    """The shares of one of the window's splitters."""

    splitter: Literal["across", "middle", "right"]
    shares: tuple[int, ...]


class Tile(NamedTuple):
    """A family among the Model tiles."""

    title: str
    symbol: str
    hint: str
    first: str  # the module and function in `ui` that give the experiment it opens on


class ViewSpec(NamedTuple):
    """All that the window, its menus, figures, lessons and commands know about a view."""

    name: str  # in lessons, files and commands
    title: str
    pane: Literal["side", "structure", "detail", "plane", "curves"]
    home: str  # its module and class in `ui`, imported when it is first shown
    hint: str
    size: tuple[int, int] = (560, 520)  # of its figure
    key: str = ""  # that brings it forward
    room: Room | None = None  # while it is in front, if it needs more than usual
    covers: str = ""  # a pane that gives way to it
    is_rigid: bool = False  # it cannot shrink below what it needs
    is_compact: bool = False  # it gains nothing from more than it needs
    needs_health: bool = False
    marks_others: bool = False  # other views show its lights or marks, also in their figures
    for_lessons: bool = False  # it exists only while a lesson fills it
    in_command: bool = True  # `nnsim export` offers it, if it has a figure

    @property
    def has_figure(self) -> bool:
        return self.pane != "side" and not self.for_lessons


LESSON = ViewSpec("lesson", "Lesson", "side", "", "The lesson's current step.", key="Ctrl+9", for_lessons=True)
DATA = ViewSpec("data", "Data", "side", "views.data.view.DataView", "The points and the inputs.", (210, 620), "Ctrl+1")
PICTURE = ViewSpec(
    "picture",
    "Picture",
    "structure",
    "lesson.picture.PictureView",
    "The lesson's drawing.",
    (760, 460),
    for_lessons=True,
)
HEALTH = ViewSpec(
    "health",
    "Health",
    "detail",
    "views.health.HealthView",
    "Gradients, activations and what has gone wrong.",
    size=(900, 280),
    room=Room("middle", (620, 380)),
    is_rigid=True,
    needs_health=True,
    marks_others=True,
)
TABLE = ViewSpec(
    "table",
    "Points",
    "detail",
    "views.points_table.PointsView",
    "The points as a table, with their predictions.",
    size=(820, 420),
    key="Ctrl+8",
    room=Room("middle", (600, 400)),
    in_command=False,
)
CONFUSION = ViewSpec("confusion", "Confusion", "plane", "views.confusion.ConfusionView", "What is taken for what.")
COMPARE = ViewSpec(
    "compare",
    "Compare",
    "plane",
    "views.compare.view.CompareView",
    "Two runs side by side, or a wall of them.",
    size=(820, 600),
    room=Room("across", (0, 440, 560)),
    covers="curves",
    is_rigid=True,
    in_command=False,
)
LOSS = ViewSpec(
    "loss",
    "Loss",
    "curves",
    "views.loss.LossView",
    "How the loss falls. Drag along it to go back in time.",
    size=(640, 340),
    key="Ctrl+5",
)
