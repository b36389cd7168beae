"""From stored sections to an experiment. Nothing in them is trusted."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from nnsim.analysis.dense.view_state import dense_state
from nnsim.analysis.view_state import FamilyState, ViewState
from nnsim.errors import NnsimError
from nnsim.files import schema
from nnsim.files.built_in import built_in_dataset
from nnsim.files.other_families import restored_layout, restored_tape
from nnsim.files.schema import Fetch
from nnsim.model.data.columns import Column, numbered_columns
from nnsim.model.data.dataset import TASKS, Dataset, Recipe
from nnsim.model.data.encoding import Encoding, Feature, Scale, in_order
from nnsim.model.data.generators import GENERATORS, check_recipe, generate, usual_recipe
from nnsim.model.data.holdout import BY_COPIES, BY_ROWS
from nnsim.model.data.layout import TABLE
from nnsim.model.dense.network import Network, output_count, usual_output
from nnsim.model.edits.classes import with_classes
from nnsim.model.experiment import Experiment
from nnsim.model.exposure import UNEXPOSED, Exposure, LearntRows
from nnsim.model.limits import HIDDEN_LAYERS, LARGEST_VALUE
from nnsim.model.model import Model
from nnsim.model.progress import COUNTS, Mark, Progress
from nnsim.model.settings import Settings
from nnsim.model.task import Record
from nnsim.model.value import finite_numbers, one_of


def no_arrays(name: str) -> NDArray[Any]:
    raise NnsimError(f"Expected a list of numbers, not the text {name!r}.")


def _array(stored: schema.Array, fetch: Fetch) -> Any:
    return fetch(stored) if isinstance(stored, str) else stored


def _numbers(stored: schema.Array, fetch: Fetch, what: str) -> NDArray[Any]:
    return finite_numbers(_array(stored, fetch), what)


def _keys(stored: schema.Array, fetch: Fetch) -> NDArray[np.int64]:
    keys = _array(stored, fetch)
    if not isinstance(keys, np.ndarray) or keys.dtype.kind != "i" or keys.ndim != 1:
        raise NnsimError("The rows' `keys` must be an array of whole numbers.")
    return keys.astype(np.int64)


def _recipe(section: schema.DataSection) -> Recipe | None:
    if section.source not in GENERATORS:
        return None
    given = {name: value for name in ("count", "noise", "groups") if (value := getattr(section, name)) is not None}
    recipe = replace(usual_recipe(section.source, section.seed), **given)
    check_recipe(recipe)
    return recipe


def _listed_rows(section: schema.DataSection, fetch: Fetch) -> Dataset:
    if section.inputs is None or section.targets is None:
        raise NnsimError("The data needs a `source`, or both `inputs` and `targets`.")
    layout, x = restored_layout(section.layout, fetch), _array(section.inputs, fetch)
    if layout is TABLE:
        x = finite_numbers(x, "`inputs`", gaps=section.fills is not None)
    elif isinstance(x, np.ndarray):
        x = np.array(x, x.dtype.newbyteorder("="), order="C")
    else:
        raise NnsimError(f"The rows of {layout.name} cannot be listed.")
    t = _numbers(section.targets, fetch, "`targets`")
    if x.shape == (0,):
        x, t = (x.reshape(0, len(section.input_columns or "12")), np.empty((0, len(section.target_columns or "1"))))
    t = t[:, None] if t.ndim == 1 else t
    if x.ndim != 2 or t.ndim != 2:
        raise NnsimError("`inputs` and `targets` must be lists of rows.")
    inputs = tuple(
        Column(column) if isinstance(column, str) else Column(column.name, tuple(column.categories))
        for column in section.input_columns or ()
    )
    classes = tuple(section.classes or "AB") if section.task == "classification" else ()
    names = section.target_columns or (["class"] if classes else [c.name for c in numbered_columns("t", t.shape[1])])
    rows: dict[str, Any] = {
        name: _numbers(stored, fetch, f"`{name}`").clip(-1, 2**53).astype(kind)
        for name, kind in (("ids", np.int64), ("test", bool), ("validation", bool), ("placed", bool))
        if (stored := getattr(section, name)) is not None
    }
    if section.keys is not None:
        rows["keys"] = _keys(section.keys, fetch)
    if section.fills is not None:
        rows["fills"] = tuple(section.fills)
    inputs = inputs or (numbered_columns("x", x.shape[1]) if layout is TABLE else ())
    targets = tuple(Column(name, classes) for name in names) if section.task in TASKS else ()
    dataset = Dataset.of_columns(
        section.task, inputs, targets, x, t, recipe=_recipe(section), origin=section.origin, layout=layout, **rows
    )
    recipe = dataset.recipe
    if recipe and generate(replace(recipe, count=0)).inputs.shape[1:] != x.shape[1:]:
        raise NnsimError(f"The rows do not fit the source “{recipe.name}”.")
    if recipe and GENERATORS[recipe.name].task != dataset.task:
        raise NnsimError(f"The task does not fit the source “{recipe.name}”.")
    return dataset


def _only_classes(dataset: Dataset, names: list[str]) -> Dataset:
    kept = [dataset.classes.index(one_of(name, dataset.classes, "class")) for name in names]
    dataset = dataset.subset(np.isin(dataset.labels, kept))
    places = np.zeros(len(dataset.classes))
    places[kept] = range(len(kept))
    return with_classes(dataset, tuple(names), dataset.colours[: len(kept)], targets=places[dataset.labels, None])


def restored_data(section: schema.DataSection, fetch: Fetch, settings: Settings) -> Dataset:
    if section.source is None or section.inputs is not None:
        dataset = _listed_rows(section, fetch)
    else:
        recipe = _recipe(section)
        dataset = generate(recipe) if recipe else built_in_dataset(section.source)
        if section.only_classes:
            dataset = _only_classes(dataset, section.only_classes)
        if section.classes:
            if len(section.classes) != len(dataset.classes):
                raise NnsimError(f"`classes` needs {len(dataset.classes)} names for the source “{section.source}”.")
            dataset = with_classes(dataset, tuple(section.classes), dataset.colours)
    is_split = section.test is not None and section.inputs is not None
    dataset = dataset.changed(
        name=dataset.name if section.name is None else section.name,
        credit=section.credit or dataset.credit,
        colours=tuple(section.colours or dataset.colours),
        split_by=section.split or (BY_COPIES if is_split else BY_ROWS),
    )
    if is_split:
        return dataset.changed(test_share=settings.test_fraction, validation_share=settings.validation_fraction)
    split = dataset.split(settings.test_fraction, section.seed)
    return split.with_validation(settings.validation_fraction, section.seed)


def _encoding(section: schema.EncodingSection, dataset: Dataset) -> Encoding:
    if section.features is None:
        encoding = Encoding.plain(dataset)
    else:
        try:
            features = msgspec.convert([[*f[:3], f[3:]] if f[3:] else f for f in section.features], list[Feature])
        except msgspec.ValidationError:
            raise NnsimError('Each feature is written like ["square", 0] or ["product", 0, 1].') from None
        if not all(feature.fits(dataset.input_columns) for feature in features):
            raise NnsimError("One of the `features` does not fit the data's columns.")
        encoding = Encoding(tuple(features))
        if encoding.features != in_order(features):
            raise NnsimError(
                "List the `features` once each: values first, then squares, products by degree, and sines."
            )
    if section.standardise:
        return encoding.standardised(dataset)
    scales = [
        Scale(tuple(s.means), tuple(s.deviations)) if s else None for s in (section.input_scale, section.target_scale)
    ]
    return replace(encoding, input_scale=scales[0], target_scale=None if dataset.classes else scales[1])


def _network(
    section: schema.NetworkSection, fetch: Fetch, dataset: Dataset, encoding: Encoding, settings: Settings
) -> Network:
    hidden = section.hidden if section.weights is None else section.weights[1:]
    for layers in (section.weights, section.biases, section.locked_weights, section.locked_biases):
        HIDDEN_LAYERS.check(len(layers) - 1 if isinstance(layers, list) else len(hidden))
    activations = section.activations or ["tanh"] * len(hidden) + [usual_output(dataset)]
    if section.weights is None:
        shape = [len(encoding.features), *section.hidden, output_count(dataset, activations[-1])]
        if len(activations) != len(shape) - 1:
            raise NnsimError("`activations` needs one name for each hidden layer, and one for the output.")
        network = Network.create(shape, init=settings.init, seed=settings.seed).changed(activations=tuple(activations))
    else:
        biases = [_numbers(b, fetch, "`biases`") for b in section.biases or ()]
        weights = [_numbers(w, fetch, "`weights`") for w in section.weights]
        if weights and biases and weights[0].shape == (0,):  # as a list, a matrix without rows loses its width
            weights[0] = weights[0].reshape(0, biases[0].size)
        network = Network(weights, biases, activations)
    weight_masks, bias_masks = (
        masks if isinstance(masks, bool) else [m if isinstance(m, bool) else _array(m, fetch) for m in masks]
        for masks in (section.locked_weights, section.locked_biases)
    )
    return network.locked(weight_masks, bias_masks)


def restored_settings(values: dict[str, Any]) -> Settings:
    for name in values:
        one_of(name, [setting.name for setting in fields(Settings)], "setting")
    return Settings(**values)


def restored_moments(values: Any) -> NDArray[Any]:
    moments = finite_numbers(values, "The optimizer's state")
    if moments.ndim == 2 and (moments[1:] < 0).any():
        raise NnsimError("The optimizer's state has a negative square.")
    return moments


@dataclass
class Shared:
    """The large parts that several experiments in one file have in common, so that each is restored once."""

    source: Path | None = None
    datasets: dict[bytes, Dataset] = field(default_factory=dict)
    learnt: dict[str, LearntRows] = field(default_factory=dict)

    def dataset(self, section: schema.DataSection, fetch: Fetch, settings: Settings) -> Dataset:
        if self.source is None:
            return restored_data(section, fetch, settings)
        if (
            name := msgspec.json.encode([section, settings.test_fraction, settings.validation_fraction])
        ) not in self.datasets:
            self.datasets[name] = restored_data(section, fetch, settings).changed(source=self.source)
        return self.datasets[name]

    def exposure(self, section: schema.ExposureSection | None, fetch: Fetch) -> Exposure:
        if section is None:
            return UNEXPOSED
        if (name := str(section.keys)) not in self.learnt:
            self.learnt[name] = LearntRows(np.sort(_keys(section.keys, fetch)))
        return Exposure(section.samples, self.learnt[name])


def restored_experiment(
    section: schema.ExperimentSection, fetch: Fetch = no_arrays, shared: Shared | None = None
) -> Experiment:
    settings, shared = restored_settings(section.settings), shared or Shared()
    dataset = shared.dataset(section.data, fetch, settings)
    encoding = _encoding(section.encoding, dataset)

    def network(stored: schema.NetworkSection, exposure: schema.ExposureSection | None) -> Any:
        model: Model = (
            restored_tape(stored.tape, fetch) if stored.tape else _network(stored, fetch, dataset, encoding, settings)
        )
        return model.changed(exposure=shared.exposure(exposure, fetch))

    experiment = Experiment(network(section.network, section.exposure), dataset, settings, encoding)
    if (stored := section.progress) is None:
        return experiment
    try:
        history = np.array(_array(stored.history, fetch), float)
    except TypeError, ValueError, OverflowError:
        raise NnsimError("The loss history must be rows of numbers.") from None
    if history.shape[1:] == (Record.validation_loss,):  # it never had validation rows
        history = np.pad(history, ((0, 0), (0, len(Record) - history.shape[1])), constant_values=np.nan)
    progress: Progress[Any] = Progress.assembled(
        **{name: getattr(stored, name) for name in COUNTS},
        moments=None if stored.moments is None else restored_moments(_array(stored.moments, fetch)),
        first=network(stored.first, stored.first_exposure),
        history=history,
        marks=tuple(Mark(*mark) for mark in stored.marks),
    )
    experiment = experiment.changed(progress=progress)
    epochs = history[:, :1].ravel()
    if not np.isfinite(epochs).all() or (np.diff(epochs) < 0).any():
        raise NnsimError("The epochs of the loss history must be numbers that ascend.")
    return experiment


def restored_view(section: schema.ViewSection, base: ViewState | None = None) -> ViewState:
    given = {name: value for name, value in msgspec.structs.asdict(section).items() if value is not None}
    if section.selection is not None:
        given["selection"] = np.unique(np.array(section.selection, np.int64))
    if (bounds := section.bounds) and not (
        -10 * LARGEST_VALUE < bounds.left < bounds.right < 10 * LARGEST_VALUE
        and -10 * LARGEST_VALUE < bounds.bottom < bounds.top < 10 * LARGEST_VALUE
    ):
        raise NnsimError("`bounds` must be [left, right, bottom, top], each pair ascending.")
    base = base or ViewState()
    own: FamilyState = dense_state(base)
    if section.spot is not None:
        from nnsim.analysis.convolutional.view_state import ConvState, Spot

        own, given["spot"] = ConvState(), Spot(*section.spot)
    known = vars(base) | vars(own)
    return replace(base, own=own).changed(**{name: value for name, value in given.items() if name in known})
