"""An edit that puts another run in place of the current one."""

from nnsim.model.edits.change import Change
from nnsim.model.experiment import Experiment


class Replacement(Change):
    """The new experiment has a past of its own, so it gets no mark, and its timeline starts anew."""

    def __call__(self, before: Experiment) -> Experiment:
        return self.function(before)
