#!/bin/sh
# Cargo's target runner. Each test binary lists its tests first, then logs their results to a file
# of its own, which nothing that a test prints can reach.
scratch=$(dirname "$0")
target=$CARGO_TARGET_DIR
unset RUSTC_WORKSPACE_WRAPPER CARGO_BUILD_RUSTDOCFLAGS
unset "$(env | sed -n 's/^\(CARGO_TARGET_[A-Z0-9_]*_RUNNER\)=.*/\1/p' | head -n 1)"
# Every test binary is built before the first one runs.
if mkdir "$scratch/built" 2>/dev/null; then
    (cd "$target" && find . -print0 >testcell-built && touch testcell-built)
fi

# A doctest, from Rust 1.89 on. rustdoc reports on it, and deletes it before its profile is read.
if [ "${1#"$target"/}" = "$1" ]; then
    if [ -n "${LLVM_PROFILE_FILE-}" ] && ln "$1" "$scratch/doctest-$$"; then
        echo "$scratch/doctest-$$" >>"$scratch/objects"
    fi
    exec "$@"
fi

report=$scratch/reports/$(basename "$1")
# Only libtest knows this variable. Any other harness is one test, judged by its exit status.
if grep -q RUST_TEST_THREADS "$1"; then
    if [ -s "$scratch/chosen" ]; then
        binary=$1
        set -- "$binary" --exact
        while IFS= read -r name; do set -- "$@" "$name"; done <"$scratch/chosen"
    fi
    LLVM_PROFILE_FILE=/dev/null "$@" --list >"$report.list" 2>&1
    set -- "$@" --logfile "$report.log"
fi
"$@" >"$report.out" 2>&1
status=$?
# Among several threads, nothing says which test drew the signal. One thread runs them in order.
if [ "$status" -gt 128 ] && [ -f "$report.log" ] && mv "$report.log" "$report.first"; then
    RUST_TEST_THREADS=1 "$@" >/dev/null 2>&1
    [ $? = "$status" ] || mv "$report.first" "$report.log"
fi
echo "$status" >"$report.status"
exit "$status"
