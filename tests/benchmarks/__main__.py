"""All benchmarks in one run, as Markdown tables: python3 packaging/run.py benchmark [PART]...

`soak` runs only when it is named, since it takes half an hour. Without a display, the window's parts start Xvfb.
"""

import contextlib
import os
import shutil
import subprocess
import sys
from importlib import import_module

PARTS = ("training", "families", "pictures", "window", "features", "tables")


@contextlib.contextmanager
def display():
    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        yield
        return
    if not (shutil.which("Xvfb") and shutil.which("openbox")):
        sys.exit("The window's benchmarks need a display, or Xvfb and openbox.")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24"], stdout=subprocess.PIPE) as server:
        os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
        with subprocess.Popen(["openbox"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as manager:
            try:
                yield
            finally:
                manager.terminate()
                server.terminate()
                del os.environ["DISPLAY"]


def main(names):
    if unknown := set(names) - {*PARTS, "soak"}:
        sys.exit(f"There is no benchmark called {unknown.pop()}. Choose from: {', '.join(PARTS)}, soak.")
    for name in names or PARTS:
        print(f"\n## {name.capitalize()}\n", flush=True)
        with contextlib.nullcontext() if name in ("training", "families") else display():
            if name == "soak":
                for arguments in (["10", "untouched"], ["20"]):
                    subprocess.run([sys.executable, "-m", "tests.benchmarks.soak", *arguments], check=True)
            else:
                import_module(f"tests.benchmarks.{name}").main()


if __name__ == "__main__":
    main(sys.argv[1:])
