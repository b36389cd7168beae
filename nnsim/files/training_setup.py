"""The network and the settings that a command asks for, on new data or in an experiment that exists."""

from dataclasses import dataclass, replace
from typing import Any

from nnsim.analysis.families import family_of
from nnsim.engine.activations import HIDDEN_ACTIVATIONS
from nnsim.engine.optimizers import OPTIMIZERS
from nnsim.errors import NnsimError
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.generators import GENERATORS
from nnsim.model.data.holdout import BY_COLUMN
from nnsim.model.dense.layers import insert_layer, remove_layer, resize_layer, set_activation
from nnsim.model.dense.network import check_shape
from nnsim.model.dense.presets import design_for, experiment_for
from nnsim.model.edits.change import marked
from nnsim.model.edits.data import regenerate, set_degree, set_standardise, set_test_share, set_validation_share
from nnsim.model.edits.settings import configure
from nnsim.model.edits.weights import new_weights
from nnsim.model.experiment import Experiment
from nnsim.model.progress import Mark
from nnsim.model.settings import Settings
from nnsim.model.value import one_of

_TUNING = ("optimizer", "learning_rate", "batch_size", "l2", "momentum", "clip", "half_life", "shift", "turn")
MODELS, FORMS = ("dense", "convolutional"), ("table", "images")


def model_name(experiment: Experiment[Any]) -> str:
    """As `--model` has it. Without a convolution, a network on pictures is a dense one."""
    return "convolutional" if any(len(tensor.shape) == 4 for tensor in experiment.network.tensors) else "dense"


def _reshaped(experiment: Experiment, hidden: tuple[int, ...]) -> Experiment:
    check_shape((1, *hidden, 1))
    while experiment.network.depth - 1 > len(hidden):
        experiment = remove_layer(experiment, experiment.network.depth - 2)
    if hidden and experiment.network.depth == 1:
        experiment = insert_layer(experiment, 0)
    while experiment.network.depth - 1 < len(hidden):
        experiment = insert_layer(experiment, experiment.network.depth - 1)
    for layer, size in enumerate(hidden):
        experiment = resize_layer(experiment, layer, size)
    return experiment


def _reseeded(experiment: Experiment, seed: int) -> Experiment:
    """With the points and the split that the seed gives. A table's own split stays."""
    experiment = configure(experiment, seed=seed)
    dataset = experiment.dataset
    if dataset.recipe and GENERATORS[dataset.recipe.name].count:
        # Regenerating moves on to the next seed.
        before = replace(dataset.recipe, seed=(seed - 1) % 2**62)
        return regenerate(experiment.changed(dataset=dataset.changed(recipe=before)))
    settings = experiment.settings
    if dataset.split_by != BY_COLUMN:
        return set_test_share(experiment, settings.test_fraction)
    return set_validation_share(experiment, settings.validation_fraction) if dataset.validation_count else experiment


