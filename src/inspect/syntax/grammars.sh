#!/bin/bash
# Provides the pinned tree-sitter sources, from a cache that concurrent builds may share.
#   grammars.sh header FILE                    the runtime's api.h
#   grammars.sh object FILE NAME CC [FLAG]...  one grammar, or "runtime", compiled
#   grammars.sh tarballs DIRECTORY             every tarball, for GRAMMAR_TARBALLS
set -euo pipefail
shopt -s inherit_errexit

pins=$(dirname "$0")/grammars.sha256
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cache=${XDG_CACHE_HOME:-${HOME:-/nonexistent}/.cache}/testcell-build
{ mkdir -p "$cache" 2>/dev/null && [ -w "$cache" ]; } || cache=$scratch

die() {
    echo "grammars.sh: $*" >&2
    exit 1
}

# The checksum and tarball of a package.
pin_of() {
    grep -E " $1-[0-9.]+\.tgz$" "$pins" || die "$1 is not in $pins"
}

has_checksum() {
    [ -f "$2" ] && [ "$(sha256sum <"$2")" = "$1  -" ]
}

# npm knows the user's registry, proxy and certificates. Without npm, its settings still count.
download() {
    local file=$1 package=${1%-*} version=${1##*-} registry
    if command -v npm >/dev/null; then
        (cd "$scratch" && npm pack --loglevel=error --ignore-scripts "$package@${version%.tgz}" >/dev/null)
        return
    fi
    registry=$(sed -n 's/^registry *= *//p' "${HOME:-}/.npmrc" 2>/dev/null | tail -n 1)
    registry=${npm_config_registry:-${NPM_CONFIG_REGISTRY:-${registry:-https://registry.npmjs.org}}}
    curl -fsSL --retry 3 -o "$scratch/$file" "${registry%/}/$package/-/$file"
}

# Moves a finished file into the cache, where no reader sees a part of it.
publish() {
    cp "$1" "$2.$$"
    mv "$2.$$" "$2"
}

# Prints the path of a verified tarball.
tarball() {
    local sum=$1 file=$2 path=${GRAMMAR_TARBALLS:-$cache}/$2
    if ! has_checksum "$sum" "$path"; then
        [ -z "${GRAMMAR_TARBALLS:-}" ] || die "$path is missing, or its checksum is not $sum"
        download "$file" ||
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
    local pin
    pin=$(pin_of tree-sitter)
    unpack "${pin%% *}" "${pin##* }"
    cp "$scratch/package/vendor/tree-sitter/lib/include/tree_sitter/api.h" "$1"
}

object() {
    local out=$1 name=$2 package=tree-sitter-$2 source=$scratch/package/src compiler pin cached files
    read -ra compiler <<<"$3"
    shift 3
    case $name in
    runtime) package=tree-sitter source=$scratch/package/vendor/tree-sitter/lib/src ;;
    typescript | tsx) package=tree-sitter-typescript source=$scratch/package/$name/src ;;
    php) source=$scratch/package/php/src ;;
    esac
    pin=$(pin_of "$package")
    cached=$cache/$name-$({
        echo "$pin $*"
        "${compiler[@]}" --version
        "${compiler[@]}" -dumpmachine
    } | sha256sum | cut -c 1-32).o
    exec 9>"$cached.lock"
    flock 9
    if [ ! -f "$cached" ]; then
        unpack "${pin%% *}" "${pin##* }"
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
    while read -r sum file; do
        path=$(tarball "$sum" "$file" </dev/null)
        cp "$path" "$1/"
    done <"$pins"
}

case ${1:-} in
header) header "${@:2}" ;;
object) object "${@:2}" ;;
tarballs) tarballs "${@:2}" ;;
*) die "usage: grammars.sh header|object|tarballs ..." ;;
esac
