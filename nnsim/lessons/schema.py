"""The layout of a lesson's TOML file."""

from typing import Annotated, Literal

import msgspec

from nnsim.files.schema import Count, DataSection, EncodingSection, NetworkSection, Section, ViewSection

VERSION = 1
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Amount = Annotated[float, msgspec.Meta(ge=0)]


class Variation(Section):
    """Each part replaces the one that it varies, and a part that is left out stays as it is."""

    encoding: EncodingSection | None = None
    network: NetworkSection | None = None
    settings: dict[str, str | int | float | bool] | None = None
    train: Count = 0  # epochs to train for straight away


class StepSetup(Variation):
    """A step's experiment. It varies the set-up before it."""

    data: DataSection | None = None


class Solution(Variation):
    text: str = ""


LESSON_FAMILY = "dense"  # the one that a step can hold


class Goal(Section):
    """Accuracies and `least_epochs` are the least to reach, and everything else is the most that is allowed."""

    accuracy: Share | None = None
    validation_accuracy: Share | None = None
    test_accuracy: Share | None = None
    loss: Amount | None = None
    validation_loss: Amount | None = None
    test_loss: Amount | None = None
    neurons: Count | None = None  # in all hidden layers together
    layers: Count | None = None  # hidden ones
    inputs: Count | None = None
    epochs: Count | None = None
    least_epochs: Count | None = None  # so that an early moment of the run does not count


class Question(Section):
    text: str
    kind: Literal["predict", "explain"] = "explain"
    answer: str = ""  # shown on request, once the student has written theirs


class LessonStep(Section):
    title: str
    text: str = ""
    picture: str = ""
    show: list[str] = []
    hide: list[str] = []
    lock: list[str] = []
    highlight: list[str] = []
    silence: list[str] = []
    hint: str = ""
    question: Question | None = None
    goal: Goal | None = None
    view: ViewSection | None = None
    experiment: StepSetup | None = None  # None goes on with what the student made of the step before
    solution: Solution | None = None


class Script(Section, kw_only=True):
    version: int = 0  # written out always, so that its default never applies to a saved file
    title: str
    summary: str = ""
    step: Annotated[list[LessonStep], msgspec.Meta(min_length=1, max_length=200)]
