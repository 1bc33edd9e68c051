#!/bin/sh
# ruby.sh COMMAND...: runs the command with our hook in every Ruby process that it starts.
RUBYLIB=${RUBYLIB:+$RUBYLIB:}$(dirname "$0")
RUBYOPT="$RUBYOPT -rtestcell_hook"
TESTCELL_RUBY_START=$(pwd -P)
export RUBYLIB RUBYOPT TESTCELL_RUBY_START
if [ -d vendor/bundle ]; then
    export BUNDLE_PATH="${BUNDLE_PATH:-$TESTCELL_RUBY_START/vendor/bundle}"
fi
exec "$@"
