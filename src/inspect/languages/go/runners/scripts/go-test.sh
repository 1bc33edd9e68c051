#!/bin/sh
# go-test.sh EVENTS CACHE COMMAND...: keeps all of the events, which may be more than a stream can
# hold. CACHE may be empty.
events=$1
[ -z "$2" ] || export GOCACHE="$PWD/$2"
shift 2
"$@" >"$events"
status=$?
# Go has no event for the end of the whole run.
echo '{"Action":"finished"}' >>"$events"
exit "$status"
