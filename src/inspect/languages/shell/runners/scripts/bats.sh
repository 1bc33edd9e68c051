#!/bin/sh
# bats.sh REPORTS COMMAND...: keeps what Bats prints. It names files by this path, links and all.
reports=$1
shift
pwd >"$reports/start"
"$@" >"$reports/stream"
status=$?
grep -av '^\(begin\|suite\) ' "$reports/stream" | tail -n 40
exit "$status"
