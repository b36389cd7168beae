"""An edit with its arguments, waiting for an experiment."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Concatenate, Self

from nnsim.model.edits.titles import edit_title
from nnsim.model.experiment import Experiment
from nnsim.model.progress import Mark

_MOST_MARKS = 200
_KNOWN: dict[object, tuple[str, str, bool]] = {}


def edit[Edit: Callable[..., Experiment[Any]]](
    control: str, edit_id: str, cosmetic: bool = False
) -> Callable[[Edit], Edit]:
    """Name an edit: the control whose lock forbids it, and its id in `TITLES`.

    A cosmetic edit does not change what training does.
    """

    def register(function: Edit) -> Edit:
        _KNOWN[function] = control, edit_id, cosmetic
        return function

    return register


@dataclass(frozen=True)
class Change:
    function: Callable[[Experiment[Any]], Experiment[Any]]
    control: str
    id: str
    cosmetic: bool = False
    gesture: object = None  # changes in a row with an equal gesture are one step to undo

    @property
    def title(self) -> str:
        return edit_title(self.id)

    def within(self, gesture: object) -> Self:
        return replace(self, gesture=gesture)

    def __call__(self, before: Experiment) -> Experiment:
        """The edited experiment, with a mark on its timeline if training has begun."""
        after = self.function(before)
        if after == before:
            return before
        return after if self.cosmetic else marked(after, Mark(before.exact_epoch, self.id))


def marked(experiment: Experiment, mark: Mark) -> Experiment:
    """With a mark on its timeline, if training has begun. A run of like edits shares one."""
    marks = experiment.progress.marks
    is_repeat = marks and marks[-1].what == mark.what and mark.epoch <= 1.02 * marks[-1].epoch + 1
    if is_repeat or not experiment.progress.updates:
        return experiment
    marks = (*marks[:1], *marks[1:][2 - _MOST_MARKS :], mark)
    return experiment.changed(progress=experiment.progress.changed(marks=marks))


def change[**Arguments](
    function: Callable[Concatenate[Experiment[Any], Arguments], Experiment[Any]],
    /,
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Change:
    return Change(lambda experiment: function(experiment, *args, **kwargs), *_KNOWN[function])
