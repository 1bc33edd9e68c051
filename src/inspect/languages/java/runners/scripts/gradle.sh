#!/bin/sh
# gradle.sh REPORTS CACHE COMMAND...: runs Gradle offline, and leaves no daemon behind. CACHE, if
# given, keeps its compiled build scripts and classes. Both go by content.
pwd -P >"$1/start"
home=${2:+$PWD/$2}
shift 2
export GRADLE_USER_HOME="${GRADLE_USER_HOME:-${home:-$HOME/.gradle}}"
# Gradle's own process is short-lived, so the optimising compiler costs more than it saves.
export GRADLE_OPTS="-XX:TieredStopAtLevel=1 $GRADLE_OPTS"
# The configuration cache cannot hold our listener. A version that lacks a property ignores it.
exec "$@" --offline --no-daemon --console=plain --no-build-cache "-Dtestcell.cache=$home/classes" \
    -Dorg.gradle.configuration-cache=false -Dorg.gradle.unsafe.configuration-cache=false \
    -Dorg.gradle.unsafe.isolated-projects=false -Dorg.gradle.vfs.watch=false
