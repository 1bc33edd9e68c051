#!/bin/sh
# Applies the patch on standard input as the harness does when git will not, and prints an exact
# patch for what that changed. git works on a copy of its directory, which the patch cannot reach.
set -eu
GIT_DIR=$(mktemp -d)
export GIT_DIR GIT_WORK_TREE=. GIT_CONFIG_NOSYSTEM=1
cp -Rp .git/. "$GIT_DIR"
git config core.checkstat minimal
git config core.trustctime false

git add -A
before=$(git write-tree)
patch --batch --forward --fuzz=5 --no-backup-if-mismatch -p1 >&2
git add -A
git diff-index --cached --binary -p "$before"
