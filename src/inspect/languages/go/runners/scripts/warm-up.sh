#!/bin/sh
# warm-up.sh CACHE GO: fills the cache with the part of the standard library that every test needs.
export GOCACHE="$PWD/$1" GOFLAGS='' GOWORK=off
mkdir -p "$GOCACHE" && cd "$(mktemp -d)" || exit
echo 'module warm' >go.mod
echo 'package warm; func One() int { return 1 }' >warm.go
echo 'package warm; import "testing"; func TestOne(t *testing.T) { One() }' >warm_test.go
"$2" test -cover ./...
