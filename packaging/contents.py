"""What goes into the bundle, and what stays out."""

import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from importlib import metadata
from pathlib import Path

from layout import PROJECT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

# A row of PyInstaller's tables: the name in the bundle, the file or a link's target, and the kind.
Entry = tuple[str, str, str]

# pyqtgraph imports these by name.
QT_BY_NAME = ("PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets", "PySide6.QtSvg")
_QT_MODULES = ("Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets")
_UNUSED_MODULES = (
    *("pyqtgraph.examples", "pyqtgraph.jupyter", "pyqtgraph.opengl", "onnx.backend", "onnx.reference", "numpy.f2py"),
    *("PIL.ImageQt", "PIL.ImageTk", "PIL._imagingcms", "PIL._imagingft"),
    *("tkinter", "curses", "sqlite3", "ssl", "_ssl"),
    "readline",  # its library is under the GPL
)
_UNUSED_FILES = re.compile(
    r"""
    /translations/                                           # nnsim speaks English
    | /plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations)/
    | /plugins/wayland-graphics-integration-                 # nothing is drawn with OpenGL
    | opengl32sw
    | direct_url\.json                                       # it holds the builder's path
    | /platforms/(lib)?q(direct2d|eglfs|linuxfb|minimal|vkkhrdisplay|vnc)
    | /imageformats/(lib)?q(icns|pdf|tga|tiff|wbmp|webp)
    | virtualkeyboard
    | libqgtk3                                               # it would bring all of GTK along
    | Qt6?(EglFS|Network|Pdf|Qml|Quick)
    | numba/np/ufunc/(omp|tbb)pool                           # the engine has no parallel loops
    """,
    re.VERBOSE,
)
# Every Linux desktop has these, and its own fonts, drivers and services need its own versions of them.
_ON_EVERY_DESKTOP = re.compile(
    r"lib(stdc\+\+|gcc_s|z|expat|fontconfig|freetype|dbus-1|X11|X11-xcb|Xau|Xdmcp|wayland-\w+"
    r"|(glib|gthread|gobject|gio)-2\.0)\.so"
)


def own_modules(source: Path) -> list[str]:
    """All of them, because views, commands and the public names are imported by name."""
    paths = (file.relative_to(source).with_suffix("") for file in (source / "nnsim").rglob("*.py"))
    return sorted(".".join(path.parts).removesuffix(".__init__") for path in paths if path.name != "__main__")


def needed_distributions() -> list[metadata.Distribution]:
    """What nnsim requires at run time, directly or not."""
    found: dict[str, metadata.Distribution] = {}
    waiting: list[str] = list(PROJECT["dependencies"])
    while waiting:
        requirement = Requirement(waiting.pop())
        name = canonicalize_name(requirement.name)
        if name not in found and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
            found[name] = metadata.distribution(name)
            waiting += found[name].requires or []
    return [found[name] for name in sorted(found)]


def excluded_modules() -> list[str]:
    """Libraries import many things if they happen to be installed, so all that nnsim does not require is named."""
    needed = {"nnsim", *(canonicalize_name(each.name) for each in needed_distributions())}
    strangers = [
        module
        for module, owners in metadata.packages_distributions().items()
        if module.isidentifier() and needed.isdisjoint(map(canonicalize_name, owners))
    ]
    qt_folder = Path(str(metadata.distribution("PySide6-Essentials").locate_file("PySide6")))
    qt = {file.name.partition(".")[0] for file in qt_folder.glob("Qt*.*")} - {f"Qt{name}" for name in _QT_MODULES}
    return sorted([*strangers, *_UNUSED_MODULES, *(f"PySide6.{name}" for name in qt)])


def without_unused(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not _UNUSED_FILES.search(entry[0].replace("\\", "/"))]


def linked_libraries(file: str) -> list[str]:
    """The libraries that a Linux binary names itself."""
    headers = subprocess.run(["objdump", "-p", file], capture_output=True, text=True, errors="replace", check=True)
    return re.findall(r"^\s*NEEDED\s+(\S+)", headers.stdout, re.MULTILINE)


def _with_pythons_own(entry: Entry) -> Entry | None:
    """None for what the desktop has. But a Python with its own libexpat, such as conda's, needs that newer one."""
    own = Path(sys.base_prefix, "lib", entry[0])
    if entry[0].startswith("libexpat.") and sys.base_prefix != "/usr" and own.is_file():
        return entry[0], str(own), entry[2]
    return None if _ON_EVERY_DESKTOP.match(entry[0]) else entry


def without_orphans(binaries: list[Entry], linked: Callable[[str], list[str]] = linked_libraries) -> list[Entry]:
    """For Linux. Drops the libraries that the desktop has, and those that only something dropped would load."""

    def is_loaded_by_name(entry: Entry) -> bool:
        return entry[2] == "EXTENSION" or bool(re.search(r"/plugins/|^libpython|libllvmlite", entry[0]))

    binaries = list(filter(None, map(_with_pythons_own, binaries)))
    libraries = {Path(entry[0]).name: entry for entry in binaries}
    kept, waiting = set(), list(filter(is_loaded_by_name, binaries))
    while waiting:
        if (entry := waiting.pop()) not in kept:
            kept.add(entry)
            waiting += [libraries[name] for name in linked(entry[1]) if name in libraries]
    return [entry for entry in binaries if entry in kept]


def without_broken_links(datas: list[Entry], binaries: list[Entry]) -> list[Entry]:
    """For Linux, where PyInstaller links to the wheels' libraries from its top folder."""
    names = {entry[0] for entry in binaries}
    return [entry for entry in datas if entry[2] != "SYMLINK" or entry[1] in names]
