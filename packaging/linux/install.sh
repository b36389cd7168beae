#!/bin/sh
# Puts nnsim in this user's application menu, and makes it open .nnsim files.
# The folder stays where it is: after moving it, run this again. --remove undoes it.
set -eu

here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/nnsim.desktop
type=$data/mime/packages/nnsim.xml
drawing=$data/icons/hicolor/scalable/apps/nnsim.svg
picture=$data/icons/hicolor/256x256/apps/nnsim.png

put() {
    mkdir -p "$(dirname "$1")"
    cat >"$1"
}

case "$*" in
"")
    case $here in *%*)
        echo "Desktops cannot start a program whose path has a % in it. Move or rename $here." >&2
        exit 1
        ;;
    esac
    # A desktop entry is unescaped twice: as a string, and then as a quoted argument.
    program=$(printf '%s\n' "$here/nnsim" | sed -e 's/[\\"`$]/\\&/g' -e 's/\\/\\\\/g')
    {
        grep -v '^Exec=' "$here/desktop/nnsim.desktop"
        printf 'Exec="%s" %%f\n' "$program"
    } | put "$entry"
    put "$type" <"$here/desktop/nnsim.xml"
    put "$drawing" <"$here/desktop/nnsim.svg"
    put "$picture" <"$here/desktop/nnsim.png"
    outcome="nnsim is in the application menu, and opens .nnsim files. It runs from $here."
    ;;
--remove)
    rm -f "$entry" "$type" "$drawing" "$picture"
    outcome="nnsim is no longer in the application menu. You can delete $here."
    ;;
*)
    echo "Usage: $0 [--remove]" >&2
    exit 2
    ;;
esac

refresh() {
    if ! command -v "$1" >/dev/null; then
        echo "There is no $1, so the file manager may not notice the change." >&2
    elif [ -d "$2" ]; then
        "$1" "$2"
    fi
}
refresh update-mime-database "$data/mime"
refresh update-desktop-database "$data/applications"
# Desktops read the icons again when this folder is newer than their cache.
touch -c "$data/icons/hicolor"
printf '%s\n' "$outcome"
