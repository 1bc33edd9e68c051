#!/bin/sh
# demo.sh TESTCELL: gates one bad and one good patch on a copy of the example project.
set -eu
testcell=$1
example=$(cd "$(dirname "$0")/../../tests/example" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$example" "$scratch/shipping"
cd "$scratch/shipping"

# show STATUS ARGUMENT...: runs testcell, which must exit with STATUS.
show() {
    wanted=$1 status=0
    shift
    printf '\n$ testcell %s\n' "$*"
    "$testcell" "$@" || status=$?
    [ $status = "$wanted" ] && return
    echo "The demo went wrong. '$testcell doctor' says what this machine lacks." >&2
    exit 1
}

show 1 gate . patches/bad.diff --apply
show 0 gate . patches/good.diff --apply
