#!/bin/sh
# Wraps rustc for the workspace's own crates. Unlike RUSTFLAGS, this keeps the project's flags.
exec "$@" -C instrument-coverage
