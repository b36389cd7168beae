"""The one list of the model families that have a window."""

from importlib import import_module
from typing import TYPE_CHECKING

from nnsim.analysis.views import Tile, ViewSpec
from nnsim.errors import NnsimError

if TYPE_CHECKING:
    from nnsim.analysis.family import Family
    from nnsim.model.experiment import Experiment

# Each is a folder here, with `TILE` and `VIEWS` in views.py, and `FAMILY` in family.py, which is imported on first use.
NAMES = ("dense", "convolutional")
_DECLARED = {name: import_module(f"nnsim.analysis.{name}.views") for name in NAMES}
TILES: dict[str, Tile] = {name: module.TILE for name, module in _DECLARED.items()}
# Of all families, by name. Views that share a name have the same title and the same pane.
VIEWS: dict[str, ViewSpec] = {view.name: view for module in _DECLARED.values() for view in module.VIEWS}


def family_named(name: str) -> Family:
    if name not in NAMES:
        raise NnsimError(
            f"This is a model of the {name} family. The window and the commands take only these: {', '.join(NAMES)}. "
            "From Python, it can be loaded, trained and evaluated."
        )
    family: Family = import_module(f"nnsim.analysis.{name}.family").FAMILY
    return family


def family_of(experiment: Experiment) -> Family:
    """Raises for a family that is not listed."""
    return family_named(experiment.network.family)


def all_families() -> list[Family]:
    return [family_named(name) for name in NAMES]
