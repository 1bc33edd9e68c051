# shellcheck shell=sh disable=SC2154 # Go modules, for install.sh, which sets the variables
export GOMODCACHE="$store/go" GOFLAGS=-modcacherw GOTOOLCHAIN=local
install_go() { go mod download; }
