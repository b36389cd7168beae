"""Try the built bundle as a user would: from its archive, in a read-only folder, with an empty home."""

import argparse
import csv
import json
import runpy
import subprocess
import sys
from pathlib import Path

import smoke_window
from layout import ARCHIVE, NOTICES, ROOT, SYSTEM, VERSION
from PIL import Image
from screen import require_programs, virtual_screen
from trial import Failure, Trial, expect, unpacked

from nnsim.analysis.dense.family import FAMILY
from nnsim.cli.export import VIEWS

PICTURES = ROOT / "build" / "smoke"
MODEL = "modèle.nnsim"
# What to export, and something that each file must hold.
EXPORTS: dict[tuple[str, ...], bytes] = {
    **{(f"{view}.png", "--view", view): b"\x89PNG" for view in VIEWS if view in (*FAMILY.views, "window")},
    ("figure.svg",): b"<svg",
    ("figure.pdf",): b"%PDF",
    ("training.gif",): b"GIF89a",
    ("worksheet.pdf", "--view", "walkthrough", "--blanks"): b"%PDF",
    ("answers.md",): b"\\delta",
    ("model.onnx",): b"Tanh",
    ("model.py",): b"def predict",
    ("model_torch.py", "--framework", "torch"): b"import torch",
    ("points.csv",): b"setosa",
}


def try_training(trial: Trial) -> None:
    expect(trial.run("--version").strip() == f"nnsim {VERSION}", "--version gives another version.")
    trial.run("train", "no such thing", status=1)
    expect(trial.results("iris", "-o", MODEL)["train_accuracy"] > 0.9, "It did not learn Iris.")
    expect(trial.results(MODEL, "--epochs", "0")["epochs"] == 100, "The saved file lost its training.")


def try_tables(trial: Trial) -> None:
    header, *rows = csv.reader((ROOT / "resources" / "data" / "iris.csv").read_text("utf-8").splitlines())
    workbook = runpy.run_path(str(ROOT / "tests" / "files" / "tables" / "workbooks.py"))["xlsx"]
    sheet = [header, *([*map(float, row[:-1]), row[-1]] for row in rows)]
    (trial.documents / "iris.xlsx").write_bytes(workbook({"Iris": sheet}))
    # As a French spreadsheet writes it, so that the encoding and the separator have to be guessed.
    lines = [";".join([*header[:-1], "espèce"]), *(";".join(row).replace(".", ",") for row in rows)]
    (trial.documents / "iris.csv").write_bytes("\r\n".join(lines).encode("cp1252"))
    for table, target in (("iris.xlsx", header[-1]), ("iris.csv", "espèce")):
        results = trial.results(table, "--epochs", "0")
        expect((results["rows"], results["targets"]) == (len(rows), [target]), f"{table} was misread: {results}")
    expect(len(trial.run("predict", MODEL, "iris.xlsx").splitlines()) == 1 + len(rows), "Predictions are missing.")


def try_exports(trial: Trial) -> None:
    for arguments, mark in EXPORTS.items():
        trial.run("export", MODEL, *arguments)
        expect(mark in (trial.documents / arguments[0]).read_bytes(), f"{arguments[0]} is not what it should be.")


def try_pictures(trial: Trial) -> None:
    results = trial.results("digits", "--epochs", "10", "-o", "digits.nnsim")
    expect(results["test_accuracy"] > 0.9, "It did not learn the digits.")
    trial.run("export", "digits.nnsim", "digits.png", "--view", "window")
    bar = Image.new("L", (300, 300), 255)
    bar.paste(0, (130, 50, 170, 250))
    files = [f"one.{ending}" for ending in ("png", "jpg", "webp", "avif", "tif")]
    for file in files:
        bar.save(trial.documents / file)
    rows = list(csv.DictReader(trial.run("predict", "digits.nnsim", *files).splitlines()))
    expect([row["predicted label"] for row in rows] == ["1"] * len(files), f"It misread the pictures: {rows}")


def try_lessons(trial: Trial) -> list[dict[str, str]]:
    lessons = list(json.loads(trial.run("lessons", "--json")))
    files = list((ROOT / "resources" / "lessons").glob("*.toml"))
    expect(lessons and len(lessons) == len(files), f"It has {len(lessons)} lessons of {len(files)}.")
    expect(MODEL in trial.run("check", lessons[0]["name"], MODEL), "check gave no row for the file.")
    return lessons


def compiles(trial: Trial, **variables: str) -> bool:
    """Whether a training run compiles anything. With this switch, numba prints each function that it reads."""
    switches = {"NUMBA_DUMP_BYTECODE": "1", **variables}
    return "LOAD_FAST" in trial.run("train", "xor", "--epochs", "1", cwd=trial.program.parent, env=switches)


def smoke(trial: Trial) -> None:
    folder = next(parent for parent in trial.program.parents if parent.name == "nnsim")
    expect("LESSER GENERAL PUBLIC" in (folder / NOTICES).read_text("utf-8"), "The notices lack Qt's licence.")
    if SYSTEM == "linux":
        PICTURES.mkdir(parents=True, exist_ok=True)
        with virtual_screen() as screen:
            smoke_window.first_launch(trial, screen, PICTURES)
    else:
        trial.results("xor", "--epochs", "1")
    compiled = trial.machine_code()
    expect(compiled, "The first launch cached no machine code.")

    print("Trying the commands.")
    try_training(trial)
    try_tables(trial)
    try_exports(trial)
    lessons = try_lessons(trial)
    if SYSTEM == "linux":
        with virtual_screen() as screen:
            smoke_window.later_launches(trial, screen, PICTURES, lessons[0])
        print(f"Pictures of the window are in {PICTURES}.")
    expect(trial.machine_code() == compiled and not compiles(trial), "A later launch compiled again.")
    try_pictures(trial)
    expect(compiles(trial, NNSIM_CACHE_DIR=str(folder / "cache")), "This test can no longer tell when numba compiles.")
    expect(SYSTEM == "windows" or not (folder / "cache").exists(), "The bundle's folder was not read-only.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.py smoke", description=__doc__)
    parser.add_argument("archive", nargs="?", type=Path, default=ARCHIVE, help="by default, the one in dist/")
    archive = parser.parse_args().archive
    try:
        expect(archive.is_file(), f"There is no {archive}. Build it with: python3 packaging/run.py bundle")
        if SYSTEM == "linux":
            require_programs()
        with unpacked(archive) as trial:
            smoke(trial)
    except (Failure, subprocess.TimeoutExpired) as failure:
        sys.exit(f"The smoke test failed. {failure}")
    print("The bundle works." if SYSTEM == "linux" else "The bundle's commands work. Its window was not opened.")


if __name__ == "__main__":
    main()
