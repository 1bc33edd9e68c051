#!/bin/sh
# Runs an install's steps, at the top of a tree that holds only the files that its plan names.
# TESTCELL_SCRIPTS is 1 if packages may run their own code; TESTCELL_PYTHON is the interpreter.
# shellcheck disable=SC2317,SC2034 # the steps and the languages' parts use these
set -eu
top=$PWD support=$PWD/.testcell-install store=$PWD/.testcell-deps
export CI=1
no_scripts=${TESTCELL_SCRIPTS#1} before_command=: after_command=:

step() (
    cd "$1"
    shift
    "$@"
)

has() { command -v "$1" >/dev/null; }

install_by_command() {
    eval "$before_command"
    sh -c "$1"
    eval "$after_command"
}

for part in "$support"/*.part.sh "$support/steps"; do
    # shellcheck source=/dev/null
    . "$part"
done
