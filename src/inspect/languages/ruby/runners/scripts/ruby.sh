#!/bin/sh
# ruby.sh COMMAND...: runs the command with our hook in every Ruby process that it starts.
RUBYLIB=${RUBYLIB:+$RUBYLIB:}$(dirname "$0")
RUBYOPT="$RUBYOPT -rtestcell_hook"
TESTCELL_RUBY_START=$(pwd -P)
export RUBYLIB RUBYOPT TESTCELL_RUBY_START
# Rails would hand the tests to a server that has no hook.
export DISABLE_SPRING=1
if [ -d vendor/bundle ]; then
    export BUNDLE_PATH="${BUNDLE_PATH:-$TESTCELL_RUBY_START/vendor/bundle}"
fi
exec "$@"
