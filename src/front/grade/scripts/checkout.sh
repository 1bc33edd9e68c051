#!/bin/sh
# checkout.sh OBJECTS COMMIT OUT [INSTALLED]
#
# Makes OUT a repository that holds this one commit, so no test can read the later fix from its
# history. INSTALLED is an image's copy of the project; what git ignores there was built, and stays.
set -eu
objects=$1 commit=$2 installed=${4:-}
cd "$3"
export GIT_CONFIG_NOSYSTEM=1

if [ -n "$installed" ]; then
    find "$installed" -mindepth 1 -maxdepth 1 ! -name .git -exec cp -RPp -t . {} +
fi
format=sha1
[ "${#commit}" -ne 64 ] || format=sha256
git init -q --template= --object-format="$format" .

printf '%s\n' "$objects" >.git/objects/info/alternates
commit=$(git rev-parse -q --verify "$commit^{commit}") || exit 3
echo "$commit" >.git/shallow
echo "$commit" | git pack-objects -q --revs --window=0 --compression=1 .git/objects/pack/pack
rm .git/objects/info/alternates

git update-ref --no-deref HEAD "$commit"
git read-tree --reset -u HEAD
[ -z "$installed" ] || git clean -fdq
