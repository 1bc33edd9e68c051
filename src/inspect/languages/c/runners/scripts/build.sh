#!/bin/sh
# build.sh TOOL REPORTS BUILD TOP [BUILD_OPTION]... -- [TEST_OPTION]...
# Builds and tests, with the functions `build` and `run_tests` of TOOL.sh. With TOP, the way to the
# workspace, it reports coverage too.
tool=$1 reports=$2 build=$3 top=$4
shift 4
# shellcheck source=/dev/null
. "$(dirname "$0")/$tool.sh"

# The words of a call, which may have brackets of their own.
# shellcheck disable=SC2034
in_call='([^()]|\([^()]*\))*'

# must_ask_again ANSWERS PATTERN GREP_OPTION..., for TOOL.sh
# Whether a build file has such a check, and a file has changed since ANSWERS was written.
# shellcheck disable=SC2317
must_ask_again() {
    answers=$build/$1 pattern=$2
    shift 2
    [ -f "$answers" ] || return
    find . \( -path "./$build" -o -path ./.git \) -prune -o ! -type d -newer "$answers" -print |
        grep -q . || return
    LC_ALL=C grep -rqiEz --exclude-dir="$build" --exclude-dir=.git "$@" -e "$pattern" .
}

# The flags are the same whether or not coverage is wanted, so that every tree is built alike.
build_with_options() (
    count=$# passed=
    for word; do
        [ "$word" != -- ] || passed=yes
        [ -n "$passed" ] || set -- "$@" "$word"
    done
    shift "$count"
    [ -z "$flags" ] || export CFLAGS="$flags $CFLAGS" CXXFLAGS="$flags $CXXFLAGS"
    # Meson uses ccache unasked. Its cache would not outlast the run, and it drops the second flag.
    export CCACHE_DISABLE=1
    build "$@"
)

# Only GCC's own gcov reads what GCC writes.
flags=
if command -v gcov >/dev/null && sh -c "${CC:-cc} -v" 2>&1 | grep -q '^gcc version'; then
    flags='--coverage -fprofile-abs-path'
fi
# gcov adds to the counts that it finds.
[ ! -d "$build" ] || find "$build" -name '*.gcda' -delete
if ! build_with_options "$@" >"$reports/building.log" 2>&1; then
    mv "$reports/building.log" "$reports/build.log"
    tail -n 50 "$reports/build.log" >&2
    exit 1
fi
rm "$reports/building.log"
(cd "$build" && find . -print0 >testcell-built && touch testcell-built)
while [ "$1" != -- ]; do shift; done
shift

run_tests "$@"
status=$?
if [ -n "$top" ] && [ -n "$flags" ]; then
    find "$build" -name '*.gcno' -exec gcov --stdout --relative-only \
        --source-prefix "$(cd -P "$top" && pwd)" {} + >"$reports/gcov.txt" 2>/dev/null
fi
exit "$status"
