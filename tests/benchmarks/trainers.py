"""nnsim and its Python peers on the same job: float64, shuffled batches, plain SGD on the squared error.

Run as a module, it reads workloads as JSON and prints one trainer's epochs per second for each.
"""

import json
import sys
import warnings
from itertools import pairwise

from tests.benchmarks.workloads import LEARNING_RATE, Workload, epochs_per_second


def time_nnsim(job):
    import nnsim

    x, t = job.rows()
    if job.output == "identity":
        dataset = nnsim.Dataset(x, t, task="regression")
    else:
        dataset = nnsim.Dataset(x, t.argmax(axis=1) if t.shape[1] > 1 else t[:, 0] > 0)
    usual = {"optimizer": "sgd", "learning_rate": LEARNING_RATE, "batch_size": job.batch, "test_fraction": 0}
    network = nnsim.Network.create(job.shape, job.activation, job.output)
    experiment = nnsim.Experiment(network, dataset, nnsim.Settings(**usual | dict(job.settings)))
    return epochs_per_second(lambda epochs: nnsim.train(experiment, epochs), job.seconds)


def time_scikit_learn(job):
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    warnings.simplefilter("ignore", ConvergenceWarning)
    x, t = job.rows()

    def train(epochs):
        MLPRegressor(
            hidden_layer_sizes=job.shape[1:-1],
            activation=job.activation,
            solver="sgd",
            alpha=0,
            batch_size=job.batch,
            learning_rate_init=LEARNING_RATE,
            momentum=0,
            nesterovs_momentum=False,
            max_iter=epochs,
            n_iter_no_change=epochs,
            random_state=0,
        ).fit(x, t[:, 0])

    return epochs_per_second(train, job.seconds)


def time_pytorch(job):
    import torch

    torch.set_num_threads(1)
    x, t = map(torch.from_numpy, job.rows())
    activation = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}[job.activation]
    layers = [part for sizes in pairwise(job.shape) for part in (torch.nn.Linear(*sizes), activation())]
    model = torch.nn.Sequential(*layers[:-1]).double()
    optimizer = torch.optim.SGD(model.parameters(), LEARNING_RATE)

    def train(epochs):
        for _ in range(epochs):
            for rows in torch.randperm(job.points).split(job.batch):
                optimizer.zero_grad()
                (0.5 * torch.nn.functional.mse_loss(model(x[rows]), t[rows])).backward()
                optimizer.step()

    return epochs_per_second(train, job.seconds)


def time_jax(job):
    """The whole loop is under jit and scan. That needs batches of one size, so a short last batch is left out."""
    import jax

    jax.config.update("jax_enable_x64", True)
    x, t = map(jax.numpy.asarray, job.rows())
    activation = {"tanh": jax.numpy.tanh, "relu": jax.nn.relu}[job.activation]
    key, draw = jax.random.key(0), jax.nn.initializers.glorot_uniform()
    first = [(draw(key, sizes, float), jax.numpy.zeros(sizes[1])) for sizes in pairwise(job.shape)]
    used = job.points // job.batch * job.batch

    def loss(layers, y, targets):
        for w, b in layers[:-1]:
            y = activation(y @ w + b)
        w, b = layers[-1]
        return 0.5 * ((y @ w + b - targets) ** 2).sum() / len(y)

    def update(layers, batch):
        return jax.tree.map(lambda p, g: p - LEARNING_RATE * g, layers, jax.grad(loss)(layers, *batch)), None

    def epoch(number, layers):
        rows = jax.random.permutation(jax.random.fold_in(key, number), job.points)[:used].reshape(-1, job.batch)
        return jax.lax.scan(update, layers, (x[rows], t[rows]))[0]

    loop = jax.jit(lambda layers, epochs: jax.lax.fori_loop(0, epochs, epoch, layers))
    speed = epochs_per_second(lambda epochs: jax.block_until_ready(loop(first, epochs)), job.seconds)
    return speed * used / job.points


# For each trainer, the module that it needs.
TRAINERS = {
    "nnsim": ("nnsim", time_nnsim),
    "JAX": ("jax", time_jax),
    "scikit-learn": ("sklearn", time_scikit_learn),
    "PyTorch": ("torch", time_pytorch),
}

if __name__ == "__main__":
    _, measure = TRAINERS[sys.argv[1]]
    print(json.dumps([measure(Workload(**job)) for job in json.load(sys.stdin)["jobs"]]))
