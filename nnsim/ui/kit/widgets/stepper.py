"""A count to type, between a minus and a plus."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from nnsim.ui.kit.theme import font, px
from nnsim.ui.kit.widgets.boxes import row
from nnsim.ui.kit.widgets.buttons import Button, small
from nnsim.ui.kit.widgets.number_field import NumberField
from nnsim.ui.kit.widgets.text import CENTRE


class Stepper(QWidget):
    """For the `things` in a layer, such as "neuron". `wanted` gets the count that the user asks for."""

    def __init__(self, thing: str, wanted: Callable[[float], object]) -> None:
        super().__init__()
        self._count = 0

        def step(by: float) -> None:
            wanted(float(self._count + round(by)))

        hint = f"Remove a {thing}. With the last one, the layer goes."
        self.fewer = small(Button(f"Remove a {thing}", hint, lambda: step(-1), "minus", "quiet"))
        self.more = small(Button(f"Add a {thing}", f"Add a {thing} to this layer.", lambda: step(1), "plus", "quiet"))
        hint = f"The number of {thing}s in this layer."
        self.field = NumberField(f"{thing.capitalize()}s", hint, wanted, "00", step)
        self.field.setAlignment(CENTRE)
        self.field.setFont(font(12.5, bold=True))
        self.field.setFixedSize(px(28), px(20))
        self.field.setStyleSheet("QLineEdit { padding: 0; } QLineEdit:!focus:!hover { border-color: transparent; }")
        self.setLayout(row(self.fewer, self.field, self.more, gap=0))

    def show_count(self, count: int) -> None:
        self._count = count
        self.field.show_value(str(count))
