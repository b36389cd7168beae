"""What the lessons on training say is so. Goals are reached here the way their hints describe."""

from pathlib import Path

import numpy as np
import pytest

import nnsim
from nnsim.analysis.dense.comparing import KNOBS
from nnsim.analysis.dense.health import examine
from nnsim.analysis.dense.signals import signals_of
from nnsim.analysis.dense.walkthrough.example import work_through
from nnsim.analysis.dense.walkthrough.stages import stages_of
from nnsim.analysis.sweep import SUCCESS, Sweep
from nnsim.analysis.walkthrough.learning import learn_from
from nnsim.files.experiment_file import read_document
from nnsim.lessons.checking import checked_row
from nnsim.lessons.goals import check_goal
from nnsim.lessons.reading import parse_lesson
from nnsim.model.dense import layers
from nnsim.model.edits import weights
from nnsim.model.edits.settings import configure
from nnsim.model.evaluation import assess
from nnsim.model.task import Record
from tests.lessons.course import accuracy, finished, lesson, loss, meets_goal, start


def path(experiment, steps):
    """The parameters before the first step and after each one."""
    return np.array([nnsim.train(experiment, epochs).network.parameters for epochs in range(steps + 1)])


def losses(experiment, steps):
    return nnsim.train(experiment, steps).progress.history[:, Record.train_loss]


def findings(experiment):
    return {finding.key for finding in examine(assess(experiment)).findings}


def test_from_zeros_every_weight_stays_at_zero():
    trained = finished(start("symmetry", 1, "Every weight stays at 0"))
    assert not any(layer.any() for layer in trained.network.weights)


def test_equal_neurons_move_but_stay_copies():
    trained = finished(start("symmetry", 2, "they stay copies"))
    hidden = trained.network.weights[0]
    assert np.ptp(hidden, axis=1).max() < 1e-6 < np.abs(hidden - 0.5).min()
    assert accuracy(trained) < 0.75


def test_small_random_weights_get_there_after_a_long_plateau():
    first = start("symmetry", 3, "need hundreds of epochs")
    assert loss(nnsim.train(first, 200)) > 0.97 * loss(first)
    assert accuracy(finished(first)) > 0.97


def test_glorot_meets_the_goal_and_the_earlier_starts_do_not():
    first = start("symmetry", 4, "Small random is too slow")
    inits = ("zeros", "constant", "small_random", "glorot")
    met = [meets_goal("symmetry", 4, finished(weights.new_weights(first, init, 0))) for init in inits]
    assert met == [False, False, False, True]


def test_over_twenty_seeds_only_glorot_succeeds():
    sweep = Sweep(start("symmetry", 5, "All or nearly all with Glorot"), KNOBS["init"], KNOBS["init"].usual, 20, 500)
    successes = {
        init: sum(accuracy(finished(sweep.start(init, seed))) >= SUCCESS for seed in range(20)) for init in sweep.values
    }
    assert successes["zeros"] == 0 and successes["small_random"] <= 2 and successes["glorot"] >= 17


def test_the_hand_calculation_has_mazurs_numbers():
    worked = work_through(start("backpropagation", 1, "Matt Mazur"), 0)
    hidden, output = worked.layers
    quoted = {
        2: [*hidden.y, output.a[0], output.y[0]],
        3: [worked.loss, output.delta[0]],
        4: [*output.delta, hidden.delta[0]],
        5: [output.gradient[0, 0], worked.after.network.weights[1][0, 0]],
    }
    for step, numbers in quoted.items():
        for number in numbers:
            start("backpropagation", step, f"{number:.4f}".replace("-", "−"))
    assert worked.loss == pytest.approx(0.298371109)


def test_next_in_the_walkthrough_shows_the_answer_to_each_question():
    stages = stages_of(start("backpropagation", 1), by_neuron=False)
    following = [stages[step.view.walk + 1][:2] for step in lesson("backpropagation").steps if step.question]
    assert following == [("forward", 1), ("backward", 1), ("backward", 0), ("update", 1)]


def test_one_update_gains_little_and_ten_thousand_reach_the_targets():
    first = start("backpropagation", 6, "from 0.298 to 0.291")
    once = learn_from(first, first.dataset.ids[0])
    assert round(loss(once), 3) == 0.291
    trained = finished(once)
    assert trained.progress.updates == 10_000
    assert round(loss(trained), 6) == 0.000035
    assert trained.predict([[0.05, 0.1]])[0] == pytest.approx([0.01, 0.99], abs=0.01)
    assert meets_goal("backpropagation", 6, trained)


def test_steps_shrink_on_the_way_to_the_bottom_of_the_valley():
    first = start("learning-rate", 2, "the steps get shorter")
    assert first.updates_per_epoch == 1
    assert (np.diff(np.hypot(*np.diff(path(first, 12), axis=0).T)) < 0).all()
    assert nnsim.train(first, 200).network.parameters == pytest.approx([0.6, 0.5], abs=0.1)


def test_a_tenth_of_the_rate_needs_ten_times_the_steps():
    slow, usual = start("learning-rate", 3, "about 200 steps"), start("learning-rate", 2)
    assert max(losses(slow, 200)[-1], losses(usual, 20)[-1]) < 0.05 < 0.1 < losses(slow, 100)[-1]
    assert nnsim.train(slow, 100).network.parameters == pytest.approx(path(usual, 10)[-1], abs=0.05)


def test_a_large_rate_zigzags_and_still_arrives():
    first = start("learning-rate", 4, "A zigzag")
    across = np.diff(path(first, 10)[:, 0])
    assert (across[1:] * across[:-1] < 0).all()
    assert (np.diff(losses(first, 30)) < 0).all() and losses(first, 30)[-1] < 0.05


