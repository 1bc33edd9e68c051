#!/bin/bash
# dist.sh VERSION BUILD: packs the sources and the grammars as BUILD/testcell-VERSION.tar.gz.
set -euo pipefail

name=testcell-$1 build=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

sources() {
    if [ -e .git ]; then
        git ls-files -z
    else
        find . \( -path ./build -o -samefile "$build" -o -name node_modules -o -name __pycache__ \
            -o -name grammar-tarballs \) -prune -o ! -type d -print0
    fi
}

mkdir "$scratch/$name"
sources | xargs -0 cp -P --parents -t "$scratch/$name"
cp -R "$build/grammar-tarballs" "$scratch/$name/"
# Equal sources give an equal tarball.
time=${SOURCE_DATE_EPOCH:-$(if [ -e .git ]; then git log -1 --format=%ct; else stat -c %Y Makefile; fi)}
tar -C "$scratch" --sort=name --mtime="@$time" --owner=0 --group=0 --numeric-owner \
    --mode=u+w,go=u-w -c "$name" | gzip -n > "$build/$name.tar.gz"
echo "$build/$name.tar.gz"