@dataclass(frozen=True)
class Setup:
    """Whatever is None keeps its default, or the value that the experiment has."""

    hidden: tuple[int, ...] | None = None
    activation: str | None = None  # of the hidden layers
    optimizer: str | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    momentum: float | None = None
    clip: float | None = None
    half_life: float | None = None
    test_fraction: float | None = None
    validation_fraction: float | None = None
    seed: int | None = None
    l2: float | None = None
    degree: int | None = None
    standardise: bool | None = None
    shift: float | None = None
    turn: float | None = None
    model: str | None = None
    form: str | None = None  # how the data is read

    def __post_init__(self) -> None:
        for given, names, what in ((self.model, MODELS, "model"), (self.form, FORMS, "form of data")):
            one_of(names[0] if given is None else given, names, what)

    def _given(self, *names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    def settings(self, base: Settings | None = None) -> Settings:
        settings = replace(base or Settings(), **self._given(*_TUNING, "test_fraction", "validation_fraction", "seed"))
        if self.momentum is not None and not OPTIMIZERS[settings.optimizer].has_momentum:
            others = ", ".join(name for name, optimizer in OPTIMIZERS.items() if optimizer.has_momentum)
            raise NnsimError(f"The optimizer {settings.optimizer} has no momentum. These have one: {others}.")
        return settings

    def _check(self, dataset: Dataset, hidden: tuple[object, ...]) -> None:
        if self.activation is not None:
            one_of(self.activation, HIDDEN_ACTIVATIONS, "hidden activation")
            if not hidden:
                raise NnsimError("The activation is that of the hidden layers, and this network has none.")
        for side, share in (("test", self.test_fraction), ("validation", self.validation_fraction)):
            if share and dataset.is_truth_table:
                raise NnsimError(f"A truth table has no {side} rows, so its {side} fraction can only be 0.")

    def _resplit(self, experiment: Experiment) -> Experiment:
        settings, is_own = experiment.settings, experiment.dataset.split_by == BY_COLUMN
        validation = settings.validation_fraction if self.validation_fraction is None else self.validation_fraction
        if self.test_fraction is not None and (is_own or self.test_fraction != settings.test_fraction):
            # The old validation share may leave no room for the new test share.
            experiment = set_test_share(configure(experiment, validation_fraction=0.0), self.test_fraction)
        is_kept = validation == experiment.settings.validation_fraction
        return experiment if is_kept else set_validation_share(experiment, validation)

    def new_experiment(self, dataset: Dataset, standardise: bool) -> Experiment:
        design, settings = design_for(dataset), self.settings()
        self._check(dataset, design.hidden if self.hidden is None else self.hidden)
        if self.hidden is None and self.learning_rate is None and settings.optimizer == "adam":
            settings = replace(settings, learning_rate=design.learning_rate)
        if self.test_fraction is not None:  # also in place of a table's own split
            dataset = dataset.split(settings.test_fraction, settings.seed)
        standardise = standardise if self.standardise is None else self.standardise
        return experiment_for(dataset, self.hidden, self.activation, settings, standardise, self.degree)

    def on_pictures(self, dataset: Dataset) -> Experiment[Any]:
        from nnsim.model.convolutional import presets

        if self.test_fraction is not None:  # also in place of the set's own split
            dataset = dataset.split(self.test_fraction, self.seed or 0)
        layers = presets.NO_CONVOLUTION if self.model == "dense" else None
        experiment = presets.experiment_for_pictures(dataset, self.settings(presets.settings_for(dataset)), layers)
        return new_weights(self._layered(experiment), seed=experiment.settings.seed)

    def _layered(self, experiment: Experiment[Any]) -> Experiment[Any]:
        """For a network on pictures, `hidden` is the dense layers."""
        from nnsim.model.convolutional import layers

        if self.degree is not None or self.standardise:
            raise NnsimError("Powers and standardising go with a table, and these are pictures.")
        experiment = experiment if self.hidden is None else layers.with_dense_layers(experiment, self.hidden)
        self._check(experiment.dataset, experiment.network.tensors[:-2])
        return experiment if self.activation is None else layers.set_activations(experiment, self.activation)

    def _shaped(self, experiment: Experiment) -> Experiment:
        old_hidden = tuple(experiment.network.sizes[1:-1])
        hidden = old_hidden if self.hidden is None else self.hidden
        self._check(experiment.dataset, hidden)
        if hidden != old_hidden:
            experiment = _reshaped(experiment, hidden)
        if self.activation is not None:
            experiment = set_activation(experiment, None, self.activation)
        return experiment if self.degree is None else set_degree(experiment, self.degree)

    def applied(self, experiment: Experiment[Any]) -> tuple[Experiment[Any], list[str]]:
        """The edited experiment, and what to tell the user. Other layers, inputs or a seed start it afresh."""
        if self == Setup():
            return experiment, []
        family_of(before := experiment)
        is_table = bool(experiment.dataset.input_columns)
        if self.model not in (None, model_name(experiment)) or self.form not in (None, FORMS[not is_table]):
            raise NnsimError(
                f"This experiment keeps its own data and its own model, which is {model_name(experiment)}."
            )
        self.settings(experiment.settings)
        experiment = configure(experiment, **self._given(*_TUNING))
        experiment = self._shaped(experiment) if is_table else self._layered(experiment)
        experiment = self._resplit(experiment)
        if self.seed is not None:
            experiment = _reseeded(experiment, self.seed)
        if self.standardise not in (None, experiment.encoding.input_scale is not None):
            experiment = set_standardise(experiment, bool(self.standardise))
        if experiment != before:
            experiment = marked(experiment, Mark(before.exact_epoch, "change_by_command_line_options"))
        resplit, trained = experiment.dataset is not before.dataset, bool(before.progress.updates)
        old, new = before.encoding, experiment.encoding
        other_inputs = (old.features, old.input_scale) != (new.features, new.input_scale)
        afresh = before.network.tensors != experiment.network.tensors or other_inputs or self.seed is not None
        if afresh:
            experiment = new_weights(experiment, seed=experiment.settings.seed)
        if resplit and (afresh or not trained) and experiment.encoding.input_scale:
            experiment = set_standardise(experiment, True)
        if trained and afresh:
            return experiment, [f"Started again from new weights, in place of those from epoch {before.epoch:,}."]
        return experiment, []
