# shellcheck shell=sh disable=SC2154 # npm, pnpm and Yarn, for install.sh, which sets the variables
export npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false
export npm_config_fetch_retries=1 npm_config_fetch_retry_mintimeout=1000 npm_config_loglevel=error
export COREPACK_ENABLE_DOWNLOAD_PROMPT=0
[ -z "$no_scripts" ] || export npm_config_ignore_scripts=true YARN_ENABLE_SCRIPTS=false
after_command="$after_command; ! has node || note_skipped_scripts"

# node_manager NAME RELEASE FITS ARGUMENT...: the host's copy if its version fits, or else RELEASE.
node_manager() {
    name=$1 release=$2 fits=$3
    shift 3
    if (cd / && COREPACK_ENABLE_NETWORK=0 "$name" --version 2>/dev/null) | grep -qEx "$fits"; then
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
    # Releases from 11 on read no file that npm's variables name.
    [ -z "${npm_config_userconfig:-}" ] || cat "$npm_config_userconfig" >"$HOME/.npmrc"
    node_manager pnpm "$1" "$2" install "$frozen" --store-dir "$HOME/pnpm-store" \
        --config.production=false --config.package-import-method=copy \
        --config.package-manager-strict=false --reporter=append-only ${no_scripts:+--ignore-scripts}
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
        skip=--mode=skip-build
        case $1 in *@2*) skip=--skip-builds ;; esac
        node_manager yarn "$1" "$2" install ${no_scripts:+"$skip"}
    else
        # The lockfile spells out the public registry, where npm would put the operator's.
        [ ! -f yarn.lock ] ||
            sed -i "s#^\(  resolved \"\)https\?://registry\.[a-z]*\.\(com\|org\)/#\1$registry/#" yarn.lock
        node_manager yarn "$1" "$2" install --frozen-lockfile --non-interactive --production=false \
            --registry "$registry" ${no_scripts:+--ignore-scripts}
    fi
    note_skipped_scripts
}
