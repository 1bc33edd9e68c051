#!/bin/sh
# ctest.sh REPORTS BUILD TOP [CMAKE_OPTION]... -- [CTEST_OPTION]...
# Configures, builds and tests afresh. With TOP, the way to the workspace, it measures coverage too.
reports=$1 build=$2 top=$3
shift 3

configure() {
    count=$# passed=
    for word; do
        [ "$word" != -- ] || passed=yes
        [ -n "$passed" ] || set -- "$@" "$word"
    done
    shift "$count"
    if [ -n "$top" ]; then
        CFLAGS="--coverage $CFLAGS" CXXFLAGS="--coverage $CXXFLAGS" cmake -S . -B "$build" "$@"
    else
        cmake -S . -B "$build" "$@"
    fi
}

# Only GCC's own gcov reads what GCC writes.
if ! command -v gcov >/dev/null || ! sh -c "${CC:-cc} -v" 2>&1 | grep -q '^gcc version'; then
    top=
fi
if ! { configure "$@" && cmake --build "$build" --parallel "$(nproc)"; } >"$build.log" 2>&1; then
    tee "$reports/build.log" <"$build.log" >&2
    exit 1
fi
while [ "$1" != -- ]; do shift; done
shift

ctest --test-dir "$build" --output-junit "$reports/ctest.xml" --output-log "$reports/ctest.log" \
    --test-output-size-failed 8192 "$@"
status=$?
if [ -n "$top" ]; then
    find "$build" -name '*.gcno' -exec gcov --stdout --relative-only \
        --source-prefix "$(cd "$top" && pwd)" {} + >"$reports/gcov.txt" 2>/dev/null
fi
exit "$status"
