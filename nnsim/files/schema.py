"""The layout of a stored experiment, shared by .nnsim files and lessons.

A saved file spells everything out. A lesson can leave most of it to the defaults.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import msgspec
from numpy.typing import NDArray

from nnsim.analysis.bounds import Bounds
from nnsim.model.data.origin import Origin
from nnsim.model.dense.network import Neuron, Parameter

# Nested lists of numbers or, in a .nnsim file, the name of a .npy member.
Array = str | list[Any]
# Puts an array somewhere, under a name like the one given, and says what to store in its place.
Store = Callable[[str, NDArray[Any]], Array]
# Gives the array that is stored under a name.
Fetch = Callable[[str], NDArray[Any]]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]


class Section(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    pass


class CategoricalColumn(Section):
    name: str
    categories: list[str]


class PicturesSection(Section, tag="pictures"):
    shape: tuple[Count, Count, Count]


class TextSection(Section, tag="text"):
    run: str
    symbols: tuple[str, ...]
    unit: str
    context: Count | None = None
    answer_after: str | None = None


class SeriesSection(Section, tag="series"):
    values: str
    context: Count


class DataSection(Section):
    """Either `inputs` and `targets`, or a built-in `source` to take the rows from."""

    source: str | None = None
    count: Count | None = None
    noise: float | None = None
    groups: Count | None = None
    seed: Count = 0
    only_classes: list[str] | None = None

    task: Literal["classification", "regression", "next_symbol", "generation"] = "classification"
    layout: PicturesSection | TextSection | SeriesSection | None = None  # None for a table
    name: str | None = None
    credit: str | None = None
    input_columns: list[str | CategoricalColumn] | None = None
    target_columns: list[str] | None = None
    classes: list[str] | None = None
    colours: list[str] | None = None
    inputs: Array | None = None
    targets: Array | None = None  # in classification, class numbers from 0
    ids: Array | None = None
    keys: Array | None = None
    test: Array | None = None
    validation: Array | None = None
    placed: Array | None = None
    fills: list[float] | None = None  # one for each input column; with them, a NaN in `inputs` is a gap
    split: Literal["column", "copies", "rows"] | None = None  # by default "copies" if `test` is listed, else "rows"
    origin: Origin | None = None


class ScaleSection(Section):
    means: list[float]
    deviations: list[float]


class EncodingSection(Section):
    # Each feature is [kind, column] or [kind, column, other]. A product may list up to six columns.
    features: list[list[str | int]] | None = None
    standardise: bool = False  # fit the scales, where they are not given
    input_scale: ScaleSection | None = None
    target_scale: ScaleSection | None = None


class NetworkSection(Section):
    """Either `weights` and `biases`, or the `hidden` sizes to draw them for."""

    hidden: list[Count] = []
    activations: list[str] | None = None
    weights: list[Array] | None = None
    biases: list[Array] | None = None
    locked_weights: bool | list[bool | Array] = False
    locked_biases: bool | list[bool | Array] = False
    tape: TapeSection | None = None  # in place of all the others


class TapeSection(Section):
    """A model of any family but the dense one. Its tensors have PyTorch's names and shapes."""

    family: str
    architecture: dict[str, Any]  # the arguments of its `create`
    tensors: dict[str, str]
    locks: dict[str, str] = {}


class ExposureSection(Section):
    samples: Count
    keys: Array


class ProgressSection(Section):
    epoch: Count
    position: Count
    updates: Count
    optimizer_steps: Count
    first: NetworkSection
    history: Array
    second_steps: Count = 0
    first_exposure: ExposureSection | None = None
    moments: Array | None = None
    marks: list[tuple[float, str]] = []


class ExperimentSection(Section):
    data: DataSection
    encoding: EncodingSection = msgspec.field(default_factory=EncodingSection)
    network: NetworkSection = msgspec.field(default_factory=NetworkSection)
    settings: dict[str, str | int | float | bool] = {}
    exposure: ExposureSection | None = None
    progress: ProgressSection | None = None


class ViewSection(Section):
    """The fields of `ViewState` that are worth keeping. What is left out keeps its usual value."""

    tool: Literal["point", "spray", "erase", "select", "probe", "pan"] | None = None
    label: Count | None = None
    selection: Annotated[list[Count], msgspec.Meta(max_length=1000)] | None = None
    probe: tuple[float, ...] | None = None
    axes: tuple[Count, Count] | None = None
    output: Count | None = None
    bounds: Bounds | None = None
    flat: bool | None = None
    mark_wrong: bool | None = None
    show_test: bool | None = None
    snap: bool | None = None
    all_lines: bool | None = None
    neuron: Neuron | None = None
    parameter: Parameter | None = None
    all_numbers: bool | None = None
    walk: Count | None = None
    walk_by_neuron: bool | None = None
    morph: Annotated[float, msgspec.Meta(ge=0, le=13)] | None = None
    second: Parameter | None = None
    spot: tuple[Annotated[int, msgspec.Meta(ge=-1)], Count, Count, Count] | None = None  # in a convolutional network
    saliency: bool | None = None
    sweeping: bool | None = None
    part: Literal["all", "training", "validation", "test"] | None = None
    reveal_test: bool | None = None
    show_updates: bool | None = None
    log_loss: bool | None = None
    decimals: Annotated[int, msgspec.Meta(ge=0, le=12)] | None = None
    speed: Count | None = None
