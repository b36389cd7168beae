"""Reading a lesson. Each fault is told with its step and its field."""

import contextlib
import io
import re
import tomllib
from dataclasses import replace
from importlib.resources import files
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from xml.etree import ElementTree

import msgspec

from nnsim.analysis import notices
from nnsim.analysis.controls import CONTROLS, GROUPS
from nnsim.analysis.families import VIEWS, all_families
from nnsim.analysis.view_state import ViewState
from nnsim.errors import NnsimError
from nnsim.files.atomic import PathLike
from nnsim.lessons.goals import criteria_of
from nnsim.lessons.lesson import Lesson, fault_at, untrained, varied
from nnsim.lessons.schema import VERSION, Script
from nnsim.model.limits import Limit
from nnsim.model.value import one_of

LESSON_BYTES, _PICTURE_BYTES = Limit(5_000_000, "bytes in a lesson"), Limit(10_000_000, "bytes in a picture")
_GENERATED_ROWS = Limit(2_000_000, "generated points in all the steps of a lesson together")
_WEIGHTS = Limit(10_000_000, "weights in all the steps of a lesson together")
# tomllib's time and memory grow with the square of a key's length in parts.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){40}""")
_PARTS = (*VIEWS, *CONTROLS, *GROUPS)
SILENCEABLE = tuple(dict.fromkeys((*notices.KEYS, *(key for family in all_families() for key in family.health.keys))))
_NAMES = {
    "show": tuple(VIEWS),
    "hide": _PARTS,
    "lock": (*CONTROLS, *GROUPS),
    "highlight": _PARTS,
    "silence": SILENCEABLE,
}


class Listing(NamedTuple):
    name: str
    title: str
    summary: str
    steps: int


def built_in_folder() -> Path:
    return Path(str(files("nnsim.resources") / "lessons"))


def _built_in_files() -> dict[str, Path]:
    """The number that begins a file's name only sets the order."""
    return {file.stem.partition("-")[2]: file for file in sorted(built_in_folder().glob("*.toml"))}


def built_in_lessons() -> list[Listing]:
    scripts = {name: tomllib.loads(file.read_text("utf-8")) for name, file in _built_in_files().items()}
    return [Listing(name, s["title"], s.get("summary", ""), len(s["step"])) for name, s in scripts.items()]


def _syntax_fault(text: str, error: ValueError) -> str:
    found = re.search(r"line (\d+)", str(error))
    rows = [row.strip() for row in text.split("\n")[: int(found[1]) if found else None]]
    step = sum(row.partition("#")[0].replace(" ", "") == "[[step]]" for row in rows)
    key = re.match(r"([\w.]{1,40}) *=", rows[-1]) if found else None
    lead = ", ".join([f"Step {step}"] * bool(step) + ([f"`{key[1]}`"] if key else []))
    return f"{f'{lead}: it' if lead else 'It'} is not valid TOML. {error}."


def parse_script(text: str) -> Script:
    LESSON_BYTES.check(len(text))
    if _DEEP_KEY.search(text):
        raise NnsimError("Its tables are nested too deeply.")
    try:
        raw = tomllib.loads(text)
    except ValueError as error:
        raise NnsimError(_syntax_fault(text, error)) from None
    except RecursionError:
        raise NnsimError("Its lists are nested too deeply.") from None
    if isinstance(version := raw.get("version"), int) and version > VERSION:
        raise NnsimError(f"A newer nnsim wrote it, in format {version}. Update nnsim to open it.")
    try:
        return msgspec.convert(raw, Script)
    except msgspec.ValidationError as error:
        fault, _, where = str(error).partition(" - at `$")
        fault = fault.replace("Object contains unknown field", "There is no field").replace(
            "Object missing required", "It needs the"
        )
        step_field = re.fullmatch(r"\.step\[(\d+)\]\.?(.*)`", where)
        place = [f"Step {int(step_field[1]) + 1}", step_field[2]] if step_field else ["", where.strip(".`")]
        lead = ", ".join(filter(None, [place[0], place[1] and f"`{place[1]}`"]))
        raise NnsimError(f"{lead}{': ' * bool(lead)}{fault}.") from None


