"""One picture's way forward and back, in the engine's own numbers."""

import math

import numpy as np

from nnsim.analysis.convolutional.inspection import (
    Inspection,
    Region,
    cut_out,
    layer_at,
    patch_of,
    places_of,
    spot_title,
    weight_pictures,
)
from nnsim.analysis.convolutional.stages import ConvStage, followed_spot
from nnsim.analysis.convolutional.view_state import Spot
from nnsim.analysis.schedule import rate_in_force
from nnsim.analysis.walkthrough.equations import Equation, Passage, Writer
from nnsim.analysis.walkthrough.learning import learnt_from
from nnsim.analysis.walkthrough.step_size import direction_words, is_plain_descent, step_size_equations
from nnsim.engine.activations import ACTIVATIONS
from nnsim.engine.names import Floats
from nnsim.errors import NnsimError
from nnsim.model.convolutional.convnet import Conv, ConvNet, Pool
from nnsim.model.data.dataset import Dataset
from nnsim.model.experiment import Experiment
from nnsim.model.notation import counted

_GRADIENT = "\\partial L / \\partial "


def _products(one: Floats, other: Floats) -> list[list[float]]:
    """The pairs whose product is not 0, the largest first."""
    pairs = np.column_stack([one.ravel(), other.ravel()])
    sizes = np.nan_to_num(np.abs(pairs.prod(axis=1)))
    return list(pairs[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]].tolist())


def inputs_under(inspection: Inspection, layer: int, weight: tuple[int, ...]) -> Floats:
    """What a filter's weight, given by its channel, row and column, is multiplied by at each position of the map."""
    conv, (channel, row, column) = layer_at(inspection.network, layer), weight
    assert isinstance(conv, Conv)
    _, height, width = inspection.at(layer).sums.shape
    region = Region(None, row - conv.padding, column - conv.padding, height * conv.stride, width * conv.stride)
    return cut_out(inspection.at(layer - 1).outputs, region)[channel, :: conv.stride, :: conv.stride]


