#!/bin/sh
# Meson, for build.sh.
: "${build:?}" "${reports:?}"

# Without a network, Meson would try each download for half a minute.
build() {
    # Meson does not know what a command or a check reads. Before 1.3, it cannot forget a check.
    asks='compiles|links|run|get_define|has_[a-z_]+|check_header|sizeof|alignment|compute_int'
    checks="run_command|\.($asks) *\(${in_call:?}(include_directories|files\(|source_(dir|root))"
    if must_ask_again meson-private/coredata.dat "$checks" --include=meson.build; then
        meson setup "$build" --reconfigure --clearcache >/dev/null 2>&1 || rm -rf "$build"
    fi
    if [ ! -f "$build/build.ninja" ]; then
        meson setup "$build" --wrap-mode=nodownload "$@" || return
    fi
    # Since 0.63, one target stands for all that only the tests need.
    prerequisites=$(sed -n 's/^build \(meson-test-prereq\):.*/\1/p' "$build/build.ninja")
    ninja -C "$build" all ${prerequisites:+"$prerequisites"}
}

# Only the verbose log says when a test starts.
meson_test() {
    meson test -C "$build" --verbose --logbase "$reports/tests" "$@" >"$reports/meson.log" 2>&1
}

run_tests() {
    meson_test "$@"
    ended=$?
    # Meson refuses a choice of tests of which one is absent. Ours are the words like `:NAME`.
    if [ "$ended" != 0 ] && grep -q '^ERROR: .* does not match any test' "$reports/meson.log"; then
        for word; do
            shift
            [ "${word#:}" != "$word" ] || set -- "$@" "$word"
        done
        meson_test "$@"
        ended=$?
    fi
    cp "$build/meson-info/intro-tests.json" "$reports/listed.json"
    # A test setup adds its name to the log's. With no log, what only the tests need did not build.
    for log in "$reports"/tests-*.json; do
        [ ! -f "$log" ] || mv "$log" "$reports/tests.json"
    done
    rm -f "$reports"/tests*.txt "$reports"/tests*.xml
    [ "$ended" = 0 ] || [ -f "$reports/tests.json" ] || cp "$reports/meson.log" "$reports/build.log"
    tail -n 12 "$reports/meson.log"
    return "$ended"
}
