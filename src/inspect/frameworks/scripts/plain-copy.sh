#!/bin/sh
# plain-copy.sh TOP COMMAND...: replaces each directory of the workspace by a copy of itself, and
# runs the command. An overlay can rename only the directories that were made in it.
start=$PWD
cd "$1" || exit 125
shift
for name in ./* ./.[!.]* ./..?*; do
    case $name in ./.git | ./node_modules | ./.venv | ./venv) continue ;; esac
    if [ ! -d "$name" ] || [ -L "$name" ]; then continue; fi
    cp -a "$name" "$name.$$" && find "$name" -type d ! -perm -200 -exec chmod u+w {} + &&
        rm -rf "$name" && mv "$name.$$" "$name" && continue
    echo "The tests rename directories, and $name could not be copied for them; --disk gives more room." >&2
    exit 125
done
cd "$start" && exec "$@"
