"""The three matrix products of a layer. W is (inputs, neurons); signals are (neurons, samples).

Small layers use plain loops, because a call to BLAS costs more than their arithmetic.
"""

import numpy as np

from nnsim.engine.compiler import counting, inlined, summing
from nnsim.engine.names import Floats

BLAS_FROM = 1500  # multiplications in one product


@counting
def _blas(left: Floats, right: Floats, out: Floats) -> None:
    np.dot(left, right, out)


@inlined
def weighted_sums(w: Floats, b: Floats, y: Floats, a: Floats) -> None:
    """A = WᵀY + B"""
    inputs, neurons = w.shape
    samples = y.shape[1]
    if w.size * samples >= BLAS_FROM:
        _blas(w.T, y, a)
        for j in range(neurons):
            bias = b[0, j]
            for s in range(samples):
                a[j, s] += bias
        return
    for j in range(neurons):
        bias = b[0, j]
        for s in range(samples):
            a[j, s] = bias
        for i in range(inputs):
            weight = w[i, j]
            for s in range(samples):
                a[j, s] += weight * y[i, s]


@inlined
def pass_back(w: Floats, delta: Floats, blame: Floats) -> None:
    """∂loss/∂Y of the layer before = WΔ"""
    inputs, neurons = w.shape
    samples = delta.shape[1]
    if w.size * samples >= BLAS_FROM:
        _blas(w, delta, blame)
        return
    for i in range(inputs):
        weight = w[i, 0]
        for s in range(samples):
            blame[i, s] = weight * delta[0, s]
        for j in range(1, neurons):
            weight = w[i, j]
            for s in range(samples):
                blame[i, s] += weight * delta[j, s]


@summing
def layer_gradient(y: Floats, delta: Floats, of_w: Floats, of_b: Floats) -> None:
    """∂loss/∂W = YΔᵀ and ∂loss/∂B = ΣΔ, summed over the samples."""
    inputs, neurons = of_w.shape
    samples = delta.shape[1]
    for j in range(neurons):
        total = 0.0
        for s in range(samples):
            total += delta[j, s]
        of_b[0, j] = total
    if of_w.size * samples >= BLAS_FROM:
        _blas(y, delta.T, of_w)
        return
    for i in range(inputs):
        for j in range(neurons):
            total = 0.0
            for s in range(samples):
                total += y[i, s] * delta[j, s]
            of_w[i, j] = total
