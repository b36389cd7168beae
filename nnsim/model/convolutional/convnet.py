"""A convolutional network: layers of filters and pooling, then dense layers, and a softmax over the classes."""

from collections.abc import Iterator, Sequence
from typing import Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from nnsim.engine.names import Floats, Integers
from nnsim.engine.tape.layout import single_steps
from nnsim.engine.tape.operations.augmentation import jitter
from nnsim.engine.tape.operations.elementwise import activation, dropout
from nnsim.engine.tape.operations.linear import linear
from nnsim.engine.tape.operations.losses import softmax_cross_entropy
from nnsim.engine.tape.operations.pictures import convolve, pad, pool, rearrange
from nnsim.engine.tape.recording import Signal, Tape
from nnsim.errors import NnsimError
from nnsim.model import limits
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.encoding import Encoding
from nnsim.model.data.pictures import Pictures, check_picture, picture_rows
from nnsim.model.model import Sampler
from nnsim.model.notation import counted
from nnsim.model.reshaping import Heir, inheriting
from nnsim.model.settings import Settings
from nnsim.model.tape_model import Architecture, Mode, NamedWeights, Spec, TapeModel, TapeSampler, hidden_activation
from nnsim.model.tensors import NEW, Tensor, filters, linear_layer
from nnsim.model.value import entries, one_of, whole_number

Maps = tuple[int, ...]  # what goes into a layer: (height, width, channels) or, after a dense layer, (neurons,)


def _require_room(kind: str, size: int, maps: Maps, padding: int = 0) -> None:
    if len(maps) == 1:
        raise NnsimError(f"{kind} cannot follow a dense layer, whose outputs are no longer a picture.")
    if size > min(maps[:2]) + 2 * padding:
        raise NnsimError(f"{kind} of size {size} does not fit the {maps[0]}×{maps[1]} picture that reaches it.")


