"""The loss, the accuracy and the health of the experiment on show, kept up with it."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject

from nnsim.analysis.health import Health
from nnsim.model.evaluation import Assessment, assess
from nnsim.model.experiment import Experiment
from nnsim.session.background import Job

_QUICK_NANOSECONDS = 1_500_000
_HEALTH_DELAY = 250
# Milliseconds. With the trainer on one core, an edit's own picture needs the other first.
_AFTER_THE_PICTURE = 25


class Measures(QObject):
    """`arrived` is called when a result comes from the background."""

    def __init__(self, parent: QObject, arrived: Callable[[], None]) -> None:
        super().__init__(parent)
        self.assessment: Assessment | None = None
        self.health: Health | None = None
        self._arrived = arrived
        self._assessed: Experiment | None = None
        self._examined: Assessment | None = None
        self._assessing = Job(self, self._take_assessment)
        self._examining = Job(self, self._take_health)

    def follow(self, experiment: Experiment, steady: bool, examine: Callable[[Assessment], Health] | None) -> None:
        """`steady` says that only training has changed the experiment, so older results may stay for now.

        Without `examine`, nobody needs the health.
        """
        if experiment is not self._assessed:
            self._assessed = experiment
            if len(experiment.dataset) * experiment.network.forward_cost < _QUICK_NANOSECONDS:
                self._assessing.cancel()
                self.assessment = assess(experiment)
            else:
                self.assessment = self.assessment if steady else None
                self._assessing.start(
                    lambda: [assess(experiment)], steady=steady, delay=0 if steady else _AFTER_THE_PICTURE
                )
        if examine is None or (assessment := self.assessment) is None:
            self._examining.cancel()
            self.health = self._examined = None
        elif assessment is not self._examined:
            self._examined, steady = assessment, steady and self._examined is not None

            def work() -> Iterator[Health]:
                yield examine(assessment)

            if not steady and len(experiment.dataset) * experiment.network.forward_cost < _QUICK_NANOSECONDS:
                self._examining.cancel()
                self.health = examine(assessment)
            else:
                self.health = self.health if steady else None
                self._examining.start(work, steady=steady, delay=_HEALTH_DELAY if steady else 0)

    def forget(self) -> None:
        """While the experiment on show cannot be measured yet."""
        self._assessing.cancel()
        self._examining.cancel()
        self.assessment = self.health = self._assessed = self._examined = None

    def _take_assessment(self, assessment: Assessment) -> None:
        self.assessment = assessment
        self._arrived()

    def _take_health(self, health: Health) -> None:
        self.health = health
        self._arrived()
