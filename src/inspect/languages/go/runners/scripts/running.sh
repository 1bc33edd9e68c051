#!/bin/sh
# Tells the watchdog which test each package is in. A subtest counts as its parent.
grep -aE '"Action":"(run|cont|pause|pass|fail|skip)"|--- (PASS|FAIL|SKIP): ' "$1/events.jsonl" |
    awk '
    function member(name) {
        if (!match($0, "\"" name "\":\"[^\"]*")) return ""
        return substr($0, RSTART + length(name) + 4, RLENGTH - length(name) - 4)
    }
    {
        package = member("Package"); test = member("Test"); action = member("Action")
        if (test ~ /\//) next
        if (action == "run" || action == "cont") { running[package] = test; mark[package] = NR }
        else if (test == "" || test == running[package]) running[package] = ""
    }
    END { for (package in running) if (running[package]) print 0, mark[package], package, running[package] }'
