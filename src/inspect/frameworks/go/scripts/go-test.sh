#!/bin/sh
# go-test.sh EVENTS COMMAND...: keeps all of the events, which may be more than a stream can hold.
events=$1
shift
exec "$@" >"$events"
