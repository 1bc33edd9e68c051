#!/bin/sh
# maven-classes.sh CACHE TOP MODULES PLANTED COMMAND...: runs Maven on the main classes that it made
# before. MODULES is a file that lists their directories, below TOP. PLANTED matches our own tests.
#
# Maven cannot be left to tell which are stale: it misses a changed constant in a jar, for one. But a
# module uses only those that were built before it. So CACHE has an entry for each, in that order,
# and a change to one's sources ends the use of it and of all that follow.
cache=$PWD/$1 top=$(cd "$2" && pwd -P) modules=$3 planted=$4
shift 4
status=maven-status/maven-compiler-plugin
compiled=$status/compile/default-compile/createdFiles.lst
entries=0

restore() {
    changed=$cache/changed fits=yes
    find "$top" -name .git -prune -o -name '*.java' ! -name "$planted" -newer "$cache/start" -print >"$changed" ||
        fits=
    cat "$cache"/*/main >"$cache/main"
    cat "$cache"/*/tests >"$cache/tests"
    if grep -avFxf "$cache/main" "$changed" | grep -aqvFf "$cache/tests"; then fits=; fi
    while entry=$cache/$((entries + 1)) && [ -d "$entry" ]; do
        if grep -aqFxf "$entry/main" "$changed"; then fits=; fi
        [ "$fits" ] || break
        entries=$((entries + 1))
        target=$top/$(cat "$entry/module")/target
        if [ -d "$entry/target" ] && [ ! -e "$target" ]; then cp -a "$entry/target" "$target"; fi
        # A later module may be compiled against this one's tests.
        if grep -aqFf "$entry/tests" "$changed"; then fits=; fi
    done
    for entry in "$cache"/[0-9]*; do
        [ "${entry##*/}" -le "$entries" ] || rm -rf "$entry"
    done
}

add_entry() {
    entries=$((entries + 1))
    entry=$cache/$entries target=$top/$1/target
    mkdir "$entry" && printf '%s\n' "$1" >"$entry/module" &&
        printf '%s/\n' "$(realpath -ms "$top/$1/src/test")" >"$entry/tests" &&
        cat "$target/$status"/compile/*/inputFiles.lst >"$entry/main" || return
    # A test or a plugin that wrote among the classes would find its own work there next time.
    [ -z "$(find "$target/classes" -newer "$target/$compiled")" ] || return 0
    mkdir "$entry/draft" && (cd "$target" && cp -a --parents classes "$status/compile" "$entry/draft") &&
        mv "$entry/draft" "$entry/target"
}

keep() {
    while IFS= read -r module; do
        find "$top/$module/target/$compiled" -printf '%T@ ' && printf '%s\n' "$module"
    done <"$modules" | sort -n | while IFS= read -r line; do
        cat "$cache"/*/module | grep -qFx -e "${line#* }" || add_entry "${line#* }" || exit
    done && mv "$cache/next" "$cache/start"
}

{
    if [ -e "$cache/start" ]; then restore; else rm -rf "$cache"; fi
    mkdir -p "$cache" && touch "$cache/next"
} 2>/dev/null
"$@" || exit
keep 2>/dev/null || rm -rf "$cache"
