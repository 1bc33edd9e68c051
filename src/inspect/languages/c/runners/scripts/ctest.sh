#!/bin/sh
# CMake and CTest, for build.sh.
: "${build:?}" "${reports:?}"

build() {
    # CMake wants whole paths to fetched sources, and only the run knows where it is.
    for option; do
        shift
        case $option in
        -DFETCHCONTENT_SOURCE_DIR_*) option="${option%%=*}=$PWD/${option#*=}" ;;
        esac
        set -- "$@" "$option"
    done
    # CMake remembers the answers to its checks, even to one that reads the project's source.
    # Of the directories that a check may name, BINARY_DIR has source only as a place for headers.
    headers="CMAKE_(REQUIRED_INCLUDES|EXTRA_INCLUDE)${in_call:?}_DIR"
    not_binary='([^Y]|[^R]Y|[^A]RY|[^N]ARY|[^I]NARY|[^B]INARY)'
    others="(check_[a-z_]+ *\(|CMAKE_REQUIRED_)${in_call}${not_binary}_DIR"
    checks="try_(compile|run)|$headers|$others"
    if must_ask_again CMakeCache.txt "$checks" --include=CMakeLists.txt --include='*.cmake'; then
        rm "$build/CMakeCache.txt"
    fi
    cmake -S . -B "$build" "$@" && cmake --build "$build" --parallel "$(nproc)"
}

# A failure is at the end of a test's output. Before 3.24, CTest can only keep the start.
run_tests() {
    if ctest --help | grep -q -e --test-output-truncation; then
        set -- --test-output-size-failed 8192 --test-output-truncation head "$@"
    else
        set -- --test-output-size-failed 1048576 "$@"
    fi
    ctest --test-dir "$build" --output-junit "$reports/ctest.xml" \
        --output-log "$reports/ctest.log" "$@"
}
