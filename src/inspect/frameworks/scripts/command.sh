#!/bin/sh
# command.sh REPORTS COMMAND NAME: runs the command, and keeps its whole output and the files that it
# wrote whose names match the pattern.
reports=$1
scratch=$(mktemp -d) && mkfifo "$scratch/output" || exit 125
touch "$scratch/start"
sleep 0.02 # file times advance in ticks

tee "$reports/output" <"$scratch/output" &
copier=$!
sh -c "$2" >"$scratch/output"
status=$?
# A server that the command left running would keep the output open for ever.
(sleep 2 && kill "$copier") >/dev/null 2>&1 &
wait "$copier"
kill "$!" 2>/dev/null

# A report that was there before the run, as one that a patch brings is, does not count.
find . \( -name .git -o -name node_modules \) -prune -o \
    -name "$3" -type f -cnewer "$scratch/start" -print 2>/dev/null | sort | {
    number=0
    while IFS= read -r path; do
        number=$((number + 1))
        cp "$path" "$reports/$number.xml"
        printf '%s\n' "${path#./}"
    done
} >"$reports/written"
exit "$status"
