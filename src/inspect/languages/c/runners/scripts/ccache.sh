#!/bin/sh
# ccache.sh CACHE COMMAND...: runs the command with ccache in front of the compilers.
# ccache's direct mode would miss a new header that hides an old one. Some warnings heed comments.
export CCACHE_COMMENTS=1
export CCACHE_DIR="$PWD/$1" CCACHE_CONFIGPATH=/dev/null CCACHE_NODIRECT=1 CCACHE_NOSTATS=1
shift
if ccache=$(command -v ccache) && names=$(mktemp -d); then
    for name in cc c++ gcc g++ clang clang++; do
        if command -v "$name" >/dev/null; then ln -s "$ccache" "$names/$name"; fi
    done
    export PATH="$names:$PATH" CCACHE_TEMPDIR="$names"
fi
exec "$@"
