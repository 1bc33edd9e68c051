#!/bin/sh
# Usage: cargo-test.sh REPORTS CARGO ARGUMENT...
# Runs the tests through run-binary.sh. The file `measured` beside this one lists the sources whose
# coverage is wanted, and `chosen` the tests to run, if not all.
support=$(dirname "$0")
reports=$1
shift
case $1 in */*) PATH=$(dirname "$1"):$PATH ;; esac

cd -P . && pwd >"$reports/directory" || exit
version=$(rustc -vV) || exit
host=$(echo "$version" | sed -n 's/^host: //p')
llvm=$(echo "$version" | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
scratch=$(mktemp -d) || exit

# Profiles can only be read by the tools of the compiler's own LLVM.
llvm_tool() {
    for tool in "$libraries/../bin/$1" "$1-$llvm" "$1"; do
        if "$tool" merge --version 2>&1 | grep -q "version $llvm\\." ||
            "$tool" --version 2>&1 | grep -q "version $llvm\\."; then
            echo "$tool"
            return
        fi
    done
    return 1
}

can_measure() {
    [ -s "$support/measured" ] && libraries=$(rustc --print target-libdir) &&
        ls "$libraries"/libprofiler_builtins-* >/dev/null 2>&1 &&
        profdata=$(llvm_tool llvm-profdata) && cov=$(llvm_tool llvm-cov)
}

export_coverage() {
    "$profdata" merge -sparse --failure-mode=all -o "$scratch/merged" "$scratch"/*.profraw || return
    sed -n 's/^{"reason":"compiler-artifact".*"executable":"\([^"]*\)".*/\1/p' \
        "$reports/cargo.txt" >>"$scratch/objects"
    set --
    while IFS= read -r object; do set -- "$@" -object "$object"; done <"$scratch/objects"
    shift
    while IFS= read -r source; do set -- "$@" "$PWD/$source"; done <"$support/measured"
    "$cov" export -format=lcov -skip-functions -instr-profile "$scratch/merged" "$@"
}

if can_measure; then
    export RUSTC_WORKSPACE_WRAPPER="$support/instrument.sh" LLVM_PROFILE_FILE="$scratch/%2m.profraw"
    export CARGO_BUILD_RUSTDOCFLAGS="-Cinstrument-coverage -Cstrip=debuginfo"
fi

# rustc lists a build script's sources, each on a line of its own that ends in a colon.
build_script_changed() {
    find target -name 'build_script_*.d' -exec grep -H ':$' {} + | sed 's/\\ / /g' | {
        while IFS=: read -r list source _; do
            # shellcheck disable=SC3013
            [ ! "$source" -nt "$list" ] || return 0
        done
        return 1
    }
}

# Cargo would leave in place the files that the script used to write.
if [ -d target ] && build_script_changed; then
    rm -rf target
fi

# Cargo splits the runner's name at spaces.
ln -s "$support/run-binary.sh" "$scratch/run"
ln -s "$reports" "$scratch/reports"
ln -s "$support/chosen" "$scratch/chosen"
env "CARGO_TARGET_$(echo "$host" | tr '[:lower:].-' '[:upper:]__')_RUNNER=$scratch/run" \
    CARGO_TARGET_DIR="$PWD/target" CARGO_BUILD_BUILD_DIR="$PWD/target" \
    "$@" >"$reports/cargo.txt" 2>&1
status=$?
echo "$status" >"$reports/status"
grep -v '^{' "$reports/cargo.txt" >&2

if [ -n "${cov-}" ] && ! export_coverage >"$reports/lcov" 2>"$reports/lcov.errors"; then
    echo "llvm-cov failed" >>"$reports/lcov.errors"
    rm "$reports/lcov"
fi
exit "$status"
