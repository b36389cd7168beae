"""Edits to the data set as a whole, and to the inputs that the network gets from it."""

from collections.abc import Iterable
from dataclasses import replace

from nnsim.errors import NnsimError
from nnsim.model.data.dataset import Dataset, Recipe
from nnsim.model.data.encoding import Encoding, Feature, in_order
from nnsim.model.data.generators import GENERATORS, generate, usual_recipe
from nnsim.model.dense.network import Network, output_count, usual_output
from nnsim.model.dense.rewiring import resized, restructured, with_inputs, with_outputs
from nnsim.model.edits.change import edit
from nnsim.model.edits.classes import add_class, remove_class
from nnsim.model.edits.points import with_rows
from nnsim.model.edits.weights import new_weights
from nnsim.model.experiment import Experiment
from nnsim.model.settings import Settings
from nnsim.model.tensors import NEW


def _sources(old: Encoding, new: Encoding) -> list[int]:
    places = {feature: place for place, feature in enumerate(old.features)}
    return [places.get(feature, NEW) for feature in new.features]


def _seed(dataset: Dataset, settings: Settings) -> int:
    """Generated points go by their own seed, so that they keep their sides whatever weights are drawn."""
    return dataset.recipe.seed if dataset.recipe else settings.seed


def _split(dataset: Dataset, settings: Settings) -> Dataset:
    seed = _seed(dataset, settings)
    return dataset.split(settings.test_fraction, seed).with_validation(settings.validation_fraction, seed)


@edit("dataset", "choose_data")
def use_dataset(experiment: Experiment, dataset: Dataset, standardise: bool = False) -> Experiment:
    """Put the network on other data. It keeps its hidden layers, and its weights while they mean the same."""
    old, settings = experiment.dataset, experiment.settings
    dataset = _split(dataset, settings)
    same_columns = dataset.input_columns == old.input_columns
    if same_columns and experiment.network.exposure.samples:
        dataset = dataset.inheriting_keys(old)
    encoding = Encoding(experiment.encoding.features) if same_columns else Encoding.plain(dataset)
    if standardise:
        encoding = encoding.standardised(dataset)

    output = experiment.network.activations[-1]
    if dataset.task != old.task or output == usual_output(old) or (output == "softmax" and not dataset.classes):
        output = usual_output(dataset)
    outputs = output_count(dataset, output)

    def rebuild(network: Network) -> Network:
        network = with_inputs(network, _sources(experiment.encoding, encoding), settings)
        return with_outputs(network, resized(range(network.sizes[-1]), outputs), output, settings)

    progress = experiment.progress.changed(position=0)
    moved = restructured(experiment, rebuild, dataset=dataset, encoding=encoding, progress=progress)
    if same_columns and moved.network.sizes == experiment.network.sizes and dataset.task == old.task:
        return moved
    return new_weights(moved, seed=settings.seed)


@edit("dataset", "choose_data")
def choose_data(experiment: Experiment, name: str) -> Experiment:
    return use_dataset(experiment, generate(usual_recipe(name)))


def _redrawn(experiment: Experiment, **changes: float) -> Experiment:
    """Draw the generated points again. Points placed by hand stay, and so do classes and their names."""
    old = experiment.dataset.recipe
    if old is None or not GENERATORS[old.name].count:
        raise NnsimError("These points were not generated, so they cannot be drawn again.")
    recipe: Recipe = replace(old, **changes)  # type: ignore[arg-type]
    fresh = _split(generate(recipe), experiment.settings)
    if experiment.network.exposure.samples:
        # Other noise only moves the same points a little.
        known_as = generate(old).keys if "noise" in changes else None
        fresh = fresh.inheriting_keys(experiment.dataset, known_as)
    while len(experiment.dataset.classes) < len(fresh.classes):
        experiment = add_class(experiment)
    kept = experiment.dataset.subset(experiment.dataset.placed).changed(recipe=recipe)
    rows = kept.extended(fresh.inputs, fresh.targets, fresh.test, False, fresh.keys, fresh.validation)
    experiment = with_rows(experiment, rows)
    # Classes that belonged to arms which are gone leave with them, unless they have points of their own.
    for label in reversed(range(recipe.groups, min(old.groups, len(kept.classes)))):
        if label not in kept.labels:
            experiment = remove_class(experiment, label)
    return experiment


@edit("count", "change_number_of_points")
def set_count(experiment: Experiment, count: int) -> Experiment:
    return _redrawn(experiment, count=count)


@edit("noise", "change_noise")
def set_noise(experiment: Experiment, noise: float) -> Experiment:
    return _redrawn(experiment, noise=noise)


@edit("dataset", "change_number_of_arms_or_clusters")
def set_groups(experiment: Experiment, groups: int) -> Experiment:
    return _redrawn(experiment, groups=groups)


@edit("regenerate", "regenerate_points")
def regenerate(experiment: Experiment) -> Experiment:
    recipe = experiment.dataset.recipe
    return _redrawn(experiment, seed=(recipe.seed + 1) % 2**62 if recipe else 0)


@edit("test_share", "change_test_share")
def set_test_share(experiment: Experiment, share: float) -> Experiment:
    """Splits all rows anew, those placed by hand too."""
    settings = replace(experiment.settings, test_fraction=share)
    return with_rows(experiment.changed(settings=settings), _split(experiment.dataset, settings))


@edit("test_share", "change_validation_share")
def set_validation_share(experiment: Experiment, share: float) -> Experiment:
    """The test rows stay as they are."""
    dataset, settings = experiment.dataset, replace(experiment.settings, validation_fraction=share)
    return with_rows(experiment.changed(settings=settings), dataset.with_validation(share, _seed(dataset, settings)))


def _with_features(experiment: Experiment, encoding: Encoding) -> Experiment:
    encoding.check(experiment.dataset)
    sources = _sources(experiment.encoding, encoding)
    return restructured(
        experiment, lambda network: with_inputs(network, sources, experiment.settings), encoding=encoding
    )


@edit("features", "switch_input")
def switch_features(experiment: Experiment, features: Iterable[Feature], on: bool) -> Experiment:
    old, named = experiment.encoding, set(features)
    features = in_order(set(old.features) | named if on else set(old.features) - named)
    return _with_features(experiment, replace(old, features=features))


@edit("features", "change_degree")
def set_degree(experiment: Experiment, degree: int) -> Experiment:
    """Switch on all powers and products up to that degree, and the higher ones off."""
    return _with_features(experiment, experiment.encoding.up_to_degree(degree, experiment.dataset))


@edit("standardise", "switch_standardising")
def set_standardise(experiment: Experiment, on: bool) -> Experiment:
    plain = Encoding(experiment.encoding.features)
    return experiment.changed(encoding=plain.standardised(experiment.dataset) if on else plain)
