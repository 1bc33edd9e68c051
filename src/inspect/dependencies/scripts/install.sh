#!/bin/sh
# Runs an install's steps, at the top of a tree that holds only the files that its plan names.
# TESTCELL_SCRIPTS is 1 if packages may run their own code; TESTCELL_PYTHON is the interpreter.
# shellcheck disable=SC2317 # the steps call these functions
set -eu
top=$PWD support=$PWD/.testcell-install store=$PWD/.testcell-deps borrowed=$HOME/borrowed
export CI=1 CARGO_HOME="$store/cargo" GOMODCACHE="$store/go" GOFLAGS=-modcacherw GOTOOLCHAIN=local
export npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false
export npm_config_fetch_retries=1 npm_config_fetch_retry_mintimeout=1000 npm_config_loglevel=error
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_INPUT=1 PIP_NO_CACHE_DIR=1 PIP_RETRIES=1
export UV_PYTHON_DOWNLOADS=never UV_NO_CACHE=1 UV_LINK_MODE=copy POETRY_KEYRING_ENABLED=false
export COREPACK_ENABLE_DOWNLOAD_PROMPT=0
no_scripts=
if [ "$TESTCELL_SCRIPTS" != 1 ]; then
    no_scripts=1
    export npm_config_ignore_scripts=true YARN_ENABLE_SCRIPTS=false
    export PIP_ONLY_BINARY=:all: UV_NO_BUILD=1 POETRY_INSTALLER_ONLY_BINARY=:all:
fi

step() (
    cd "$1"
    shift
    "$@"
)

has() { command -v "$1" >/dev/null; }

