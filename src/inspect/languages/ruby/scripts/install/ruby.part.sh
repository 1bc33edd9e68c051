# shellcheck shell=sh disable=SC2154 # Bundler, for install.sh, which sets the variables
export GEM_HOME="$store/gems" BUNDLE_RETRY=1 BUNDLE_SILENCE_ROOT_WARNING=1
before_command="$before_command; configure_bundler"

configure_bundler() {
    mkdir -p "$HOME/.bundle"
    [ -z "${TESTCELL_BUNDLER_MIRRORS:-}" ] ||
        { echo --- && cat "$TESTCELL_BUNDLER_MIRRORS"; } >"$HOME/.bundle/config"
    [ -z "$no_scripts" ] || export RUBYLIB="$support" RUBYOPT=-rskip_extensions
}

install_bundler() {
    configure_bundler
    bundle install 2>"$HOME/bundler.log" || {
        # The cause comes first, and a long backtrace would push it out of the message.
        grep -vE '\.rb:[0-9]+:in|^`|^$' "$HOME/bundler.log" | head -n 14 >&2
        return 1
    }
    rm -rf "$GEM_HOME/cache"
}
