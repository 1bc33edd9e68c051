#!/bin/sh
# go-map.sh REPORTS COMMAND...: gives `go test` its packages, but for those that are left out. For a
# map, it also lists what each one imports.
reports=$1
shift
support=${0%/*}
if [ -e "$support/trace-binary.sh" ]; then
    pwd -P >"$reports/directory"
    sh "$support/go-list.sh" -deps -test -f '{{if not .Standard}}{{.ImportPath}}	{{.Dir}}	{{join .Deps ","}}	{{join .EmbedFiles "\t"}}{{end}}' >"$reports/packages" ||
        rm "$reports/packages"
fi
# shellcheck disable=SC2046 # an import path is one word
exec "$@" $(sh "$support/go-list.sh" | grep -vxFf "$support/left-out")
