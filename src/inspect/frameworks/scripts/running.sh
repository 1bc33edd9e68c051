#!/bin/sh
# running.sh REPORTS: prints `PID MARK KEY` for each test that is running. The mark tells one start
# of a test from the next, and PID is 0 where it is not known.
for file in "$1"/progress.*; do
    pid=${file##*/progress.}
    pid=${pid%%.*}
    [ ! -e "/proc/$pid" ] || printf '%s %s\n' "$pid" "$(tail -n 1 "$file")"
done
