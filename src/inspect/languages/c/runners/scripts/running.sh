#!/bin/sh
# Tells the watchdog which tests CTest has started and not reported on. Until CTest ends,
# its log has a temporary name.
awk '
    match($0, /^ *Start +[0-9]+: /) { running[$2 + 0] = substr($0, RLENGTH + 1) }
    match($0, /Test +#[0-9]+: /) { sub(/^[^#]*#/, ""); delete running[$0 + 0] }
    END { for (number in running) print 0, number, running[number] }' "$1"/ctest.log*
