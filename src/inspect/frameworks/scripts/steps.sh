#!/bin/sh
# steps.sh REPORTS TOP COMMAND...: runs the steps that the file `order` beside this one lists.
# COMMAND is the test runner. Its output and status are this script's own.
here=$(dirname "$0") log=$1/steps top=$(cd -P "$2" && pwd)
shift 2
mkdir "$log" || exit 125

note() {
    read -r seconds _ </proc/uptime
    echo "$1 $2 $seconds" >>"$log/log"
}

# Gives each listed file the content that it has in that folder, or its absence.
put() {
    while IFS= read -r path; do
        if [ ! -e "$here/$1/$path" ]; then
            rm -f "$top/$path"
        elif ! cmp -s "$here/$1/$path" "$top/$path"; then
            cat "$here/$1/$path" >"$top/$path"
        fi
    done <"$here/$1.list"
}

put for-steps
status=125
while read -r number role <&3; do
    note "$number" started
    if [ "$role" = runner ]; then
        put for-runner
        sh "$here/$number.sh" "$top" "$@" 3<&-
        status=$?
        note "$number" "$status"
        put for-steps
    else
        sh "$here/$number.sh" "$top" </dev/null >"$log/$number" 2>&1 3<&-
        ended=$?
        note "$number" "$ended"
        if [ "$ended" != 0 ] && [ "$role" = needed ]; then
            cat "$log/$number" >&2
            exit "$ended"
        fi
    fi
done 3<"$here/order"
exit "$status"
