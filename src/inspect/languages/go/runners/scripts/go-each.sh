#!/bin/sh
# For `go test -exec`: go-each.sh PROFILES BINARY [FLAG]... runs the package's tests as usual, and
# then each alone, adding the coverage of those that pass to PROFILES.
profiles=$1
shift
"$@"
status=$?
module=$PWD
while [ -n "$module" ] && [ ! -f "$module/go.mod" ]; do module=${module%/*}; done
profile=$(mktemp) || exit "$status"
"$1" -test.list '^(Test|Example|Fuzz)' | while IFS= read -r name; do
    "$1" -test.run "^$name\$" -test.coverprofile "$profile" </dev/null >/dev/null 2>&1 &&
        printf 'test: %s %s\n%s\n' "$name" ".${PWD#"$module"}" "$(grep -v ' 0$' "$profile")" >>"$profiles.$$"
done
flock "$0" cat "$profiles.$$" >>"$profiles" 2>/dev/null
rm -f "$profiles.$$"
exit "$status"
