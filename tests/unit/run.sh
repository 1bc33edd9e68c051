#!/bin/sh
# run.sh PROGRAM...: builds those programs' unit tests from nothing, runs them, and prints TAP.
# It needs no network and starts no sandbox, so testcell can run it on a patch to itself.
set -eu
cd "$(dirname "$0")/../.."
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

programs=$*
set --
for program in $programs; do
    for source in "tests/unit/$program"/*.c; do
        set -- "$@" "$build/${source%.c}"
    done
done
# Only the inspector needs tree-sitter's header, which would be downloaded.
make -s -j"$(nproc)" --old-file="$build/generated/tree_sitter/api.h" BUILD="$build" \
    CFLAGS='-O0 -pipe' FORTIFY= "$@" >&2

echo "1..$#"
status=0
for test; do
    if (cd "$(mktemp -d -p "$build")" && "$test") >"$build/output" 2>&1; then
        echo "ok - ${test#"$build"/}"
    else
        echo "not ok - ${test#"$build"/}"
        sed 's/^/# /' "$build/output"
        status=1
    fi
done
exit "$status"
