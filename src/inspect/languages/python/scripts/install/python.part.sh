# shellcheck shell=sh disable=SC2154 # pip, uv and Poetry, for install.sh, which sets the variables
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_INPUT=1 PIP_NO_CACHE_DIR=1 PIP_RETRIES=1
export UV_PYTHON_DOWNLOADS=never UV_NO_CACHE=1 UV_LINK_MODE=copy POETRY_KEYRING_ENABLED=false
[ -z "$no_scripts" ] || export PIP_ONLY_BINARY=:all: UV_NO_BUILD=1 POETRY_INSTALLER_ONLY_BINARY=:all:
borrowed=$HOME/borrowed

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
    cd "$top" || exit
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

install_by_command_with_python() {
    enter_virtualenv
    install_by_command "$1"
    for own in venv .venv; do
        if [ -x "$own/bin/python" ]; then export VIRTUAL_ENV="$top/$own" PATH="$top/$own/bin:$PATH"; fi
    done
    provide_pytest
    python -I "$support/link_projects.py" "$top" "$support/projects.json"
}
