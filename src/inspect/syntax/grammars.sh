#!/bin/bash
# Provides the pinned tree-sitter sources, from a cache that concurrent builds may share.
#   grammars.sh header FILE                    the runtime's api.h
#   grammars.sh object FILE NAME CC [FLAG]...  one grammar, or "runtime", compiled
#   grammars.sh tarballs DIRECTORY             every tarball, for GRAMMAR_TARBALLS
# Each line of the files in GRAMMAR_PINS reads: NAME, its directory in the tarball, SHA-256, TARBALL.
set -euo pipefail
shopt -s inherit_errexit

read -ra pins <<<"$GRAMMAR_PINS"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cache=${XDG_CACHE_HOME:-${HOME:-/nonexistent}/.cache}/testcell-build
{ mkdir -p "$cache" 2>/dev/null && [ -w "$cache" ]; } || cache=$scratch

die() {
    echo "grammars.sh: $*" >&2
    exit 1
}

pin_of() {
    grep -h "^$1 " "${pins[@]}" || die "$1 is not pinned in ${pins[*]}"
}

has_checksum() {
    [ -f "$2" ] && [ "$(sha256sum <"$2")" = "$1  -" ]
}

# npm knows the user's registry, proxy and certificates. Without npm, its settings still count.
download() {
    local file=$2 package=${1%-*} version=${1##*-} registry
    if command -v npm >/dev/null; then
        (cd "$scratch" && npm pack --loglevel=error --ignore-scripts "$package@${version%.tgz}" >/dev/null)
        return
    fi
    registry=$(sed -n 's/^registry *= *//p' "${HOME:-}/.npmrc" 2>/dev/null | tail -n 1)
    registry=${npm_config_registry:-${NPM_CONFIG_REGISTRY:-${registry:-https://registry.npmjs.org}}}
    curl -fsSL --retry 3 -o "$scratch/$file" "${registry%/}/$package/-/${1##*/}"
}

# Moves a finished file into the cache, where no reader sees a part of it.
publish() {
    cp "$1" "$2.$$"
    mv "$2.$$" "$2"
}

# Prints the path of a verified tarball. npm names that of @SCOPE/NAME as SCOPE-NAME.
tarball() {
    local sum=$1 file=${2#@} path
    file=${file/\//-}
    path=${GRAMMAR_TARBALLS:-$cache}/$file
    if ! has_checksum "$sum" "$path"; then
        [ -z "${GRAMMAR_TARBALLS:-}" ] || die "$path is missing, or its checksum is not $sum"
        download "$2" "$file" ||
            die "cannot download $file; set GRAMMAR_TARBALLS to a directory that holds it"
        has_checksum "$sum" "$scratch/$file" || die "the registry's $file is not the pinned one"
        publish "$scratch/$file" "$path"
    fi
    echo "$path"
}

unpack() {
    local path
    path=$(tarball "$1" "$2")
    tar -xzf "$path" -C "$scratch" --no-same-owner --exclude=prebuilds --exclude='*.wasm'
}

header() {
    local sum file
    read -r _ _ sum file < <(pin_of runtime)
    unpack "$sum" "$file"
    cp "$scratch/package/vendor/tree-sitter/lib/include/tree_sitter/api.h" "$1"
}

object() {
    local out=$1 name=$2 source sum file compiler cached files
    read -ra compiler <<<"$3"
    shift 3
    read -r _ source sum file < <(pin_of "$name")
    source=$scratch/package/$source
    cached=$cache/$name-$({
        echo "$sum  $file $*"
        "${compiler[@]}" --version
        "${compiler[@]}" -dumpmachine
    } | sha256sum | cut -c 1-32).o
    exec 9>"$cached.lock"
    flock 9
    if [ ! -f "$cached" ]; then
        unpack "$sum" "$file"
        files=("$source"/*.c)
        [ "$name" != runtime ] || files=("$source/lib.c")
        "${compiler[@]}" -std=gnu11 -D_DEFAULT_SOURCE -w "$@" -I"$source" -I"$source/../include" \
            -r -nostdlib -o "$scratch/object.o" "${files[@]}"
        publish "$scratch/object.o" "$cached"
    fi
    cp "$cached" "$out"
}

tarballs() {
    local sum file path
    mkdir -p "$1"
    while read -r _ _ sum file; do
        path=$(tarball "$sum" "$file" </dev/null)
        cp "$path" "$1/"
    done < <(cat "${pins[@]}")
}

case ${1:-} in
header) header "${@:2}" ;;
object) object "${@:2}" ;;
tarballs) tarballs "${@:2}" ;;
*) die "usage: grammars.sh header|object|tarballs ..." ;;
esac
