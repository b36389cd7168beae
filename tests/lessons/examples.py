"""Small lessons, and students' files for them."""

from nnsim.files.document import Document, Work
from nnsim.files.experiment_file import write_document
from nnsim.lessons.reading import parse_lesson

GATES = """\
version = 1
title = "Gates"

[[step]]
title = "AND"
text = "Make an **AND** gate – with w₁, w₂ and b."
lock = ["all_data", "shape", "activation"]
hint = "Lower the bias."
goal = { accuracy = 1.0 }
view = { neuron = [0, 0], bounds = [-1, 2, -1, 2] }

[step.experiment]
data = { source = "and" }
network = { activations = ["step"], weights = [[[1], [1]]], biases = [[0.5]] }
settings = { test_fraction = 0 }

[step.solution]
text = "A bias of −1.5 does it."
network = { activations = ["step"], weights = [[[1], [1]]], biases = [[-1.5]] }

[[step]]
title = "Why?"
question = { text = "Why does it work?", answer = "Only two ones clear the hurdle." }
"""


def moons(goal, lock=(), hidden=(4,), activation="tanh", validation=0):
    """A lesson of one step."""
    return parse_lesson(f"""
title = "Moons"
[[step]]
title = "Fit them"
lock = {list(lock)}
goal = {{ {goal} }}
[step.experiment]
data = {{ source = "moons", count = 60, noise = 0.1 }}
network = {{ hidden = {list(hidden)}, activations = {[activation] * len(hidden) + ["sigmoid"]} }}
settings = {{ learning_rate = 0.05, test_fraction = 0.3, validation_fraction = {validation} }}
""")


def hand_in(path, lesson, experiments, answers=None, student="Student 1"):
    work = Work(lesson.text, student, 0, experiments, answers or {})
    write_document(Document(lesson.experiment(0), work=work), path)
    return path
