"""The one table of colours, the type and the icons."""

import contextlib
import functools
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPen, QPixmap
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Colours:
    window: str = "#f3f4f8"
    panel: str = "#ffffff"
    line: str = "#e3e5ec"
    edge: str = "#cfd3de"
    text: str = "#1c2030"
    muted: str = "#626a80"
    faint: str = "#a0a6b6"
    accent: str = "#4f46e5"
    accent_text: str = "#4338ca"
    on_accent: str = "#ffffff"
    tint: str = "#edecfd"
    tint_edge: str = "#cfccf8"
    positive: str = "#5b4ee0"  # weights and signals
    negative: str = "#e5506b"
    attention: str = "#f59e0b"  # what a lesson or the walkthrough points at
    warning: str = "#d98a06"
    warning_tint: str = "#fff6e0"
    danger: str = "#d11a3a"
    success: str = "#0b8457"


LIGHT = Colours()
DARK = Colours(
    window="#12141c",
    panel="#1c1f2b",
    line="#2e3344",
    edge="#444b61",
    text="#eceef5",
    muted="#a3aabf",
    faint="#6b7288",
    accent="#6a61f0",
    accent_text="#b9b4ff",
    tint="#2c2b52",
    tint_edge="#45428a",
    positive="#8f86ff",
    negative="#ff6f88",
    warning="#e0a12c",
    warning_tint="#3a3018",
    danger="#ff6b81",
    success="#43d19a",
)
CONTRAST = replace(
    LIGHT,
    window="#ffffff",
    line="#767676",
    edge="#000000",
    text="#000000",
    muted="#1a1a1a",
    faint="#595959",
    accent="#1500c8",
    accent_text="#1500c8",
    tint="#dedaff",
    tint_edge="#1500c8",
    positive="#1500c8",
    negative="#c40024",
    attention="#c25e00",
    warning="#7a4a00",
    danger="#b00020",
    success="#005a32",
)
_ICON_PIXELS = 60
_DARK_ICONS = "nnsim-dark"
THEMES = {"light": LIGHT, "dark": DARK, "contrast": CONTRAST}


@dataclass
class Look:
    colours: Colours = LIGHT
    scale: float = 1.0  # of text, and of everything that is sized to go with it
    weight: float = 1.0  # of lines, on top of the scale


look = Look()


@contextlib.contextmanager
def for_paper() -> Iterator[None]:
    """Paint in light colours at the usual size, whatever the window looks like."""
    before = replace(look)
    look.colours, look.scale, look.weight = LIGHT, 1.0, 1.0
    try:
        yield
    finally:
        look.colours, look.scale, look.weight = before.colours, before.scale, before.weight


def px(length: float) -> int:
    return round(length * look.scale)


def colour(name: str, alpha: float = 1.0) -> QColor:
    """A colour of the theme, or one written like #0072b2. It is shared, so it must not be changed."""
    return _colour(name if name.startswith("#") else getattr(look.colours, name), alpha)


@functools.lru_cache(maxsize=1024)
def _colour(name: str, alpha: float) -> QColor:
    made = QColor(name)
    made.setAlphaF(alpha)
    return made


def pen(name: str | QColor, width: float = 1.0, dashed: bool = False, dotting: bool = False) -> QPen:
    """A pen for `dotting` has round ends. It is shared, so it must not be changed."""
    ink = colour(name) if isinstance(name, str) else name
    return _pen(ink.rgba(), width * look.scale * look.weight, dashed, dotting)


def hairline() -> float:
    """The width for `pen` that gives exactly one pixel, which Qt draws several times as fast as any more."""
    return 0.999 / (look.scale * look.weight)


@functools.lru_cache(maxsize=1024)
def _pen(rgba: int, width: float, dashed: bool, dotting: bool) -> QPen:
    made = QPen(QColor.fromRgba(rgba), width)
    made.setCapStyle(Qt.PenCapStyle.RoundCap if dotting else Qt.PenCapStyle.FlatCap)
    if dashed:
        made.setDashPattern([3.5, 2.5])
    return made


def font(size: float = 13, bold: bool = False) -> QFont:
    return _font(px(size), bold)


@functools.cache
def _font(pixels: int, bold: bool) -> QFont:
    made = QFont(_family())
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    made.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    made.setFeature(QFont.Tag("calt"), 0)  # Inter would turn the x in 2x3 into ×, and -> into an arrow
    return made


