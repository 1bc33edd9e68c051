#!/bin/sh
# Tells the watchdog which test Bats has begun and not reported on.
awk '
    /^(not )?ok [0-9]/ { test = "" }
    /^suite / { file = $0; sub(/.*\//, "", file) }
    /^begin [0-9]/ { mark = NR; test = $0; sub(/^begin [0-9]+ /, "", test) }
    END { if (test != "") print 0, mark, file "::" test }' "$1/stream"
