"""A network with its data, settings and progress: the one value that everything else shows or changes."""

from dataclasses import dataclass, replace
from typing import Any, Generic

from numpy.typing import ArrayLike

from nnsim.engine.names import Flags, Floats, Integers, Loss
from nnsim.errors import NnsimError
from nnsim.model import limits
from nnsim.model.any_model import M
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.encoding import Encoding
from nnsim.model.data.holdout import BY_COLUMN
from nnsim.model.exposure import leaked_rows
from nnsim.model.model import Model
from nnsim.model.progress import UNTRAINED, Progress
from nnsim.model.settings import Settings
from nnsim.model.task import TASK_NAMED, Task
from nnsim.model.value import Value, amount, whole_number


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Experiment(Value, Generic[M]):  # noqa: UP046
    network: M
    dataset: Dataset
    settings: Settings
    encoding: Encoding
    progress: Progress[M]

    def __init__(
        self,
        network: M,
        dataset: Dataset,
        settings: Settings | None = None,
        encoding: Encoding | None = None,
        *,
        degree: int | None = None,
    ) -> None:
        """Splits the rows by `settings.test_fraction`, unless they are split that way already.

        A table's own split takes the place of the usual fraction. With a `degree`, the network also gets all powers
        and products of the inputs up to that degree.
        """
        settings = Settings() if settings is None else settings
        for part, kind in ((network, Model), (dataset, Dataset), (settings, Settings)):
            if not isinstance(part, kind):
                wanted, others = ("Network", " Any other model will do too.") if kind is Model else (kind.__name__, "")
                raise NnsimError(f"Experiment needs an nnsim.{wanted}, not a {type(part).__name__}.{others}")
        dataset = network.suited(dataset)
        if not TASK_NAMED[dataset.task].has_targets:
            settings = replace(settings, test_fraction=0.0, validation_fraction=0.0)
        if dataset.split_by == BY_COLUMN and dataset.test_share and settings.test_fraction == Settings.test_fraction:
            settings = replace(settings, test_fraction=dataset.test_share)
        if dataset.test_share != settings.test_fraction:
            dataset = dataset.split(settings.test_fraction, settings.seed)
        if dataset.validation_share != settings.validation_fraction:
            dataset = dataset.with_validation(settings.validation_fraction, settings.seed)
        if settings.loss is None and (fitting := network.fitting_losses(dataset)):
            settings = replace(settings, loss=fitting[0])
        encoding = encoding or Encoding.plain(dataset)
        encoding = encoding if degree is None else encoding.up_to_degree(degree, dataset)
        encoding.check(dataset)
        self._fill(network=network, dataset=dataset, settings=settings, encoding=encoding, progress=UNTRAINED)

    def _fill(self, **fields: Any) -> None:
        # The fills follow the split, so whatever changes the data set changes them in the encoding too.
        if fields["encoding"].fills != (fills := fields["dataset"].fills):
            fields["encoding"] = replace(fields["encoding"], fills=fills)
        super()._fill(**fields)

    def check(self) -> None:
        network, dataset, progress = self.network, self.dataset, self.progress
        limits.ENCODED.check(len(dataset) * len(self.encoding.features))
        network.check_data(dataset, self.encoding, self.settings)
        if (self.settings.shift or self.settings.turn) and not network.augments:
            raise NnsimError("`shift` and `turn` move the pictures of a convolutional network. Leave them at 0 here.")
        if self.settings.loss not in (fitting := network.fitting_losses(dataset)):
            raise NnsimError(f"The loss {self.settings.loss} does not go with this model. Use {' or '.join(fitting)}.")
        if (
            (progress.first is not None and progress.first.tensors != network.tensors)
            or (len(progress.history) and progress.history.shape[1] != len(self.task.measures))
            or (progress.moments is not None and progress.moments.shape != (2, network.parameters.size))
            or progress.position >= max(dataset.train_count, 1)
        ):
            raise NnsimError("The record of training does not fit the network and its data.")

    @property
    def task(self) -> Task:
        return TASK_NAMED[self.dataset.task]

    @property
    def epoch(self) -> int:
        return self.progress.epoch

    @property
    def exact_epoch(self) -> float:
        """With the part of the current pass that is done."""
        return self.progress.epoch + self.progress.position / max(self.dataset.train_count, 1)

    @property
    def leaked(self) -> Integers:
        """The row numbers of the test rows that these weights have learnt from. No test score covers them."""
        rows = self.learnt_before_held_out
        return rows[self.dataset.test[rows]]

    @property
    def learnt_before_held_out(self) -> Integers:
        """The same for test and validation rows together."""
        return leaked_rows(self.network.exposure.rows, self.dataset)

    def _never_learnt(self, side: Flags) -> Flags:
        rows = side.copy()
        rows[self.learnt_before_held_out] = False
        return rows

    @property
    def scored(self) -> Flags:
        """The rows that a test score covers."""
        return self._never_learnt(self.dataset.test)

    @property
    def validated(self) -> Flags:
        """The rows that a validation score covers."""
        return self._never_learnt(self.dataset.validation)

    @property
    def validated_count(self) -> int:
        return self.dataset.validation_count - len(self.learnt_before_held_out) + len(self.leaked)

    @property
    def scored_count(self) -> int:
        return self.dataset.test_count - len(self.leaked)

    @property
    def updates_per_epoch(self) -> int:
        return max(1, -(-self.dataset.train_count // self.settings.batch_size))

    @property
    def loss(self) -> Loss:
        return Loss[str(self.settings.loss)]

    @property
    def counts_mistakes(self) -> bool:
        return self.network.counts_mistakes

    def predict(self, inputs: ArrayLike) -> Floats:
        """The outputs, (rows, outputs), for rows in the data's own units. Regression answers in them too."""
        return self.network.predict_for(self.dataset, self.encoding, inputs)

    def classify(self, inputs: ArrayLike) -> list[str]:
        """The name of the class that the network chooses for each row."""
        classes = self.dataset.classes
        if len(classes) < 2:
            raise NnsimError("Only an experiment with two or more classes can classify. Use predict.")
        return [classes[choice] for choice in self.network.choose_for(self.dataset, self.encoding, inputs)]

    def generate(
        self, count: int = 1, prompt: str = "", temperature: float = 1.0, seed: int = 0, length: int = 200
    ) -> Any:
        """From text, a list of strings that start with the prompt. From a GAN, an array of rows.

        A line ends by itself, and running text goes on for `length` symbols.
        """
        count, temperature = whole_number(count, "The count", 0), amount(temperature, "The temperature")
        seed, length = whole_number(seed, "The seed", 0), whole_number(length, "The length", 0)
        return self.network.generate(self.dataset, self.encoding, count, prompt, temperature, seed, length)

    def forecast(self, steps: int) -> Floats:
        """The values after the series' end, in its own units."""
        limits.SERIES.check(steps := whole_number(steps, "The number of steps", 0))
        return self.network.forecast(self.dataset, self.encoding, steps)

    def __repr__(self) -> str:
        return f"<Experiment at epoch {self.epoch}: {self.network!r} on {self.dataset!r}>"
