#!/bin/sh
# Tells which test PHPUnit has started and not finished, from its log in TeamCity's form.
awk -v quote="'" '
    /^##teamcity\[testFinished / { test = "" }
    /^##teamcity\[testStarted / {
        mark = NR
        gsub(/\|\|/, "\001")
        gsub("\\|" quote, "\002")
        split($0, fields, quote)
        test = fields[2]
        if (split(fields[4], place, "::") > 2) test = substr(place[2], 2) "::" test
        gsub(/\|/, "", test)
        gsub("\001", "|", test)
        gsub("\002", quote, test)
    }
    END { if (test != "") print 0, mark, test }' "$1/teamcity"
