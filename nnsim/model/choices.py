"""What the activations, losses and optimizers are called, and what each is for."""

from typing import NamedTuple


class Choice(NamedTuple):
    title: str
    hint: str
    basic: bool = True  # menus show the basics first, and the rest under More


ACTIVATIONS = {
    "step": Choice("Step", "1 if a is above 0, else 0: the neuron fires or it does not."),
    "identity": Choice("Identity", "Passes a on unchanged, so the layer stays linear."),
    "sigmoid": Choice("Sigmoid", "A smooth step from 0 to 1."),
    "tanh": Choice("Tanh", "A smooth step from −1 to 1."),
    "relu": Choice("ReLU", "0 for a negative a, else a itself. The bend makes it non-linear."),
    "softmax": Choice("Softmax", "Turns the outputs into shares that add up to 1, one for each class."),
    "leaky_relu": Choice("Leaky ReLU", "Like ReLU, but 1% of a negative a gets through.", False),
    "elu": Choice("ELU", "Like ReLU, but it bends smoothly down to −1.", False),
    "softplus": Choice("Softplus", "A ReLU with a rounded corner: ln(1 + eᵃ).", False),
    "silu": Choice("SiLU", "a times sigmoid(a): a smooth ReLU with a small dip.", False),
    "gelu": Choice("GELU", "The smooth ReLU that language models use.", False),
    "sine": Choice("Sine", "sin a: a wave, good for patterns that repeat.", False),
}

LOSSES = {
    "cross_entropy": Choice("Cross-entropy", "Punishes confident wrong answers hardest."),
    "squared_error": Choice("Squared error", "Half the squared distance between output and target."),
    "perceptron": Choice("Perceptron", "Rosenblatt's rule: only mistakes change the weights."),
}

OPTIMIZERS = {
    "sgd": Choice("SGD", "Plain gradient descent: one step downhill for each batch."),
    "momentum": Choice("Momentum", "Keeps 90% of the last step, like a rolling ball."),
    "adam": Choice("Adam", "Momentum, with a step size of its own for each weight."),
    "nesterov": Choice("Nesterov", "Momentum that looks one step ahead.", False),
    "adagrad": Choice("AdaGrad", "Takes smaller steps for weights that have moved a lot.", False),
    "rmsprop": Choice("RMSProp", "Divides each step by the recent size of its gradient.", False),
}

INITIALISERS = {
    "glorot": Choice("Glorot", "Random, with a spread that suits the layer's size. Good for tanh."),
    "he": Choice("He", "Random and a little larger. Good for ReLU."),
    "small_random": Choice("Small random", "Random, between −0.1 and 0.1."),
    "zeros": Choice("Zeros", "Every weight starts at 0, so no neuron differs from its neighbour."),
    "constant": Choice("All 0.5", "Every weight starts at 0.5, so no neuron differs from its neighbour."),
    "uniform": Choice("Uniform", "Random, between −0.5 and 0.5.", False),
    "lecun": Choice("LeCun", "Normally distributed, with a variance of 1 over the number of inputs.", False),
}
