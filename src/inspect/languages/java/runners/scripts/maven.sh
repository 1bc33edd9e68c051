#!/bin/sh
# maven.sh REPORTS COMMAND...: runs Maven offline, and keeps its log and the reports that it wrote.
reports=$1
shift
pwd -P >"$reports/start"
sleep 0.02 # file times advance in ticks

# Maven's own process is short-lived, so the optimising compiler costs more than it saves.
export MAVEN_OPTS="-XX:TieredStopAtLevel=1 $MAVEN_OPTS"
if [ -n "$TESTCELL_MAVEN_REPOSITORY" ]; then
    # Its artifacts may have come from a mirror that these settings do not name.
    set -- "$@" "-Dmaven.repo.local=$TESTCELL_MAVEN_REPOSITORY" \
        -Daether.enhancedLocalRepository.trackingFilename=none -Daether.lrm.enhanced.trackingFilename=none
fi
"$@" --batch-mode --offline -Dstyle.color=never -Dmaven.test.failure.ignore=true >"$reports/log" 2>&1
status=$?
sed -i "s/$(printf '\033')\[[0-9;]*m//g" "$reports/log"
tail -n 60 "$reports/log"
# Told to go on after failures, Surefire 2 passes over a crash too.
if grep -aq 'SurefireBooterForkException\|^\[ERROR\] There was a timeout' "$reports/log"; then
    status=1
fi

find . \( -name .git -o -name node_modules -o -name .testcell-deps -o -name '*classes' \) -prune -o \
    -name 'TEST-*.xml' -type f -cnewer "$reports/start" -print | LC_ALL=C sort | {
    number=0
    while IFS= read -r path; do
        number=$((number + 1))
        cp "$path" "$reports/$number.xml"
        printf '%s\n' "${path#./}"
    done
} >"$reports/written"
exit "$status"