def test_a_rate_of_one_diverges():
    rising = losses(start("learning-rate", 5, "diverges"), 20)
    assert (np.diff(rising) > 0).all() and rising[-1] > 100 * rising[0]


def test_rates_about_halfway_reach_the_bottom_in_three_steps():
    first, rates = start("learning-rate", 6, "about halfway"), (0.1, 0.3, 0.5, 0.6, 0.85)
    met = [meets_goal("learning-rate", 6, nnsim.train(configure(first, learning_rate=rate), 3)) for rate in rates]
    assert met == [False, False, True, True, False]
    assert losses(configure(first, learning_rate=0.55), 1)[-1] < 0.1 * loss(first)


def over_seeds(experiment, **settings):
    """The lesson's own first weights come first."""
    return [finished(configure(weights.new_weights(experiment, seed=seed), **settings)) for seed in range(5)]


def test_the_large_network_learns_its_eighteen_points_by_heart():
    trained = start("overfitting", 2, "above 0.4 on the validation points")
    dataset = trained.dataset
    assert (dataset.train_count, dataset.validation_count, dataset.test_count) == (18, 36, 36)
    assert trained.network.parameters.size == 673
    assert all(loss(run) < 0.02 and nnsim.evaluate(run).validation_loss > 0.4 for run in over_seeds(trained))


def test_the_validation_loss_falls_and_then_rises():
    for run in over_seeds(start("overfitting", 3, "Then it rises")):
        curve = run.progress.history[:, Record.validation_loss]
        assert min(curve[0], curve[-1]) > 2 * curve.min()


def test_ten_times_the_points_keep_the_two_losses_close():
    for run in over_seeds(start("overfitting", 4, "180 training points")):
        assert run.dataset.train_count == 180
        assert nnsim.evaluate(run).validation_loss < min(2 * loss(run), 0.2)


def test_one_penalty_is_too_weak_one_too_strong_and_one_right():
    overfitted = start("overfitting", 5, "Try 0.001, 0.01 and 0.1")
    tries = [over_seeds(overfitted, l2=l2) for l2 in (0.001, 0.01, 0.1)]
    assert [meets_goal("overfitting", 5, runs[0]) for runs in tries] == [False, True, False]
    for weak, right, strong in zip(*tries, strict=True):
        assert min((weak, right, strong), key=lambda run: nnsim.evaluate(run).validation_loss) is right
        assert loss(overfitted) < loss(right) < loss(strong) / 2


def test_going_back_to_the_star_and_typing_a_penalty_is_not_training_with_one():
    first = weights.replay(overfitted := start("overfitting", 5))
    history = overfitted.progress.history
    early = nnsim.train(first, int(history[history[:, Record.validation_loss].argmin(), Record.epoch]))
    verdict = check_goal(lesson("overfitting"), 4, configure(early, l2=0.01))
    assert [criterion.is_met for criterion in verdict.criteria] == [True, False]


def test_the_validation_loss_flatters_the_chosen_network_a_little():
    for run in over_seeds(start("overfitting", 6, "can flatter your network"), l2=0.01):
        metrics = nnsim.evaluate(run)
        assert metrics.validation_loss < metrics.test_loss < 2 * metrics.validation_loss


def test_work_on_the_lesson_without_validation_points_keeps_its_own_steps_and_goal():
    file = Path(__file__).with_name("overfitting-in-five-steps.nnsim")
    work = read_document(file).work
    assert check_goal(parse_lesson(work.lesson), 3, work.experiments[3]).is_met
    assert "with 5 steps, not 6" in checked_row(lesson("overfitting"), file)[2]


def test_three_narrow_layers_beat_one_wide_one_on_the_spirals():
    wide, deep = start("depth", 1, "161 parameters"), start("depth", 2, "161 parameters")
    assert wide.network.parameters.size == deep.network.parameters.size == 161
    wides, deeps = ([accuracy(finished(weights.new_weights(e, seed=seed))) for seed in range(3)] for e in (wide, deep))
    assert np.median(wides) < 0.85 and np.median(deeps) > 0.93


def test_the_last_hidden_layer_has_pulled_the_spirals_apart():
    trained = start("depth", 3, "pulled to different sides")
    points = signals_of(trained.network, trained.dataset.inputs).outputs[3].T
    rows, labels = np.column_stack([points, np.ones(len(points))]), trained.dataset.labels
    assert points.shape[1] == 2
    assert ((rows @ np.linalg.lstsq(rows, labels)[0] > 0.5) == labels).mean() > 0.95


def test_gradients_vanish_under_sgd_and_adam_hides_it():
    plain, adam = start("depth", 4, "less than a thousandth"), start("depth", 5, "start just as small")
    vitals = examine(assess(plain)).vitals
    assert plain.network == adam.network and sum(plain.network.sizes[1:-1]) == 48
    assert vitals[0].gradient < vitals[-1].gradient / 1000
    assert accuracy(finished(plain)) < 0.6 and accuracy(finished(adam)) > 0.9


def test_a_huge_rate_kills_relus_and_a_lower_one_does_not():
    first = start("depth", 6, "Try a rate of 0.01")
    careful = finished(configure(first, learning_rate=0.01))
    assert "dead" in findings(finished(first))
    assert "dead" not in findings(careful) and accuracy(careful) > 0.97


def test_tanh_cures_the_deep_network():
    stuck = finished(start("depth", 7, "With tanh"))
    assert not meets_goal("depth", 7, stuck)
    assert meets_goal("depth", 7, finished(weights.replay(layers.set_activation(stuck, None, "tanh"))))
