"""Many outputs for each row, as points on a plane."""

import numpy as np

from nnsim.analysis.bounds import Bounds
from nnsim.engine.names import Floats
from nnsim.model.notation import percent

_MOST_NEURONS = 256
_SKETCHED, _ROUNDS = 16, 5


def principal_plane(outputs: Floats, fitted: int, like: Floats | None) -> tuple[Floats, Floats]:
    """(neurons, rows) as (rows, 2), and each of the two components' share of the variance.

    The components come from the first `fitted` rows. Their signs are free, so they are turned to resemble `like`.
    """
    outputs = np.nan_to_num(outputs).clip(-1e100, 1e100)
    centred = outputs - outputs[:, :fitted].mean(axis=1, keepdims=True)
    total = float(np.square(centred[:, :fitted]).sum())
    if len(centred) > _MOST_NEURONS:  # subspace iteration finds a few directions that hold the first two
        basis = centred[:, np.arange(_SKETCHED) * fitted // _SKETCHED]
        for _ in range(_ROUNDS):
            basis = np.linalg.qr(centred[:, :fitted] @ (centred[:, :fitted].T @ basis))[0]
        centred = basis.T @ centred
    centred = np.vstack([centred, 0 * centred]) if len(centred) == 1 else centred
    variances, directions = np.linalg.eigh(centred[:, :fitted] @ centred[:, :fitted].T)
    places = centred.T @ directions[:, :-3:-1]
    reference = np.arange(fitted)[:, None] if like is None else like[:fitted]
    places *= np.where((places[:fitted] * reference).sum(axis=0) < 0, -1, 1)
    return places, variances[:-3:-1].clip(min=0) / max(total, 1e-300)


def component_titles(layer: str, shares: Floats) -> tuple[str, str]:
    across, up = (f"{layer}: component {k + 1}, {percent(float(part))} of the spread" for k, part in enumerate(shares))
    return across, up


def framing(places: Floats) -> Bounds:
    """With a margin."""
    low, high = places.min(axis=0), places.max(axis=0)
    has_extent = high - low > 1e-9 * np.maximum(np.abs(high), 1e-3)
    margin = np.where(has_extent, 0.1 * (high - low), np.maximum(1, np.abs(high)))
    (left, bottom), (right, top) = (low - margin).tolist(), (high + margin).tolist()
    return Bounds(left, right, bottom, top)
