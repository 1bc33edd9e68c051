#!/bin/sh
# go-test.sh EVENTS COMMAND...: keeps all of the events, which may be more than a stream can hold.
events=$1
shift
"$@" >"$events"
status=$?
# Go has no event for the end of the whole run.
echo '{"Action":"finished"}' >>"$events"
exit "$status"
