# shellcheck shell=sh disable=SC2154 # Cargo, for install.sh, which sets the variables
export CARGO_HOME="$store/cargo"
before_command="$before_command; ! has cargo || configure_cargo"
after_command="$after_command; drop_empty_cargo_home"

# An empty store would displace what the tests could otherwise find.
drop_empty_cargo_home() { [ -d "$CARGO_HOME/registry" ] || [ -d "$CARGO_HOME/git" ] || rm -rf "$CARGO_HOME"; }

configure_cargo() {
    mkdir -p "$CARGO_HOME"
    [ -z "${TESTCELL_CARGO_CONFIG:-}" ] || cat "$TESTCELL_CARGO_CONFIG" >"$CARGO_HOME/config.toml"
}

install_cargo() {
    configure_cargo
    CARGO_NET_RETRY=1 cargo fetch
}
