"""What is remembered from one launch to the next."""

import contextlib
from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec

from nnsim.errors import NnsimError
from nnsim.files.atomic import replacing
from nnsim.session.folders import settings_folder

TEXT_SIZES = (0.85, 1.0, 1.15, 1.3, 1.5, 1.75, 2.0)
_MOST_RECENT = 8


class Preferences(msgspec.Struct):
    theme: Literal["system", "light", "dark", "contrast"] = "system"
    text_size: Annotated[float, msgspec.Meta(ge=TEXT_SIZES[0], le=TEXT_SIZES[-1])] = 1.0
    decimals: Annotated[int, msgspec.Meta(ge=0, le=12)] = 2
    student: str = ""
    folder: str = ""
    recent: list[str] = []
    presented: list[str] = msgspec.field(default_factory=lambda: ["lesson", "picture", "network", "boundary", "loss"])
    families_met: list[str] = msgspec.field(default_factory=lambda: ["dense"])  # their main view joined `presented`
    geometry: bytes = b""
    splits: dict[str, list[Annotated[int, msgspec.Meta(ge=0, le=100_000)]]] = {}

    @classmethod
    def load(cls) -> Self:
        try:
            return msgspec.json.decode((settings_folder() / "preferences.json").read_bytes(), type=cls)
        except OSError, ValueError, msgspec.DecodeError, RecursionError:
            return cls()

    def store(self) -> None:
        """Preferences are not worth a complaint where they cannot be kept."""
        with contextlib.suppress(OSError, NnsimError, UnicodeError):
            settings_folder().mkdir(parents=True, exist_ok=True)
            with replacing(settings_folder() / "preferences.json") as scratch:
                scratch.write_bytes(msgspec.json.encode(self))

    def remember(self, file: Path) -> None:
        """As one that was opened or saved."""
        self.recent = list(dict.fromkeys([str(file), *self.recent]))[:_MOST_RECENT]
        self.folder = str(file.parent)
        self.store()
