"""Small experiments that several test files start from."""

from dataclasses import replace

import numpy as np

import nnsim
from nnsim.analysis.dense.comparing import KNOBS, portrait
from nnsim.analysis.families import family_named
from nnsim.analysis.still import still_frame
from nnsim.analysis.sweep import Sweep, run_sweep
from nnsim.cli.export import VIEWS
from nnsim.files.built_in import built_in_dataset
from nnsim.model.data.columns import MISSING, Column
from nnsim.model.data.dataset import Dataset
from nnsim.model.data.generators import generate, usual_recipe
from nnsim.model.dense.presets import experiment_for


def on(name, hidden=(4,), activation="tanh", count=None, noise=None, **settings):
    if name in ("iris", "penguins"):
        return experiment_for(built_in_dataset(name), hidden, activation, nnsim.Settings(**settings), standardise=True)
    given = {key: value for key, value in (("count", count), ("noise", noise)) if value is not None}
    dataset = generate(replace(usual_recipe(name), **given))
    return experiment_for(dataset, hidden, activation, nnsim.Settings(**settings))


def with_gaps(task="classification", own_split=False, **options):
    """Forty rows. Every third lacks its age, every fifth its height, and every fourth its soil."""
    rows, rng = np.arange(40), np.random.default_rng(0)
    x = np.column_stack([rng.uniform(20, 60, 40).round(2), rng.normal(170, 10, 40).round(1), rows % 4])
    target = Column("kind", ("low", "high")) if task == "classification" else Column("yield")
    t = (x[:, :1] > 40) * 1.0 if target.categories else x[:, :1] * 2
    x[::3, 0] = x[::5, 1] = np.nan
    columns = (Column("age"), Column("height"), Column("soil", ("clay", "loam", "sand", MISSING)))
    split = {"test": rows >= 26, "test_share": 0.35, "split_by": "column"} if own_split else {}
    dataset = Dataset.of_columns(task, columns, (target,), x, t, fills=(0.0,) * 3, name="Plots", **split)
    return experiment_for(dataset.filling_gaps(), (4,), standardise=True, **options)


def mazur():
    """Matt Mazur's "A Step by Step Backpropagation Example"."""
    weights = [[[0.15, 0.25], [0.20, 0.30]], [[0.40, 0.50], [0.45, 0.55]]]
    network = nnsim.Network(weights, [[0.35, 0.35], [0.60, 0.60]], ["sigmoid", "sigmoid"]).locked(biases=True)
    dataset = nnsim.Dataset([[0.05, 0.10]], [[0.01, 0.99]], task="regression")
    return nnsim.Experiment(network, dataset, nnsim.Settings(optimizer="sgd", learning_rate=0.5, test_fraction=0))


def perceptron(weights=(-0.46, 0.49), bias=0.0):
    """With the default weights, only the first point is wrong."""
    network = nnsim.Network([[[weights[0]], [weights[1]]]], [[bias]], ["step"])
    dataset = nnsim.Dataset([[2, 1], [-2, 2], [2, -2], [1, -2], [0, 2]], [1, 1, 0, 0, 1])
    settings = nnsim.Settings(optimizer="sgd", learning_rate=0.1, batch_size=1, shuffle=False, test_fraction=0)
    return nnsim.Experiment(network, dataset, settings)


DENSE_FIGURES = [name for name in VIEWS if name in (*family_named("dense").views, "window")]


def sweep_of(experiment, knob, *others):
    return Sweep(experiment, KNOBS[knob], *others)


def swept(experiment, knob, *others):
    view = still_frame(experiment).view
    *_, done = run_sweep(sweep_of(experiment, knob, *others), lambda run, side: portrait(run, view, side))
    return done
