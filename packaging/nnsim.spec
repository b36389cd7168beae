"""PyInstaller's recipe. bundle.py prepares the source and the icon, and then runs it."""

import contents
import notices
from layout import ICON, NOTICES, SOURCE, SYSTEM, VERSION, WORK
from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files, copy_metadata

FILE_TYPE = "org.nnsim.experiment"

analysis = Analysis(
    [str(SOURCE / "start.py")],
    pathex=[str(SOURCE)],
    hiddenimports=[*contents.own_modules(SOURCE), *contents.QT_BY_NAME, "ziamath.fonts", "ziafont.fonts", "qtawesome"],
    excludes=contents.excluded_modules(),
    datas=[
        (str(SOURCE / "nnsim" / "resources"), "nnsim/resources"),
        *copy_metadata("nnsim"),  # for the version
        *(file for package in ("ziamath", "ziafont", "latex2mathml") for file in collect_data_files(package)),
    ],
    # The cache of machine code is named after the engine's source, wherever the bundle lies.
    module_collection_mode={"nnsim.engine": "py"},
)
binaries, datas = contents.without_unused(analysis.binaries), contents.without_unused(analysis.datas)
if SYSTEM == "linux":
    binaries = contents.without_orphans(binaries)
    datas = contents.without_broken_links(datas, binaries)
(WORK / NOTICES).write_text(notices.gather([*binaries, *datas]), encoding="utf-8")
datas.append((NOTICES, str(WORK / NOTICES), "DATA"))

modules = PYZ(analysis.pure)
has_console = {"windows": {"nnsim": False, "nnsim-console": True}, "macos": {"nnsim": False}}
programs = [
    EXE(
        modules,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if SYSTEM == "linux" else str(ICON),
        # The Finder sends a double-clicked file as an event, which this turns into an argument.
        argv_emulation=SYSTEM == "macos",
    )
    for name, console in has_console.get(SYSTEM, {"nnsim": True}).items()
]
folder = COLLECT(*programs, binaries, datas, name="nnsim")

if SYSTEM == "macos":
    BUNDLE(
        folder,
        name="nnsim.app",
        icon=str(ICON),
        version=VERSION,
        bundle_identifier="org.nnsim.nnsim",
        info_plist={
            "NSHighResolutionCapable": True,
            "LSApplicationCategoryType": "public.app-category.education",
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "nnsim experiment",
                    "CFBundleTypeRole": "Editor",
                    "CFBundleTypeIconFile": ICON.name,
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [FILE_TYPE],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": FILE_TYPE,
                    "UTTypeDescription": "nnsim experiment",
                    "UTTypeConformsTo": ["public.data", "public.content"],
                    "UTTypeTagSpecification": {
                        "public.filename-extension": ["nnsim"],
                        "public.mime-type": "application/x-nnsim",
                    },
                }
            ],
        },
    )
