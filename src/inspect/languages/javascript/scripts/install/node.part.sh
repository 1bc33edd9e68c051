# shellcheck shell=sh disable=SC2154 # npm, pnpm and Yarn, for install.sh, which sets the variables
export npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false
export npm_config_fetch_retries=1 npm_config_fetch_retry_mintimeout=1000 npm_config_loglevel=error
export COREPACK_ENABLE_DOWNLOAD_PROMPT=0
[ -z "$no_scripts" ] || export npm_config_ignore_scripts=true YARN_ENABLE_SCRIPTS=false
after_command="$after_command; ! has node || note_skipped_scripts"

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
