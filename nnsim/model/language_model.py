"""What recurrent networks and Transformers share: they predict a text's next symbol, and so they can write."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from nnsim.engine.names import Floats
from nnsim.engine.tape.layout import NO_TARGETS, TapeRows, sequences
from nnsim.errors import NnsimError
from nnsim.model import limits
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.encoding import Encoding
from nnsim.model.data.text import Symbols, Text
from nnsim.model.tape_model import Architecture, Mode, TapeModel
from nnsim.model.value import finite_numbers

# From what has been written so far, (samples, steps), to the output layer's sums for the next symbol. Each call
# has the symbols of the call before, and more.
Reader = Callable[[Symbols], Floats]


def symbol_rows(symbols: Symbols, first_counted: int = 0) -> TapeRows:
    """From (rows, steps)."""
    count, steps = symbols.shape
    lengths = np.full(count, steps)
    return sequences(symbols, np.arange(count) * steps, lengths, np.full(count, first_counted), NO_TARGETS)


def sampled(sums: Floats, temperature: float, draws: Floats) -> Symbols:
    """For each row, a symbol from softmax(a / temperature), by its draw between 0 and 1."""
    if not np.isfinite(sums.max(axis=1)).all():
        raise NnsimError("The model's numbers grow past what a computer can hold, so it cannot write.")
    if not temperature:
        return np.asarray(sums.argmax(axis=1), np.int16)
    with np.errstate(over="ignore"):
        bounds = np.exp((sums - sums.max(axis=1, keepdims=True)) / temperature).cumsum(axis=1)
    return np.asarray((bounds[:, :-1] <= draws[:, None] * bounds[:, -1:]).sum(axis=1), np.int16)


class LanguageModel[Shape: Architecture](TapeModel[Shape]):
    @property
    @abstractmethod
    def vocabulary(self) -> int: ...

    @abstractmethod
    def reader(self) -> tuple[int, Callable[[], Reader]]:
        """How many samples it writes at a time, and a function that starts on that many."""

    def check_text(self, text: Text) -> None:
        if len(text.symbols) != self.vocabulary:
            mark = ", counting the mark that starts and ends a line" if text.has_lines else ""
            raise NnsimError(f"The model takes {self.vocabulary} symbols, but the data has {len(text.symbols)}{mark}.")

    def predict(self, symbols: ArrayLike, /) -> Floats:
        """From the symbols' numbers, (rows, steps), to the next symbol's probabilities, (rows, steps, symbols)."""
        numbers = np.atleast_2d(finite_numbers(symbols, "Symbols"))
        if numbers.ndim != 2 or not 0 < numbers.shape[1] <= self.architecture.most_steps:
            raise NnsimError(
                f"Symbols must be (rows, steps) with 1 to {self.architecture.most_steps} steps, "
                f"not of the shape {numbers.shape}."
            )
        if (unknown := numbers[~np.isin(numbers, np.arange(self.vocabulary))]).size:
            raise NnsimError(f"There is no symbol {unknown[0]:g}. The model knows 0 to {self.vocabulary - 1}.")
        outputs = self.machine(Mode(numbers.shape[1])).forward(symbol_rows(numbers.astype(np.int16))).outputs
        return outputs.reshape(*numbers.shape, outputs.shape[1])

    def generate(
        self, dataset: Dataset, encoding: Encoding, count: int, prompt: str, temperature: float, seed: int, length: int
    ) -> list[str]:
        if not isinstance(text := dataset.layout, Text):
            raise NnsimError("A model of a series does not generate. Use forecast.")
        start = [0] * text.has_lines + text.encode(prompt)
        if text.has_lines and (length := self.architecture.most_steps - len(start)) < 0:
            raise NnsimError(
                f"The model's lines have at most {self.architecture.most_steps - 1} {text.unit}s, "
                f"and the prompt has {len(start) - 1:,}."
            )
        limits.GENERATED.check(count * (len(start) + length))
        rng, (at_a_time, begin), samples = np.random.default_rng(seed), self.reader(), list[str]()
        while left := count - len(samples):
            draws = rng.random((min(left, at_a_time), length))
            written = np.zeros((len(draws), len(start) + length), np.int16)
            written[:, : len(start)] = start
            read, is_open = begin(), np.ones(len(draws), bool)
            for end in range(len(start), written.shape[1]):
                sums = read(written[:, :end]) if end else np.tile(text.log_counts(), (len(draws), 1))
                written[:, end] = sampled(sums, temperature, draws[:, end - len(start)]) * is_open
                if text.has_lines and not (is_open := written[:, end] > 0).any():
                    break
            samples += [text.continued(prompt, row[row >= text.has_lines].tolist()) for row in written[:, len(start) :]]
        return samples
