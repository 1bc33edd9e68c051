#!/bin/sh
# Tells the watchdog which tests have started and have no result yet.
if [ -f "$1/meson.log" ]; then
    exec awk '
        !/^ *[0-9]+\/[0-9]+ / { next }
        { line = $0; sub(/^ *[0-9]+\/[0-9]+ /, "", line) }
        sub(/ +RUNNING *$/, "", line) { running[line] = NR }
        sub(/ +[A-Z]+ +[0-9.]+s( .*)?$/, "", line) { delete running[line] }
        END { for (name in running) print 0, running[name], name }' "$1/meson.log"
fi
# Until CTest ends, its log has a temporary name.
awk '
    match($0, /^ *Start +[0-9]+: /) { running[$2 + 0] = substr($0, RLENGTH + 1) }
    match($0, /Test +#[0-9]+: /) { sub(/^[^#]*#/, ""); delete running[$0 + 0] }
    END { for (number in running) print 0, number, running[number] }' "$1"/ctest.log*
