#!/bin/sh
# run.sh DIRECTORY GROUP...: installs each group's newest tools there, prints their versions, and runs
# that group's tests with them. PYTEST_ADDOPTS gives pytest further options.
set -u
directory=$1
shift
cd "$(dirname "$0")/../frameworks" || exit 2
if ! command -v micromamba > /dev/null; then
    echo "make test-current needs micromamba, to install tools from conda-forge" >&2
    exit 2
fi

# A new environment each time, since an old one would keep its versions.
from_conda() {
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" || return
    PATH=$prefix/bin:$PATH
    micromamba list -p "$prefix" |
        awk -v names=" $* " 'index(names, " " $1 " ") { print "Testing", $1, $2 }'
}

from_npm() {
    npm install --prefix "$prefix/tools" --ignore-scripts --no-audit --no-fund --loglevel=error "$@" &&
        npm ls --prefix "$prefix/tools" || return
    export TESTCELL_TEST_MODULES="$prefix/tools/node_modules"
}

test_with() {
    python=$1
    shift
    "$python" -m pytest -m "slow or not slow" "$@"
}

# Those of the tests of build layers that the expression names.
test_layers() {
    test_with "$1" ../gate/test_builds.py ../gate/test_stale_outputs.py -k "$2"
}

test_group() (
    prefix=$directory/$1
    own=$(command -v "${PYTHON:-python3}")
    case $1 in
    javascript)
        from_conda nodejs && from_npm ava jest mocha tape typescript vitest &&
            test_with "$own" test_ava.py test_jest.py test_node.py test_npm_script.py \
                test_script_verdicts.py test_vitest.py ../affected/test_javascript_dependencies.py &&
            test_layers "$own" jest
        ;;
    c)
        from_conda cmake meson ninja make && test_with "$own" test_ctest.py test_make.py test_meson.py &&
            test_layers "$own" 'cmake or meson'
        ;;
    python)
        from_conda python pytest pytest-cov pytest-xdist pytest-rerunfailures django pytest-django &&
            test_with python test_django.py test_pytest.py test_unittest.py
        ;;
    go) from_conda go-nocgo && test_with "$own" test_go.py ../affected/test_go_dependencies.py ;;
    rust) from_conda rust && test_with "$own" test_cargo.py && test_layers "$own" cargo ;;
    *) echo "there is no group called $1" >&2 && false ;;
    esac
)

failed=
for group; do
    test_group "$group" || failed="$failed $group"
done
[ -z "$failed" ] || { echo "Failed:$failed" >&2 && exit 1; }