class ConvNarrator:
    """`chosen` and `place` are the value and the weight that the user has picked."""

    def __init__(
        self, experiment: Experiment[ConvNet], inspection: Inspection, chosen: Spot, place: int | None, decimals: int
    ) -> None:
        self.experiment, self.network, self.inspection = experiment, experiment.network, inspection
        self.chosen, self.place, self.write = chosen, place, Writer(decimals, most_terms=4)

    def passage(self, stage: ConvStage) -> Passage:
        spot = followed_spot(self.inspection, stage.layer, self.chosen)
        with np.errstate(all="ignore"):
            passage: Passage = getattr(self, f"_{stage.phase}")(spot)
        if stage.phase not in ("input", "loss"):
            passage.title += f": {spot_title(self.network, spot, self.experiment.dataset.classes)}"
        return passage

    def _sum(self, left: str, one: Floats, other: Floats, value: float, last: float | None = None) -> Equation:
        terms = _products(one, other) + ([] if last is None else [[last]])
        return self.write.equation(left, self.write.total(terms), value)

    def _input(self, spot: Spot) -> Passage:
        picture, pixels = self.inspection.picture, self.inspection.at(-1).outputs
        whose = "The chosen" if picture.row is None else "Its"
        words = (
            f"To the network, the picture is {'×'.join(map(str, pixels.shape))} = {pixels.size:,} numbers. "
            f"{whose} class is “{self.experiment.dataset.classes[picture.label]}”. "
            "Each stage follows one value. Click a map in the Network view to follow that one."
        )
        symbol = f"x_{{{spot.row + 1},{spot.column + 1}}}"
        return Passage("The picture", words, "", [self.write.equation(symbol, "", pixels[spot[1:]])])

    def _forward(self, spot: Spot) -> Passage:
        own, write, values = layer_at(self.network, spot.layer), self.write, self.inspection.at(spot.layer)
        patch, (a, y) = patch_of(self.inspection, spot), (part[spot[1:]] for part in values[:2])
        if isinstance(own, Pool):
            numbers = patch.values.ravel()
            if own.kind == "average":
                working = f"({write.total(numbers[:, None].tolist())}) / {numbers.size}"
            else:
                largest = np.sort(numbers)[::-1]
                listed = ", ".join([*map(write.number, largest[:4]), *["\\cdots"] * (numbers.size > 4)])
                working = f"\\operatorname{{max}}({listed})"
            words = f"Pooling keeps the {'largest' if own.kind == 'max' else 'mean'} of each patch, and has no weights."
            return Passage("Forward", words, "", [write.equation("y", working, y)])
        assert patch.places is not None
        bias = self.network.parameters[patch.bias]
        equations = [self._sum("a", self.inspection.weights(patch.places), patch.values, a, bias)]
        if own is None or (a and not ACTIVATIONS[own.activation].is_straight):
            write.note_rounding()
        if own:
            function = ACTIVATIONS[own.activation].title
            equations.append(write.equation("y", f"\\operatorname{{{function}}}({write.number(a)})", y))
            output = r"\varphi(a)"
        else:
            powers = [f"e^{{{write.number(value)}}}" for value in np.sort(values.sums, None)[::-1]]
            total = " + ".join([*powers[:4], *["\\cdots"] * (len(powers) > 4)])
            equations.append(write.equation("y", f"e^{{{write.number(a)}}} / ({total})", y))
            output = r"\frac{e^{a}}{\sum_k e^{a_k}}"
        if isinstance(own, Conv):
            words = "The filter lies on a patch. The same weights make every other value of this map."
            formula = r"a = \sum_{c,u,v} W_{c,u,v}\, x_{c,u,v} + b"
        else:
            words, formula = "The neuron has a weight for every value before it.", r"a = \sum_i W_i\, x_i + b"
        footnote = "The largest products come first, and those that are 0 are left out."
        return Passage("Forward", words, rf"{formula} \qquad y = {output}", equations, footnote)

    def _loss(self, _spot: Spot) -> Passage:
        label, sums = self.inspection.picture.label, self.inspection.layers[-1].sums.ravel()
        working = f"- \\ln({self.write.number(self.inspection.probabilities[label])})"
        words = f"The loss is small where “{self.experiment.dataset.classes[label]}” gets a probability near 1."
        loss = self.write.equation("L", working, np.logaddexp.reduce(sums) - sums[label])
        return Passage("The loss", words, r"L = -\ln y_{\text{true}}", [loss])

    def _arriving(self, spot: Spot) -> Equation:
        """∂L/∂y, from the layer after."""
        after, left = layer_at(self.network, spot.layer + 1), f"{_GRADIENT}y"
        value, deltas = self.inspection.at(spot.layer).of_outputs[spot[1:]], self.inspection.at(spot.layer + 1).of_sums
        if isinstance(after, Pool):
            row, column = spot.row // after.size, spot.column // after.size
            if row >= deltas.shape[1] or column >= deltas.shape[2]:
                return self.write.equation(left, "", value, "pooling leaves this one over")
            delta = deltas[spot.channel, row, column]
            if after.kind == "average":
                return self.write.equation(left, f"{self.write.factor(delta)} / {after.size**2}", value, "its share")
            remark = "the largest of its patch gets all" if value or not delta else "another of its patch was larger"
            return self.write.equation(left, "", value, remark)
        if not isinstance(after, Conv):
            tensor, shape = self.network.tensors_of_layer(spot.layer + 1)[0], self.inspection.at(spot.layer).sums.shape
            weights = self.network.parameters[tensor.places[:, np.ravel_multi_index(spot[1:], shape)]]
            return self._sum(left, weights, deltas, value)
        # The positions of the next map at which the filter covers this value, and the weight that lies on it there.
        down, across = (
            at + after.padding - after.stride * np.arange(count)
            for at, count in zip(spot[2:], deltas.shape[1:], strict=True)
        )
        rows, columns = ((offsets >= 0) & (offsets < after.size) for offsets in (down, across))
        filters = weight_pictures(self.network, spot.layer + 1)[:, spot.channel]
        return self._sum(left, filters[:, down[rows]][:, :, across[columns]], deltas[:, rows][:, :, columns], value)

    def weight_of(self, spot: Spot) -> int:
        """The chosen weight if it belongs to the spot's filter or neuron, or else the one with the most gradient."""
        places = places_of(self.network, spot.layer, spot.channel)
        if self.place is not None and self.place in places:
            return self.place
        return int(places[np.nan_to_num(np.abs(self.inspection.gradient[places])).argmax()])

    def _weight_symbol(self, spot: Spot) -> tuple[str, tuple[int, ...]]:
        number = int(np.flatnonzero(places_of(self.network, spot.layer, spot.channel) == self.weight_of(spot))[0])
        shape = self.network.tensors_of_layer(spot.layer)[0].shape[1:]
        index = tuple(map(int, np.unravel_index(number, shape)))
        return f"W_{{{','.join(str(at + 1) for at in index)}}}", index

    def positions(self, stage: ConvStage) -> tuple[Floats, Floats] | None:
        """On the way back through a filter: at each position its δ, and what lay under the weight that is followed."""
        if stage.phase != "backward" or not isinstance(layer_at(self.network, stage.layer), Conv):
            return None
        spot = followed_spot(self.inspection, stage.layer, self.chosen)
        under = inputs_under(self.inspection, spot.layer, self._weight_symbol(spot)[1])
        return self.inspection.at(spot.layer).of_sums[spot.channel], under

    def _backward(self, spot: Spot) -> Passage:
        own, write, values = layer_at(self.network, spot.layer), self.write, self.inspection.at(spot.layer)
        delta = values.of_sums[spot[1:]]
        if own is None:
            target = int(spot.channel == self.inspection.picture.label)
            equations = [write.equation("\\delta", f"{write.number(values.outputs[spot[1:]])} - {target}", delta)]
            formula = r"\delta = y - t"
        else:
            equations = [self._arriving(spot)]
            if isinstance(own, Pool):
                way = "to the largest value of its patch" if own.kind == "max" else "to its patch, in equal shares"
                return Passage("Backward", f"Pooling has nothing to learn. It hands this on {way}.", "", equations)
            arriving = values.of_outputs[spot[1:]]
            working = write.total([[arriving, delta / arriving]]) if arriving else ""
            equations.append(write.equation("\\delta", working, delta))
            formula = r"\delta = \frac{\partial L}{\partial y}\, \varphi'(a)"
        (symbol, index), gradient = self._weight_symbol(spot), self.inspection.gradient
        of_weight, of_bias = gradient[self.weight_of(spot)], gradient[patch_of(self.inspection, spot).bias]
        if (positions := self.positions(ConvStage("backward", spot.layer))) is None:
            x = self.inspection.at(spot.layer - 1).outputs.ravel()[index[0]]
            equations.append(write.equation(_GRADIENT + symbol, write.total([[delta, x]]), of_weight))
            words = "δ is how much the loss grows with the neuron's sum. Times an input, it is that weight's gradient."
            return Passage(
                "Backward", words, formula + r" \qquad \frac{\partial L}{\partial W_i} = \delta\, x_i", equations
            )
        deltas, under = positions
        equations.append(self._sum(_GRADIENT + symbol, deltas, under, of_weight))
        terms = sorted(deltas[deltas != 0].tolist(), key=abs, reverse=True)
        equations.append(write.equation(f"{_GRADIENT}b", write.total([[term] for term in terms]), of_bias))
        words = f"A weight is used at {counted(deltas.size, 'position')}, and its gradient is the sum over them."
        formula += r" \qquad \frac{\partial L}{\partial W} = \sum_{\text{positions}} \delta\, x"
        footnote = (
            f"x is what lay under the weight for channel {index[0] + 1}, row {index[1] + 1} and column {index[2] + 1}. "
            f"{len(_products(deltas, under)):,} terms are not 0, and the largest come first."
        )
        return Passage("Backward", words, formula, equations, footnote)

    def _update(self, spot: Spot) -> Passage:
        experiment, picture, write = self.experiment, self.inspection.picture, self.write
        dataset, settings, rate = experiment.dataset, experiment.settings, rate_in_force(experiment)
        row, target = picture.pixels.reshape(1, -1), np.full((1, 1), float(picture.label))
        one = Dataset.of_columns(dataset.task, (), dataset.target_columns, row, target, layout=dataset.layout)
        try:
            after = learnt_from(experiment, one).network
        except NnsimError:
            return Passage("Update", "This update would overflow: the learning rate is far too high.", "")
        equations = step_size_equations(experiment, math.hypot(*self.inspection.gradient[self.network.free]), write)
        bias = patch_of(self.inspection, spot).bias
        for symbol, place in ((self._weight_symbol(spot)[0], self.weight_of(spot)), ("b", bias)):
            old, new, is_locked = self.network.parameters[place], after.parameters[place], self.network.locks[place]
            direction = self.inspection.gradient[place] if is_plain_descent(settings) else (old - new) / (rate or 1)
            working = "" if is_locked else f"{write.number(old)} - {write.total([[rate, direction]])}"
            equations.append(write.equation(symbol, working, new, "locked" if is_locked else ""))
        if is_plain_descent(settings):
            words, step = "Each weight takes a step against its gradient.", r"\frac{\partial L}{\partial W}"
        else:
            words, step = direction_words(settings), "d"
        footnote = f"All {self.network.parameters.size:,} parameters change in this way."
        return Passage("Update", words, rf"W \leftarrow W - \eta\, {step}", equations, footnote)
