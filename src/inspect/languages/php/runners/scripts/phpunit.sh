#!/bin/sh
# phpunit.sh REPORTS AUTOLOAD TESTS PLANTED: runs the two commands, which take our options as "$@".
# The planted test has a run of its own, so that the suite's exit status keeps its meaning.
reports=$1
pwd -P >"$reports/start"
if [ -n "$2" ] && command -v composer >/dev/null; then
    COMPOSER_ALLOW_SUPERUSER=1 COMPOSER_DISABLE_NETWORK=1 \
        composer dump-autoload --dev --quiet --no-interaction --no-scripts --no-plugins
fi

sh -c "exec $3" sh --colors=never --no-coverage --log-junit "$reports/junit.xml" \
    --log-teamcity "$reports/teamcity"
status=$?
sh "$(dirname "$0")/running.sh" "$reports" >"$reports/running" 2>/dev/null
rm -f "$reports/teamcity"
if [ -n "$4" ] && [ -s "$reports/junit.xml" ]; then
    sh -c "exec $4" sh --no-coverage --log-junit "$reports/planted.xml" >/dev/null 2>&1
    echo "$?" >"$reports/planted.status"
fi
exit "$status"