# node_manager NAME RELEASE ARGUMENT...: the host's copy if its major version fits, or else RELEASE.
node_manager() {
    name=$1 release=$2 wanted=${2##*@}
    shift 2
    found=$(cd / && "$name" --version 2>/dev/null) || found=0
    found=${found%%.*} wanted=${wanted%%.*}
    # pnpm 9 and later share a lockfile format.
    if [ "$found" = "$wanted" ] || { [ "$name$wanted" = pnpm9 ] && [ "$found" -gt 9 ]; }; then
        "$name" "$@"
    else
        npm install --prefix "$HOME/$name" --ignore-scripts "$release"
        "$HOME/$name/node_modules/.bin/$name" "$@"
    fi
}

note_skipped_scripts() {
    [ -z "$no_scripts" ] || node "$support/skipped_scripts.cjs" "$top" >"$support/skipped"
}

install_npm() {
    verb=install
    if [ -f package-lock.json ] || [ -f npm-shrinkwrap.json ]; then verb=ci; fi
    npm "$verb" --include=dev --install-links=false ${no_scripts:+--ignore-scripts}
    note_skipped_scripts
}

install_pnpm() {
    frozen=--no-frozen-lockfile
    [ ! -f pnpm-lock.yaml ] || frozen=--frozen-lockfile
    node_manager pnpm "$1" install "$frozen" --prod=false --store-dir "$HOME/pnpm-store" \
        --config.package-import-method=copy --config.package-manager-strict=false \
        --reporter=append-only ${no_scripts:+--ignore-scripts}
    note_skipped_scripts
}

install_yarn() {
    registry=${TESTCELL_YARN_REGISTRY:-${npm_config_registry:-}}
    registry=${registry%/}
    if [ "${1#yarn@1}" = "$1" ]; then
        host=${registry#*://}
        export YARN_NPM_REGISTRY_SERVER="$registry" YARN_UNSAFE_HTTP_WHITELIST="${host%%[:/]*}"
        export YARN_HTTP_PROXY="${http_proxy:-}" YARN_HTTPS_PROXY="${https_proxy:-}"
        export YARN_NODE_LINKER=node-modules YARN_ENABLE_TELEMETRY=0 YARN_ENABLE_GLOBAL_CACHE=true
        [ -f yarn.lock ] || export YARN_ENABLE_IMMUTABLE_INSTALLS=false
        node_manager yarn "$1" install ${no_scripts:+--mode=skip-build}
    else
        # The lockfile spells out the public registry, where npm would put the operator's.
        [ ! -f yarn.lock ] ||
            sed -i "s#^\(  resolved \"\)https\?://registry\.[a-z]*\.\(com\|org\)/#\1$registry/#" yarn.lock
        node_manager yarn "$1" install --frozen-lockfile --non-interactive --production=false \
            --registry "$registry" ${no_scripts:+--ignore-scripts}
    fi
    note_skipped_scripts
}

# Borrowing the host's pip saves seconds. It lies outside the virtualenv, so the tests do not get it.
provide_pip() {
    pip=$("$TESTCELL_PYTHON" -I -c 'import pip; print(*pip.__path__)' 2>/dev/null) || pip=
    if [ -z "$pip" ]; then
        python -I -m ensurepip --default-pip
        return
    fi
    mkdir -p "$borrowed/bin"
    ln -s "$pip" "$borrowed/pip"
    for site in "$VIRTUAL_ENV"/lib/*/site-packages; do echo "$borrowed" >"$site/borrowed_pip.pth"; done
    printf '#!/bin/sh\nexec python -I -m pip "$@"\n' | tee "$borrowed/bin/pip" >"$borrowed/bin/pip3"
    chmod +x "$borrowed"/bin/*
}

enter_virtualenv() {
    export VIRTUAL_ENV="$store/python" UV_PROJECT_ENVIRONMENT="$store/python"
    export PATH="$VIRTUAL_ENV/bin:$borrowed/bin:$PATH"
    [ ! -d "$VIRTUAL_ENV" ] || return 0
    "$TESTCELL_PYTHON" -I -m venv --without-pip "$VIRTUAL_ENV"
    provide_pip
}

python_by_pip() {
    cd "$top"
    # pip builds these whatever --only-binary says.
    if [ -n "$no_scripts" ] && grep -hE '^[^-].*(://|\.tar\.gz|\.zip)' "$1/hashed.txt" "$1/plain.txt" |
        grep -v '\.whl' >&2; then
        echo "That requirement has to be built from source." >&2
        return 1
    fi
    [ ! -s "$1/hashed.txt" ] || pip install -r "$1/hashed.txt"
    [ ! -s "$1/plain.txt" ] || pip install -r "$1/plain.txt" -c "$1/constraints.txt"
}

# Many projects leave their test runner out of what they declare.
provide_pytest() {
    has_pytest='import importlib.util, sys; sys.exit(not importlib.util.find_spec("pytest"))'
    if python -I -c "$has_pytest"; then return; fi
    sed -i 's/^\(include-system-site-packages = \)false/\1true/' "$VIRTUAL_ENV/pyvenv.cfg"
    python -I -c "$has_pytest" || pip install --quiet --retries 0 pytest || true
}

install_python() {
    manager=$1 lists=$top/$2
    shift 2
    enter_virtualenv
    if [ "$manager" = uv ] && has uv; then
        uv sync --frozen --inexact --all-packages --no-install-workspace \
            --python "$VIRTUAL_ENV/bin/python" "$@"
    elif [ "$manager" = poetry ] && has poetry; then
        poetry install --no-interaction --no-root --no-directory "$@"
    else
        python_by_pip "$lists"
    fi
    provide_pytest
    python -I "$support/link_projects.py" "$top" "$lists/projects.json"
}

configure_cargo() {
    mkdir -p "$CARGO_HOME"
    [ -z "${TESTCELL_CARGO_CONFIG:-}" ] || cat "$TESTCELL_CARGO_CONFIG" >"$CARGO_HOME/config.toml"
}

install_cargo() {
    configure_cargo
    CARGO_NET_RETRY=1 cargo fetch
}

install_go() { go mod download; }

install_by_command() {
    ! has cargo || configure_cargo
    sh -c "$1"
    # An empty store would displace what the tests could otherwise find.
    [ -d "$CARGO_HOME/registry" ] || [ -d "$CARGO_HOME/git" ] || rm -rf "$CARGO_HOME"
    ! has node || note_skipped_scripts
}

install_by_command_with_python() {
    enter_virtualenv
    install_by_command "$1"
    for own in venv .venv; do
        if [ -x "$own/bin/python" ]; then export VIRTUAL_ENV="$top/$own" PATH="$top/$own/bin:$PATH"; fi
    done
    provide_pytest
    python -I "$support/link_projects.py" "$top" "$support/projects.json"
}

# shellcheck source=/dev/null
. "$support/steps"
