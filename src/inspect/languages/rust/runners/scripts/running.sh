#!/bin/sh
# Tells the watchdog which test is running. libtest starts them in the order of its list, so the
# first that has no result is.
for list in "$1"/*.list; do
    report=${list%.list}
    if [ ! -f "$report.log" ] || [ -f "$report.status" ]; then continue; fi
    crate=${report##*/}
    awk -v crate="${crate%-*}" '
        FILENAME ~ /log$/ { finished[$NF]; next }
        sub(/: test$/, "") && !($0 in finished) { print 0, 0, crate, $0; exit }' "$report.log" "$list"
done
