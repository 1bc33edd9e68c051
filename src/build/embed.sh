#!/bin/sh
# Prints the C table of the files named, for common/embedded.h.
set -eu

echo '#include "common/embedded.h"'
index=0
for file in "$@"; do
    index=$((index + 1))
    printf 'static const unsigned char file_%d[] = {\n' "$index"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
done
echo 'const struct embedded_file embedded_files[] = {'
index=0
for file in "$@"; do
    index=$((index + 1))
    printf '{"%s", (const char *)file_%d, sizeof file_%d - 1},\n' "$file" "$index" "$index"
done
echo '{0}};'
