#!/bin/sh
# maven-classes.sh CACHE TOP MODULES COMMAND...: runs Maven on the main classes that it made before.
# MODULES is a file that lists their directories, below TOP.
#
# Maven cannot be left to tell which are stale: it misses a changed constant in a jar, for one. But a
# module uses only those that were built before it. So CACHE has an entry for each, in that order,
# and a change to one's sources ends the use of it and of all that follow.
cache=$PWD/$1 top=$(cd "$2" && pwd -P) modules=$3
shift 3
status=maven-status/maven-compiler-plugin
compiled=$status/compile/default-compile/createdFiles.lst
entries=0

changed_sources() {
    (cd "$top" && find . -name .git -prune -o -name '*.java' -newer "$cache/start" "$@" -exec realpath -s {} +)
}

restore() {
    changed=$(changed_sources)
    fits=yes
    cat "$cache"/*/main >"$cache/known"
    if changed_sources ! -path '*/src/test/*' | grep -qvFxf "$cache/known"; then fits=; fi
    while entry=$cache/$((entries + 1)) && [ -d "$entry" ]; do
        if echo "$changed" | grep -qFxf "$entry/main"; then fits=; fi
        [ "$fits" ] || break
        entries=$((entries + 1))
        target=$top/$(cat "$entry/module")/target
        if [ -d "$entry/target" ] && [ ! -e "$target" ]; then cp -a "$entry/target" "$target"; fi
        # A later module may be compiled against this one's tests.
        if echo "$changed" | grep -qFxf "$entry/tests"; then fits=; fi
    done
    for entry in "$cache"/[0-9]*; do
        [ "${entry##*/}" -le "$entries" ] || rm -rf "$entry"
    done
}

add_entry() {
    entries=$((entries + 1))
    entry=$cache/$entries target=$top/$1/target
    mkdir "$entry" && printf '%s\n' "$1" >"$entry/module" &&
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
    done || return
    for entry in "$cache"/[0-9]*; do
        cat "$top/$(cat "$entry/module")/target/$status"/testCompile/*/inputFiles.lst >"$entry/tests"
    done
    mv "$cache/next" "$cache/start"
}

{
    if [ -e "$cache/start" ]; then restore; else rm -rf "$cache"; fi
    mkdir -p "$cache" && touch "$cache/next"
} 2>/dev/null
"$@" || exit
keep 2>/dev/null || rm -rf "$cache"
