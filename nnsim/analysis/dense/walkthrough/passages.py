"""What each stage says: its formula, and then the same with the real numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from nnsim.analysis.dense.signals import layer_title, parameter_title
from nnsim.analysis.dense.walkthrough.example import NUDGE, Worked
from nnsim.analysis.dense.walkthrough.stages import Phase, Stage, is_perceptron
from nnsim.analysis.schedule import rate_in_force
from nnsim.analysis.walkthrough.equations import Equation, Passage, Writer
from nnsim.analysis.walkthrough.step_size import direction_words, is_plain_descent, step_size_equations
from nnsim.engine.activations import ACTIVATIONS
from nnsim.model.dense.network import Neuron, Parameter
from nnsim.model.notation import counted

_LOSSES = {
    "squared_error": r"L = \tfrac{1}{2}\sum_j (y_j - t_j)^2",
    "softmax": r"L = -\sum_j t_j \ln y_j",
    "sigmoid": r"L = -\sum_j \big(t_j \ln y_j + (1 - t_j) \ln (1 - y_j)\big)",
    "perceptron": r"L = \sum_j (y_j - t_j)\, a_j",
}


@dataclass
class Narrator:
    """`most` is how many neurons, or weights of one neuron, a passage spells out. `focus` is always among them."""

    worked: Worked
    decimals: int
    most: int = 8
    focus: Neuron | None = None

    def __post_init__(self) -> None:
        self.experiment = self.worked.experiment
        self.network = self.experiment.network
        self.write = Writer(self.decimals, self.most)

    def passage(self, stage: Stage) -> Passage:
        tellers: dict[Phase, Callable[[Stage], Passage]] = {
            "input": self._input,
            "forward": self._forward,
            "loss": self._loss,
            "backward": self._backward,
            "update": self._update,
        }
        passage = tellers[stage.phase](stage)
        if stage.phase not in ("input", "loss"):
            where = layer_title(self.network, stage.layer) + (
                "" if stage.place is None else f", neuron {stage.place + 1}"
            )
            passage.title = f"{passage.title}: {where}"
            if stage.place is None and (left_out := self.network.sizes[stage.layer + 1] - len(self._places(stage))):
                passage.footnote += f" {counted(left_out, 'more neuron')} work the same way."
        return passage

    def symbol(self, letter: str, layer: int, *places: int) -> str:
        """A single layer needs no number."""
        if layer < 0:
            return f"x_{{{places[0] + 1}}}"
        number = f"^{{({layer + 1})}}" if self.network.depth > 1 else ""
        return f"{letter}_{{{','.join(str(place + 1) for place in places)}}}{number}"

    def parameter_symbol(self, parameter: Parameter) -> str:
        layer, place, source = parameter
        return self.symbol("b", layer, place) if source is None else self.symbol("W", layer, source, place)

    def _places(self, stage: Stage) -> list[int]:
        if stage.place is not None:
            return [stage.place]
        focus = [self.focus.place] if self.focus and self.focus.layer == stage.layer else []
        return sorted({*range(min(self.network.sizes[stage.layer + 1], self.most)), *focus})

    def _parameters(self, stage: Stage, place: int) -> Sequence[Parameter]:
        *weights, bias = self.network.parameters_of(Neuron(stage.layer, place))
        return [*weights[: self.most * (1 if stage.place is None else 4)], bias]

    def _input(self, _stage: Stage) -> Passage:
        worked, dataset, write = self.worked, self.experiment.dataset, self.write
        encoding, own, cells = self.experiment.encoding, dataset.filled(worked.row), dataset.inputs[worked.row]
        equations = []
        for place, feature in enumerate(encoding.features[: 4 * self.most]):
            working, scale, title = "", encoding.input_scale, feature.title(dataset.input_columns)
            if scale and feature.kind == "value":
                mean, deviation = scale.means[feature.column], scale.deviations[feature.column]
                own_text, mean_text = write.number(own[feature.column], deviation), write.factor(mean, deviation)
                working = f"({own_text} - {mean_text}) / {write.factor(deviation)}"
            remark = "" if feature.kind == "value" and title.startswith("x") and len(title) == 2 else title
            if feature.kind == "value" and cells[feature.column] != own[feature.column]:
                remark = f"{title}: a gap, filled"
            equations.append(write.equation(self.symbol("x", -1, place), working, worked.x[place], remark))
        equations += [write.equation(f"t_{{{j + 1}}}", "", t) for j, t in enumerate(worked.t)]
        words = f"Point {worked.row + 1}"
        if dataset.classes:
            words += f", of class {dataset.classes[dataset.labels[worked.row]]},"
        words += " gives the inputs x and the targets t" + (", standardised." if encoding.input_scale else ".")
        return Passage("The point", words, "", equations)

    def _forward(self, stage: Stage) -> Passage:
        layer, numbers, write = stage.layer, self.worked.layers[stage.layer], self.write
        name, equations = self.network.activations[layer], []
        function = (
            "\\operatorname{"
            + {"relu": "ReLU", "sine": "sin"}.get(name, ACTIVATIONS[name].title.lower().replace(" ", "-"))
            + "}"
        )
        for place in self._places(stage):
            terms = [
                *zip(self.network.weights[layer][:, place], numbers.received, strict=True),
                [self.network.biases[layer][place]],
            ]
            equations.append(write.equation(self.symbol("a", layer, place), write.total(terms), numbers.a[place]))
            if not ACTIVATIONS[name].is_straight and numbers.a[place]:
                write.note_rounding()
            if name == "softmax":
                powers = [f"e^{{{write.number(a)}}}" for a in numbers.a]
                working = f"{powers[place]} / ({' + '.join(powers)})"
            else:
                working = f"{function}({write.number(numbers.a[place])})"
            equations.append(write.equation(self.symbol("y", layer, place), working, numbers.y[place]))
        output = r"\frac{e^{a_j}}{\sum_k e^{a_k}}" if name == "softmax" else r"\varphi(a_j)"
        formula = rf"a_j = \sum_i W_{{i,j}}\, {'y' if layer else 'x'}_i + b_j \qquad y_j = {output}"
        words = f"Each neuron adds up its weighted inputs and its bias, and applies φ, here {ACTIVATIONS[name].title}."
        return Passage("Forward", words, formula, equations)

    def _loss(self, _stage: Stage) -> Passage:
        numbers, t, write, loss = self.worked.layers[-1], self.worked.t, self.write, self.experiment.settings.loss
        kind = self.network.activations[-1] if loss == "cross_entropy" else str(loss)
        pairs = list(zip(numbers.y, t, strict=True))
        if is_perceptron(self.experiment):
            errors = [
                write.equation(f"t_{{{j + 1}}} - {self.symbol('y', 0, j)}", f"{target:g} - {y:g}", target - y)
                for j, (y, target) in enumerate(pairs)
            ]
            verdict = (
                "a mistake, so the weights will change." if (numbers.y != t).any() else "right, so nothing will change."
            )
            return Passage("The error", f"The answer is {verdict}", r"\text{error}_j = t_j - y_j", errors)
        if kind == "squared_error":
            working = " + ".join(
                f"0.5 \\times ({write.number(y)} - {write.factor(target)})^{{2}}" for y, target in pairs
            )
        elif kind == "perceptron":
            working = " + ".join(
                f"({y:g} - {target:g}) \\times {write.factor(a)}"
                for (y, target), a in zip(pairs, numbers.a, strict=True)
            )
        else:
            counting = [(y, target) for y, target in pairs if target or kind == "sigmoid"]
            working = " ".join(f"- \\ln({'' if target else '1 - '}{write.number(y)})" for y, target in counting)
        words = "The loss says in one number how far the outputs are from the targets."
        return Passage("The loss", words, _LOSSES[kind], [write.equation("L", working, self.worked.loss)])

    def _delta(self, layer: int, place: int) -> tuple[str, str]:
        """The formula for δ, and its working."""
        numbers, write = self.worked.layers[layer], self.write
        if layer < self.network.depth - 1:
            terms = zip(self.network.weights[layer + 1][place], self.worked.layers[layer + 1].delta, strict=True)
            working = f"({write.total(list(terms))}) \\times {write.factor(numbers.slope[place])}"
            return r"\Big(\sum_k W^{\text{next}}_{j,k}\, \delta^{\text{next}}_k\Big)\, \varphi'(a_j)", working
        error = f"{write.number(numbers.y[place])} - {write.factor(self.worked.t[place])}"
        if self.experiment.settings.loss != "squared_error":
            return "y_j - t_j", error
        if self.network.activations[-1] != "softmax":
            return r"(y_j - t_j)\, \varphi'(a_j)", f"({error}) \\times {write.factor(numbers.slope[place])}"
        shared = write.total(list(zip(numbers.y - self.worked.t, numbers.y, strict=True)))
        return (
            r"\Big(y_j - t_j - \sum_k (y_k - t_k)\, y_k\Big)\, y_j",
            f"({error} - ({shared})) \\times {write.factor(numbers.y[place])}",
        )

    def _gradient(self, parameter: Parameter) -> Equation:
        layer, place, source = parameter
        numbers = self.worked.layers[layer]
        working = "" if source is None else self.write.total([[numbers.delta[place], numbers.received[source]]])
        value = numbers.gradient[-1 if source is None else source, place]
        return self.write.equation(f"\\partial L / \\partial {self.parameter_symbol(parameter)}", working, value)

    def _backward(self, stage: Stage) -> Passage:
        layer, equations, formula = stage.layer, [], ""
        for place in self._places(stage):
            formula, working = self._delta(layer, place)
            equations.append(
                self.write.equation(
                    self.symbol("\\delta", layer, place), working, self.worked.layers[layer].delta[place]
                )
            )
            equations += map(self._gradient, self._parameters(stage, place))
        formula = (
            rf"\delta_j = {formula} \qquad \frac{{\partial L}}{{\partial W_{{i,j}}}} = \delta_j\, "
            rf"{'y' if layer else 'x'}_i"
            r" \qquad \frac{\partial L}{\partial b_j} = \delta_j"
        )
        words = "δ is how much the loss grows with a neuron's sum. Times an input, it is that weight's gradient."
        return Passage("Backward", words, formula, equations)

    def _update(self, stage: Stage) -> Passage:
        settings, after, write = self.experiment.settings, self.worked.after, self.write
        if after is None:
            return Passage("Update", "This update would overflow: the learning rate is far too high.", "")
        numbers, rate = self.worked.layers[stage.layer], rate_in_force(self.experiment)
        length = self.worked.gradient_length if settings.clip else 0.0
        plain, equations = is_plain_descent(settings), step_size_equations(self.experiment, length, write)
        for parameter in (p for place in self._places(stage) for p in self._parameters(stage, place)):
            old, new, (_, place, source) = self.network.value(parameter), after.network.value(parameter), parameter
            remark = (
                "locked"
                if self.network.is_locked(parameter)
                else "frozen"
                if stage.layer < self.network.frozen_layers
                else ""
            )
            if remark:
                working = ""
            elif is_perceptron(self.experiment):
                factors = [rate, -numbers.delta[place], *([] if source is None else [numbers.received[source]])]
                working = f"{write.number(old)} + {write.total([factors])}"
            else:
                direction = (
                    numbers.gradient[-1 if source is None else source, place]
                    if plain
                    else self.worked.direction[self.network.index(parameter)]
                )
                working = f"{write.number(old)} - {write.total([[rate, direction]])}"
            equations.append(write.equation(self.parameter_symbol(parameter), working, new, remark))
        if is_perceptron(self.experiment):
            words = "Rosenblatt's rule: after a mistake, the weights move towards the point or away from it."
            formula = (
                r"W_{i,j} \leftarrow W_{i,j} + \eta\, (t_j - y_j)\, x_i \qquad b_j \leftarrow b_j + \eta\, (t_j - y_j)"
            )
        elif plain:
            words = "Each weight takes a step against its gradient. The learning rate η sets the step's size."
            formula = (
                r"W_{i,j} \leftarrow W_{i,j} - \eta\, \frac{\partial L}{\partial W_{i,j}} \qquad"
                r" b_j \leftarrow b_j - \eta\, \frac{\partial L}{\partial b_j}"
            )
        else:
            words = direction_words(settings)
            formula = r"W_{i,j} \leftarrow W_{i,j} - \eta\, d_{i,j} \qquad b_j \leftarrow b_j - \eta\, d_j"
        return Passage("Update", words, formula, equations, "Dropout is left out here." if settings.dropout else "")

    def chain_rule(self, parameter: Parameter) -> Passage:
        """One parameter's gradient, link by link, beside a measurement of it."""
        (layer, place, source), write = parameter, self.write
        numbers, name = self.worked.layers[layer], "b_j" if source is None else "W_{i,j}"
        links = [1.0 if source is None else numbers.received[source]]
        if layer < self.network.depth - 1:
            links[:0] = (
                self.network.weights[layer + 1][place] @ self.worked.layers[layer + 1].delta,
                numbers.slope[place],
            )
        elif self.experiment.settings.loss == "squared_error" and self.network.activations[-1] != "softmax":
            links[:0] = numbers.y[place] - self.worked.t[place], numbers.slope[place]
        else:
            links[:0] = [numbers.delta[place]]
        ends = ["L", *(["y_j"] if len(links) == 3 else []), "a_j", name]
        formula = rf"\frac{{\partial L}}{{\partial {name}}} = " + r" \cdot ".join(
            rf"\frac{{\partial {top}}}{{\partial {bottom}}}" for top, bottom in pairwise(ends)
        )
        gradient = numbers.gradient[-1 if source is None else source, place]
        chained = write.equation(
            f"\\partial L / \\partial {self.parameter_symbol(parameter)}", write.total([links]), gradient
        )
        higher, lower = self.worked.nudged_losses(parameter)
        measured, fine = (higher - lower) / (2 * NUDGE), Writer(min(self.decimals + 5, 15))
        check = write.equation(
            "(L_{+} - L_{-}) / 2h",
            f"({fine.number(higher)} - {fine.factor(lower)}) / {fine.number(2 * NUDGE)}",
            measured,
        )._replace(signs=("\\approx", "\\approx"))
        agrees = abs(measured - gradient) <= 1e-6 + 1e-4 * abs(gradient)
        verdict = (
            "The two agree."
            if agrees
            else "They differ, because a neuron sits right on a corner or a jump of its curve."
        )
        footnote = f"The check moves it up and down by h = {NUDGE:.5f} and measures the loss. {verdict}"
        return Passage(
            f"Chain rule: {parameter_title(self.network, parameter)}", "", formula, [chained, check], footnote
        )