def _check_svg(content: bytes) -> None:
    """Qt's renderer would follow an image or a style sheet to any file on the computer."""
    parts = [part for _, part in ElementTree.iterparse(io.BytesIO(content), ("start", "pi"))]
    names = [(part.tag if isinstance(part.tag, str) else part.text or "").lower() for part in parts]
    if any(name.endswith("image") or name.startswith("xml-stylesheet") for name in names):
        raise NnsimError("An SVG picture must not include other images or style sheets.")
    if not any(name.rpartition("}")[2] == "svg" for name in names):
        raise ValueError


def _picture(name: str, folder: Path) -> bytes:
    # The name is also where the picture goes when the lesson is saved elsewhere.
    if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
        raise NnsimError(f"“{name}” must be a plain name of a file in the lesson's own folder.")
    try:
        file = (folder / name).resolve()
        if not file.is_relative_to(folder.resolve()) or not file.is_file():
            raise NnsimError(f"There is no file “{name}” in the lesson's own folder.")
        _PICTURE_BYTES.check(file.stat().st_size)
        content = file.read_bytes()
        if content.startswith((b"\x89PNG", b"\xff\xd8")):
            return content
        _check_svg(content)
    except OSError, ValueError, RuntimeError, LookupError, ElementTree.ParseError:
        raise NnsimError(f"“{name}” cannot be read as a PNG, JPEG or SVG picture.") from None
    return content


def parse_lesson(text: str, folder: Path | None = None) -> Lesson:
    """Without a folder, as for the copy inside a student's file, only the built-in pictures are found."""
    script, pictures = parse_script(text), dict[str, bytes]()
    lesson, rows, weights = Lesson(script, text, pictures), 0, 0
    for number, step in enumerate(script.step):
        for name, known in _NAMES.items():
            with fault_at(number, name):
                for entry in getattr(step, name):
                    one_of(entry, known, "such thing")
        with fault_at(number, "picture"), contextlib.suppress(*[NnsimError] * (folder is None)):
            if step.picture and step.picture not in pictures:
                pictures[step.picture] = _picture(step.picture, folder or built_in_folder())
        with fault_at(number, "view"):
            lesson.view(number, ViewState())
        if step.experiment or not number:
            with fault_at(number, "experiment"):
                experiment = untrained(lesson.setup(number))
        with fault_at(number, "goal"):
            if step.goal:
                criteria_of(step.goal, experiment)
        with fault_at(number, "solution"):
            if step.solution:
                weights += untrained(varied(lesson.setup(number), step.solution)).network.parameters.size
        with fault_at(number, "experiment"):
            _GENERATED_ROWS.check(rows := rows + len(experiment.dataset))
            _WEIGHTS.check(weights := weights + experiment.network.parameters.size)
    return lesson


def read_lesson(name_or_path: PathLike) -> Lesson:
    """A built-in lesson by its name or its number, or a file."""
    from charset_normalizer import from_bytes

    built_in, file = _built_in_files(), Path(name_or_path).expanduser()
    named = built_in | {str(number): path for number, path in enumerate(built_in.values(), 1)}
    try:
        if not file.is_file():
            if str(name_or_path) not in named:
                raise NnsimError(f"There is no such file. The built-in lessons are: {', '.join(built_in)}.")
            file = named[str(name_or_path)]
        LESSON_BYTES.check(file.stat().st_size)
        text = from_bytes(
            file.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], steps=1, chunk_size=1, threshold=100
        ).best()
        if text is None:
            raise NnsimError("It is not a text file.")
        return replace(parse_lesson(str(text), file.parent), source=file.resolve())
    except (NnsimError, OSError) as error:
        cause = f"{error.strerror}." if isinstance(error, OSError) else error
        raise NnsimError(f"Cannot open the lesson “{file.name}”. {cause}") from None
