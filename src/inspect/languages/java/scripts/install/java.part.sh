# shellcheck shell=sh disable=SC2154 # Maven and Gradle, for install.sh, which sets the variables
export GRADLE_USER_HOME="$store/gradle"
before_command="$before_command; configure_java"
after_command="$after_command; tidy_gradle"

xml_text() { printf '%s' "$1" | sed 's/&/\&amp;/g; s/</\&lt;/g'; }

# Neither reads http_proxy, and Java takes no proxy to a loopback address unless it is told to.
configure_java() {
    proxy_port=${http_proxy:+${http_proxy##*:}}
    mkdir -p "$HOME/.m2"
    {
        echo "<settings><localRepository>$(xml_text "$store/maven")</localRepository><proxies>"
        for scheme in http https; do
            echo "<proxy><id>$scheme</id><protocol>$scheme</protocol>"
            echo "<host>127.0.0.1</host><port>$proxy_port</port></proxy>"
        done
        echo '</proxies><mirrors>'
        number=0
        while read -r url mirrored; do
            echo "<mirror><id>mirror$((number += 1))</id><url>$(xml_text "$url")</url>"
            echo "<mirrorOf>$(xml_text "$mirrored")</mirrorOf></mirror>"
        done <"${TESTCELL_MAVEN_MIRRORS:-/dev/null}"
        echo '</mirrors></settings>'
    } >"$HOME/.m2/settings.xml"
    # Both are short-lived, so the optimising compiler costs more than it saves.
    export MAVEN_OPTS=-XX:TieredStopAtLevel=1
    export GRADLE_OPTS="$MAVEN_OPTS -Dorg.gradle.daemon=false -Dhttp.nonProxyHosts= \
-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=$proxy_port -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=$proxy_port"
}

# Fails only for want of a download: other faults may come from the lack of sources.
maven_on_stubs() {
    mvn --batch-mode --fail-never --settings "$HOME/.m2/settings.xml" \
        -Dmaven.repo.local="$store/maven" -Dtest=TestcellStubTest -DfailIfNoTests=false \
        -Dsurefire.failIfNoSpecifiedTests=false -Dmaven.test.failure.ignore "$@" >"$HOME/maven.log" &&
        ! grep -qiE '^\[ERROR.*(could not (be )?(resolve|transfer|find artifact)|resolvable)' \
            "$HOME/maven.log" && return
    grep -E '^\[(ERROR|FATAL)' "$HOME/maven.log" | head -n 4 >&2
    return 1
}

install_maven() {
    configure_java
    maven_on_stubs test
    # A check that misses the sources ends the build early, so go round the usual ones.
    ! grep -q '^\[ERROR.*Failed to execute goal' "$HOME/maven.log" ||
        maven_on_stubs -Dcheckstyle.skip -Drat.skip -Denforcer.skip -Dlicense.skip \
            -Dspotless.check.skip -Dmaven.gitcommitid.skip test
    ! grep -q '^\[ERROR.*Failed to execute goal' "$HOME/maven.log" ||
        maven_on_stubs compiler:compile compiler:testCompile surefire:test
}

# Only the downloads are of use to the tests.
tidy_gradle() {
    [ -d "$GRADLE_USER_HOME" ] || return 0
    find "$GRADLE_USER_HOME" -mindepth 1 -maxdepth 1 ! -name caches -exec rm -rf {} +
    [ ! -d "$GRADLE_USER_HOME/caches" ] ||
        find "$GRADLE_USER_HOME/caches" -mindepth 1 -maxdepth 1 ! -name 'modules-*' -exec rm -rf {} +
}

install_gradle() {
    configure_java
    gradle --no-daemon --quiet --console=plain -Dorg.gradle.configuration-cache=false \
        --init-script "$support/resolve.gradle" testcellResolve
    tidy_gradle
}
