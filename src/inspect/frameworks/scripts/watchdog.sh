#!/bin/sh
# watchdog.sh REPORTS COMMAND...: runs the command, and ends it if a test outlasts its budget. The
# file `budgets` beside this one has `SECONDS KEY` for each test that has one, the longest first.
support=$(dirname "$0")
reports=$1
shift

# Reads `SECONDS PID MARK KEY` of the last look from `before`, and adds a second to each that stays.
look() {
    sh "$support/running.sh" "$reports" | while IFS= read -r entry; do
        seconds=$(printf '%s\n' "$before" | while IFS= read -r old; do
            [ "${old#* }" != "$entry" ] || echo "${old%% *}"
        done)
        printf '%s %s\n' "$((${seconds:-0} + 1))" "$entry"
    done
}

is_overdue() {
    grep -aF -e " $2" "$support/budgets" | while IFS= read -r budget; do
        [ "${budget#* }" != "$2" ] || { [ "$1" -gt "${budget%% *}" ] && echo yes; break; }
    done | grep -q yes
}

# It counts looks and reads no clock, so a machine that stalls takes nothing from a test.
watch() {
    before=
    while sleep 1 && [ -e "/proc/$$" ]; do
        before=$(look)
        printf '%s\n' "$before" | while IFS= read -r entry; do
            seconds=${entry%% *} entry=${entry#* }
            pid=${entry%% *} key=${entry#* * }
            if [ "${seconds:-0}" -gt 1 ] && [ -n "$key" ] && is_overdue "$seconds" "$key"; then
                printf '%s\n' "$key" >"$reports/hung"
                # Python answers this with its stack.
                [ "$pid" = 0 ] || { kill -ABRT "$pid" && sleep 1; }
                [ ! -e "/proc/$$" ] || kill -KILL $$
                break
            fi
        done
    done
}

# From a subshell, so that the command has no child that it does not know of.
(watch </dev/null >/dev/null 2>&1 &)
exec "$@"
