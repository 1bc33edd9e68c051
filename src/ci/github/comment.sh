#!/bin/bash
# The action's last step. A comment that cannot be written changes nothing in the job's result.
set -euo pipefail
cd /

record=$(cat "$REPORTS/record.json" 2> /dev/null || true)
# The step may have stopped with no record, or with one that it did not believe. The comment on an
# earlier commit must not stand for this one.
if [[ $record != *"\"verdict\":\"${VERDICT:-none}\""* ]]; then
    record='{"verdict": "STOPPED", "summary": "there is no verdict; see the log", "findings": []}'
fi
testcell comment - <<< "$record" || echo "::warning title=testcell::The comment was not written."