def figures_font(size: float = 13, bold: bool = False) -> QFont:
    """With digits of equal width, for numbers that change in place."""
    made = QFont(font(size, bold))
    made.setFeature(QFont.Tag("tnum"), 1)
    return made


@functools.cache
def _family() -> str:
    for name in ("Inter-Regular.otf", "Inter-SemiBold.otf", "Inter-Bold.otf"):
        QFontDatabase.addApplicationFontFromData((files("nnsim.resources") / "fonts" / name).read_bytes())
    return "Inter"


def icon(name: str, tone: str = "text") -> QIcon:
    """A Material Design icon."""
    return _icon(name, tone, look.colours)


@functools.cache
def _icon_font() -> tuple[QFont, dict[str, str]]:
    """One of the fonts that qtawesome ships. Importing it would load all twelve, and on Windows install them."""
    folder = Path(str(getattr(find_spec("qtawesome"), "origin", ""))).parent / "fonts"
    face, codes = (next(folder.glob(f"materialdesignicons6-*.{ending}")) for ending in ("ttf", "json"))
    made = QFont(QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFontFromData(face.read_bytes())))
    made.setPixelSize(_ICON_PIXELS * 9 // 10)
    made.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias | QFont.StyleStrategy.NoFontMerging)
    return made, json.loads(codes.read_bytes())


@functools.cache
def _icon(name: str, tone: str, colours: Colours) -> QIcon:
    (face, codes), made = _icon_font(), QIcon()
    for ink, mode, state in (
        (getattr(colours, tone), QIcon.Mode.Normal, QIcon.State.Off),
        (colours.accent_text, QIcon.Mode.Normal, QIcon.State.On),
        (colours.faint, QIcon.Mode.Disabled, QIcon.State.Off),
    ):
        pixmap = QPixmap(_ICON_PIXELS, _ICON_PIXELS)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setFont(face)
            painter.setPen(QColor(ink))
            painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
        made.addPixmap(pixmap, mode, state)
    return made


def match_icon_theme() -> None:
    """Qt's own file dialog has black arrows, unless an icon theme has others. An empty name restores the system's."""
    folder = str(files("nnsim.resources") / "icons")
    if look.colours is DARK and folder not in QIcon.themeSearchPaths():
        QIcon.setThemeSearchPaths([*QIcon.themeSearchPaths(), folder])
        QIcon.setFallbackThemeName(QIcon.themeName())
    if (look.colours is DARK) != (QIcon.themeName() == _DARK_ICONS):
        QIcon.setThemeName(_DARK_ICONS if look.colours is DARK else "")


def system_theme() -> str:
    hints = QApplication.styleHints()
    if hints.accessibility().contrastPreference() == Qt.ContrastPreference.HighContrast:
        return "contrast"
    return "dark" if hints.colorScheme() == Qt.ColorScheme.Dark else "light"


_ROLES = {
    "window": "Window",
    "panel": "Base AlternateBase Button ToolTipText Light",
    "text": "WindowText Text ButtonText ToolTipBase BrightText",
    "accent": "Highlight Accent",
    "accent_text": "Link LinkVisited",
    "on_accent": "HighlightedText",
    "faint": "PlaceholderText Dark Shadow",
    "edge": "Mid Midlight",
}


def apply_look(theme: str = "light", scale: float = 1.0, weight: float = 1.0) -> None:
    """Set the look of the whole application. Widgets take their sizes from it when they are built."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    look.colours, look.scale, look.weight = THEMES.get(theme) or THEMES[system_theme()], scale, weight
    sheet = Template((files("nnsim.resources") / "style.qss").read_text("utf-8")).substitute(asdict(look.colours))
    sheet = re.sub(r"(\d+)px", lambda length: f"{max(1, px(int(length[1])))}px", sheet)
    sheet += f"QWidget {{ font-family: {_family()}; }}"
    if sheet == application.styleSheet():
        return
    if not application.styleSheet():
        application.setStyle("Fusion")
    palette = QPalette()
    for name, roles in _ROLES.items():
        for role in roles.split():
            palette.setColor(QPalette.ColorRole[role], colour(name))
    for role in ("WindowText", "Text", "ButtonText"):
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], colour("faint"))
    application.setPalette(palette)
    application.setFont(font())
    application.setStyleSheet(sheet)
