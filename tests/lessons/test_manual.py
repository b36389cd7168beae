"""docs/teaching.md agrees with the program."""

import re
from dataclasses import fields
from pathlib import Path

from nnsim import Settings
from nnsim.analysis.controls import CONTROLS, GROUPS
from nnsim.analysis.families import VIEWS
from nnsim.files.schema import ViewSection
from nnsim.lessons.goals import check_goal
from nnsim.lessons.reading import SILENCEABLE, built_in_lessons, parse_lesson
from nnsim.lessons.schema import Goal, LessonStep, StepSetup

PAGE = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text("utf-8")


def test_the_example_opens_and_its_solution_meets_its_goal():
    lesson = parse_lesson(re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1])
    assert not check_goal(lesson, 0, lesson.experiment(0)).is_met
    assert check_goal(lesson, 0, lesson.solution(0)).is_met


def test_the_table_lists_the_course():
    listed = re.findall(r"^\| \d+ \| `(.+?)` \| (.+?) \|", PAGE, re.MULTILINE)
    assert listed == [(lesson.name, lesson.title) for lesson in built_in_lessons()]


def test_the_reference_has_every_name_that_a_step_can_use():
    names = {*VIEWS, *CONTROLS, *GROUPS, *SILENCEABLE, *(field.name for field in fields(Settings))}
    names |= {name for section in (LessonStep, Goal, StepSetup, ViewSection) for name in section.__struct_fields__}
    for_pictures = {"filter", "draw", "pictures", "augmentation", "shift", "turn", "spot", "saliency"}
    assert {name for name in names if f"`{name}`" not in PAGE} == for_pictures