class Conv(Spec, frozen=True, tag=True, tag_field="layer"):
    filters: int
    size: int
    stride: int = 1
    padding: int = 0
    activation: str = "relu"

    def __post_init__(self) -> None:
        self._whole("filters", "The number of filters", 1, limits.FILTERS)
        self._whole("size", "A filter's size", 1, limits.PICTURE_SIDE)
        self._whole("stride", "The stride", 1, limits.PICTURE_SIDE)
        self._whole("padding", "The padding", 0, limits.PICTURE_SIDE)
        hidden_activation(self.activation)

    def after(self, maps: Maps) -> Maps:
        _require_room("A filter", self.size, maps, self.padding)
        return (*((side + 2 * self.padding - self.size) // self.stride + 1 for side in maps[:2]), self.filters)

    def declare(self, name: str, maps: Maps) -> Sequence[Tensor]:
        return filters(name, self.size, maps[2], self.filters)

    def record(self, tape: Tape, name: str, x: Signal, weights: NamedWeights, mode: Mode) -> Signal:
        x = convolve(tape, name, pad(tape, name, x, self.padding), *weights.layer(name), self.size, self.stride)
        return activation(tape, name, x, self.activation)


class Pool(Spec, frozen=True, tag=True, tag_field="layer"):
    size: int
    kind: str = "max"

    def __post_init__(self) -> None:
        self._whole("size", "The size of pooling", 1, limits.PICTURE_SIDE)
        one_of(self.kind, ("max", "average"), "kind of pooling")

    def after(self, maps: Maps) -> Maps:
        _require_room("Pooling", self.size, maps)
        return maps[0] // self.size, maps[1] // self.size, maps[2]

    def declare(self, name: str, maps: Maps) -> Sequence[Tensor]:
        return ()

    def record(self, tape: Tape, name: str, x: Signal, weights: NamedWeights, mode: Mode) -> Signal:
        return pool(tape, name, x, self.size, averages=self.kind == "average")


class Dense(Spec, frozen=True, tag=True, tag_field="layer"):
    neurons: int
    activation: str = "relu"

    def __post_init__(self) -> None:
        self._whole("neurons", "The number of neurons", 1, limits.NEURONS)
        hidden_activation(self.activation)

    def after(self, maps: Maps) -> Maps:
        return (self.neurons,)

    def declare(self, name: str, maps: Maps) -> Sequence[Tensor]:
        return linear_layer(name, maps, self.neurons)

    def record(self, tape: Tape, name: str, x: Signal, weights: NamedWeights, mode: Mode) -> Signal:
        x = activation(tape, name, linear(tape, name, x, *weights.layer(name)), self.activation)
        return dropout(tape, name, x) if mode.has_dropout else x


Layer = Conv | Pool | Dense


class ConvNetArchitecture(Architecture, frozen=True):
    image: tuple[int, ...]  # channels, height, width
    classes: int
    layers: tuple[Layer, ...]
    shuffled: bool = False  # it sees each picture's pixels in one fixed, random order

    def __post_init__(self) -> None:
        if len(self.image) != 3:
            raise NnsimError(f"`image` is (channels, height, width), not {self.image}.")
        msgspec.structs.force_setattr(self, "image", tuple(whole_number(n, "A picture's size", 1) for n in self.image))
        check_picture(self.image)
        self._whole("classes", "The number of classes", 2, limits.CLASSES)
        limits.LAYERS.check(len(self.layers))
        if not all(isinstance(layer, Conv | Pool | Dense) for layer in self.layers):
            raise NnsimError("Each layer must be an nnsim.Conv, an nnsim.Pool or an nnsim.Dense.")

    @property
    def input_shape(self) -> Maps:
        return (*self.image[1:], self.image[0])

    @property
    def maps(self) -> list[Maps]:
        """What goes into each layer, and last into the output layer."""
        found = [self.input_shape]
        for number, layer in enumerate(self.layers, 1):
            try:
                found.append(layer.after(found[-1]))
            except NnsimError as error:
                raise NnsimError(f"Layer {number}: {error}") from None
        return found

    @property
    def pixel_order(self) -> Integers:
        """For each place, line by line, the pixel that the first layer sees there."""
        count = self.image[1] * self.image[2]
        return np.random.default_rng(0).permutation(count) if self.shuffled else np.arange(count)

    def name_of(self, layer: int) -> str:
        """The output layer comes after `layers`."""
        return "output" if layer == len(self.layers) else f"layers.{layer}"

    def declare(self) -> Iterator[Tensor]:
        *maps, last = self.maps
        for number, layer in enumerate(self.layers):
            yield from layer.declare(self.name_of(number), maps[number])
        yield from linear_layer("output", last, self.classes)

    def record(self, tape: Tape, weights: NamedWeights, mode: Mode) -> Signal:
        x = jitter(tape, "input", tape.inputs, mode.shift, mode.turn) if mode.shift or mode.turn else tape.inputs
        x = rearrange(tape, "input", x, self.pixel_order) if self.shuffled else x
        for number, layer in enumerate(self.layers[: mode.depth]):
            x = layer.record(tape, self.name_of(number), x, weights, mode)
        if mode.depth is not None and mode.depth <= len(self.layers):
            return x
        sums = linear(tape, "output", x, *weights.layer("output"))
        return sums if mode.depth else softmax_cross_entropy(tape, "output", sums)


class ConvNet(TapeModel[ConvNetArchitecture]):
    family = "convolutional"
    augments = True

    @classmethod
    def create(
        cls,
        image: Sequence[int],
        classes: int,
        layers: Sequence[Conv | Pool | Dense] = (),
        seed: int = 0,
        init: str = "glorot",
    ) -> Self:
        """`image` is (channels, height, width). The output layer comes after `layers` by itself."""
        shape = tuple(entries(image, "`image` is (channels, height, width)."))
        parts = tuple(entries(layers, "`layers` must be a list with one entry for each layer."))
        return cls.of(ConvNetArchitecture(shape, classes, parts), init, seed)

    @property
    def outline(self) -> str:
        shape = self.architecture
        sizes = [
            layer.filters if isinstance(layer, Conv) else layer.neurons
            for layer in shape.layers
            if not isinstance(layer, Pool)
        ]
        return " → ".join(map(str, ["×".join(map(str, shape.image[1:])), *sizes, shape.classes]))

    def tensors_of_layer(self, layer: int) -> tuple[Tensor, ...]:
        """Its weights and its biases, or for pooling nothing."""
        prefix = self.architecture.name_of(layer) + "."
        return tuple(tensor for tensor in self.tensors if tensor.name.startswith(prefix))

    def reshaped(
        self,
        shape: ConvNetArchitecture,
        settings: Settings,
        sources: Sequence[int],
        classes: Sequence[int] | None = None,
    ) -> Self:
        """`sources` has the old number of each layer but the output, or NEW, and `classes` that of each class."""
        fresh = self.of(shape, settings.init, settings.seed + 1 + self.parameters.size)
        heirs = (
            Heir(old, new, classes if layer == len(sources) else None)
            for layer, source in enumerate([*sources, len(self.architecture.layers)])
            if source != NEW
            for old, new in zip(self.tensors_of_layer(source), fresh.tensors_of_layer(layer), strict=True)
        )
        return inheriting(fresh, self, heirs)

    def with_classes(self, kept: Sequence[int], settings: Settings) -> Self:
        old = self.architecture
        shape = ConvNetArchitecture(old.image, len(kept), old.layers, old.shuffled)
        return self.reshaped(shape, settings, range(len(old.layers)), kept)

    def check_data(self, dataset: Dataset, encoding: Encoding, settings: Settings) -> None:
        image, classes = self.architecture.image, self.architecture.classes
        if not isinstance(dataset.layout, Pictures) or not dataset.classes:
            raise NnsimError("A convolutional network learns from pictures with labels. Use Dataset.images.")
        if dataset.layout.shape != image:
            raise NnsimError(f"The model takes pictures of the shape {image}, but the data has {dataset.layout.shape}.")
        if len(dataset.classes) != classes:
            found = counted(len(dataset.classes), "class", "classes")
            raise NnsimError(f"The model tells {classes} classes apart, but the data has {found}.")

    @property
    def sampler(self) -> Sampler:
        return TapeSampler(self.architecture.image[0])

    def predict(self, pixels: ArrayLike, /) -> Floats:
        """Each class's probability, (pictures, classes)."""
        image = self.architecture.image
        return self.machine().forward(single_steps(picture_rows(pixels, image), channels=image[0])).outputs

    def predict_for(self, dataset: Dataset, encoding: Encoding, inputs: ArrayLike) -> Floats:
        outputs, pixels = self.predict(inputs), np.asarray(inputs)
        if dataset.inputs.dtype == np.uint8 and pixels.dtype != np.uint8 and pixels.max(initial=0) >= 16:
            raise NnsimError(
                f"The model learnt from pixels between 0 and 1, but these go up to {pixels.max():g}. "
                "Divide them by 255, or give them as uint8."
            )
        return outputs
