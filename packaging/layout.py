"""Where the bundle is built, and what its parts are called on this platform."""

import platform
import sys
import tomllib
from pathlib import Path

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
WORK = ROOT / "build" / "bundle"
SOURCE = WORK / "source"
DIST = ROOT / "dist"
FOLDER = DIST / "nnsim"

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
VERSION: str = PROJECT["version"]
SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
ARCHIVE = DIST / f"nnsim-{VERSION}-{SYSTEM}-{platform.machine().lower()}.{'tar.gz' if SYSTEM == 'linux' else 'zip'}"
ICON = WORK / {"windows": "nnsim.ico", "macos": "nnsim.icns"}.get(SYSTEM, "nnsim.png")
NOTICES = "THIRD-PARTY-NOTICES.txt"
# The program for the commands, inside the folder. On Windows, the one for the window has no console.
COMMAND = {"windows": "nnsim-console.exe", "macos": "nnsim.app/Contents/MacOS/nnsim"}.get(SYSTEM, "nnsim")
