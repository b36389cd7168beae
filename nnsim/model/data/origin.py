"""The table that a data set was read from, as far as predicting for another table needs it."""

from typing import NamedTuple


class Origin(NamedTuple):
    """Places are columns of that table, from 0."""

    width: int | None  # None where a file of format 1 does not tell what came after the columns in use
    inputs: tuple[int, ...]
    targets: tuple[int, ...]
    units: tuple[str, ...] | None = None  # of each input, and empty for plain numbers; None if they are not known
    texts: tuple[int, ...] = ()  # the columns that held no numbers

    @classmethod
    def plain(cls, inputs: int, targets: int) -> Origin:
        """The inputs, then the targets, and nothing else."""
        return cls(inputs + targets, tuple(range(inputs)), tuple(range(inputs, inputs + targets)))

    def fits(self, inputs: int) -> bool:
        places = (*self.inputs, *self.targets)
        return (
            len(self.inputs) == inputs
            and (self.width is not None or bool(self.targets))
            and (self.units is None or len(self.units) == inputs)
            and len(set(places)) == len(places)
            and all(place >= 0 and (self.width is None or place < self.width) for place in (*places, *self.texts))
        )

    def has_room(self, width: int) -> bool:
        """Whether a table of that many columns can have this layout."""
        return width > max((*self.inputs, *self.targets)) if self.width is None else width == self.width

    def without_targets(self) -> Origin:
        def moved(places: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(p - sum(target < p for target in self.targets) for p in places if p not in self.targets)

        width = None if self.width is None else self.width - len(self.targets)
        return Origin(width, moved(self.inputs), (), self.units, moved(self.texts))
