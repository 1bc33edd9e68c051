#!/bin/sh
# In the guest, as root: the runner's tests on this kernel, with a cgroup and without.
set -eu

as_tester() {
    runuser -u tester -- env XDG_RUNTIME_DIR=/run/user/1000 "$@"
}

# The tests that start a hundred sandboxes take minutes under emulation.
export RUNNER_SOAK="10 5 20"
systemctl start user@1000.service
as_tester python3 -m pytest tests/vm/test_cgroup.py tests/runner -k 'not each_step'
# Root asks the system's manager for its cgroup; the other user here has none, and falls back.
python3 -m pytest tests/runner/test_limits.py tests/runner/test_files.py tests/vm/test_host.py
