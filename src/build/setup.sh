#!/bin/sh
# setup.sh demo|test|slow|bench|ci: installs what that purpose needs and this machine lacks.
set -eu
cd "$(dirname "$0")/../.."

build_packages='build-essential git ca-certificates curl libseccomp-dev libcap-dev libmnl-dev
    libcjson-dev libexpat1-dev libsodium-dev libcurl4-openssl-dev'
demo_packages='python3 python3-pytest'
test_packages='python3-pytest-xdist python3-pytest-cov python3-toolz python3-jsonschema python3-venv
    python3-pip python3-setuptools python3-wheel python3-psycopg2 python3-yaml postgresql cmake strace
    passt iproute2 procps openssl bubblewrap zsh fish python3-markdown-it pre-commit mandoc dpkg-dev
    git-lfs python3-dev python3-django python3-pytest-django python3-pytest-rerunfailures meson ruby
    ruby-rspec ruby-minitest rake php-cli phpunit bats patch ccache'
slow_packages='automake maven gradle bundler composer libsurefire-java libmaven-compiler-plugin-java
    libmaven-resources-plugin-java junit5 junit4 chromium mmdebstrap fakechroot fakeroot'
ci_packages='mono-mcs clang clang-format clang-tidy libclang-rt-dev cppcheck shellcheck'
# PROGRAM:PACKAGE. Any installation of these will do, so the distribution's is the last resort.
test_programs='node:nodejs npm:npm go:golang-go cargo:cargo javac:default-jdk-headless'

case ${1:-} in
demo) packages="$build_packages $demo_packages" programs= ;;
test | bench) packages="$build_packages $demo_packages $test_packages" programs=$test_programs ;;
slow) packages="$build_packages $demo_packages $test_packages $slow_packages" programs=$test_programs ;;
ci) packages="$build_packages $demo_packages $test_packages $ci_packages" programs=$test_programs ;;
*)
    echo "usage: $0 demo|test|slow|bench|ci" >&2
    exit 2
    ;;
esac

have() {
    command -v "$1" > /dev/null 2>&1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
    missing=
    for package in $packages; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2> /dev/null | grep -qx installed ||
            missing="$missing $package"
    done
    for pair in $programs; do
        have "${pair%:*}" || missing="$missing ${pair#*:}"
    done
    [ -n "$missing" ] || return 0
    if [ "$(id -u)" != 0 ] && ! have sudo; then
        echo "Missing, and there is no sudo. As root, run: apt-get install$missing" >&2
        exit 1
    fi
    echo "Installing:$missing"
    as_root apt-get -qq -o DPkg::Lock::Timeout=300 update
    # shellcheck disable=SC2086 # one word a package
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 install \
        --no-install-recommends $missing
}

list_packages() {
    echo "This is not Debian or Ubuntu, so nothing was installed. If the build or a test lacks"
    echo "something, install your distribution's equivalent of these:"
    # shellcheck disable=SC2086 # one word a package
    printf '  %s\n' $packages $programs | sed 's/^  .*:/  /'
}

install_node_modules() {
    stamp=tests/node_modules/.installed-lock.json
    if [ -n "${TESTCELL_TEST_MODULES:-}" ] || ! have npm || cmp -s tests/package-lock.json $stamp; then
        return 0
    fi
    echo "Installing the tools in tests/package.json"
    (cd tests && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
    cp tests/package-lock.json $stamp
}

if have apt-get && have dpkg-query; then install_packages; else list_packages; fi
[ "$1" = demo ] || install_node_modules
[ "$1" != slow ] || ! have npm || [ -d tests/network/releases/node_modules ] ||
    npm install --prefix tests/network/releases --ignore-scripts --no-package-lock --loglevel=error
