# shellcheck shell=sh disable=SC2154 # Composer, for install.sh, which sets the variables
export COMPOSER_NO_INTERACTION=1 COMPOSER_HOME="$HOME/composer"
before_command="$before_command; configure_composer"

configure_composer() {
    mkdir -p "$COMPOSER_HOME"
    [ -z "${TESTCELL_COMPOSER_CONFIG:-}" ] || cat "$TESTCELL_COMPOSER_CONFIG" >"$COMPOSER_HOME/config.json"
}

# install_composer VENDOR
install_composer() {
    configure_composer
    composer install --no-progress --no-scripts ${no_scripts:+--no-plugins}
    cp "$support/class_map.php" "$1/"
    [ -z "$no_scripts" ] || php "$support/skipped_plugins.php" "$1" >>"$support/skipped"
}
