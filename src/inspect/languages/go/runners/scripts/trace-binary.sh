#!/bin/sh
# For `go test -exec`: trace-binary.sh REPORTS BINARY [FLAG]... has the tests log the files that they
# use, as they do for Go's own cache of results.
log=$1/used.$$
binary=$2
shift 2
pwd -P >"$log.directory"
exec "$binary" "-test.testlogfile=$log" "$@"
