"""The File menu."""

from collections.abc import Callable
from functools import partial

from nnsim.ui.kit.action import Action, Key
from nnsim.ui.kit.view import not_ready
from nnsim.ui.shell.exporting import Exporter
from nnsim.ui.shell.opening import Opener
from nnsim.ui.shell.recovering import RecoveryOffer
from nnsim.ui.shell.saving import Saver


def file_actions(opener: Opener, saver: Saver, offer: RecoveryOffer, close: Callable[[], object]) -> dict[str, Action]:
    return {
        "open": Action(
            "&Open…", "Open an experiment, a table, pictures or a lesson.", partial(opener.ask, "all"), (Key.Open,)
        ),
        "open_table": Action("Open a &table…", "CSV, text, ARFF, XLSX or ODS.", partial(opener.ask, "table")),
        "open_pictures": Action(
            "Open a &folder of pictures…", "With a folder in it for each class.", opener.ask_folder
        ),
        "open_picture_file": Action(
            "Open a file of &pictures…",
            "One to classify, or a set: zip, IDX, .npz or a table.",
            partial(opener.ask, "pictures"),
        ),
        "open_link": Action("Open a Playground &link…", "Set up the same exercise, offline.", opener.ask_link),
        "recent": Action("Open &recent", "", fill=opener.list_recent),
        "recover": Action(
            "Reco&ver unsaved work",
            "Open what was left by a crash.",
            partial(offer.want, True),
            why_disabled=lambda _frame: offer.why_none(),
        ),
        "save": Action("&Save", "Save the experiment, or the work on a lesson.", saver.save, (Key.Save,)),
        "save_as": Action("Save &as…", "Save under another name.", saver.save_as, (Key.SaveAs, "Ctrl+Shift+S")),
        "quit": Action("&Quit", "Close nnsim.", close, (Key.Quit, "Ctrl+Q")),
    }


def export_actions(exporter: Exporter, focused_view: Callable[[], str]) -> dict[str, Action]:
    def export(title: str, hint: str, run: Callable[[], object], *keys: str) -> Action:
        return Action(title, hint, run, keys, why_disabled=not_ready)

    def file(title: str, hint: str, kind: str) -> Action:
        return export(title, hint, partial(exporter.ask, kind))

    def sheet(title: str, hint: str, answers: bool) -> Action:
        return export(title, hint, partial(exporter.ask_worksheet, answers))

    return {
        "export_figure": export(
            "&Figure or animation…", "PNG, SVG, PDF or GIF.", lambda: exporter.ask_figure(focused_view()), "Ctrl+E"
        ),
        "export_onnx": file("Model as &ONNX…", "For other programs to run.", "onnx"),
        "export_numpy": file("Model as a &NumPy script…", "A short script that predicts.", "numpy"),
        "export_torch": file(
            "Model as a &PyTorch script…", "A script with the data, which can go on training.", "torch"
        ),
        "export_points": file("Da&ta with predictions…", "As CSV.", "points"),
        "export_history": file("&Loss history…", "As CSV.", "history"),
        "export_worksheet": sheet("&Worksheet with blanks…", "The walkthrough as a PDF exercise.", False),
        "export_answers": sheet("&Answer key…", "The walkthrough as PDF or Markdown.", True),
        "export_stages": export(
            "Worksheet of chosen &stages…", "A shorter exercise, and its key.", exporter.ask_stages
        ),
    }
