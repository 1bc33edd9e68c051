#!/bin/bash
# The action's main step. The checkout is a stranger's, so only testcell touches it, not even git.
set -euo pipefail
# No relative path, in PATH or in an argument, may lead into the checkout.
cd /

stop() {
    echo "::error title=testcell stopped::$1"
    echo verdict=STOPPED >> "$GITHUB_OUTPUT"
    exit 2
}

checkout=$INPUT_PATH
[[ $checkout == /* ]] || checkout=$GITHUB_WORKSPACE/$checkout
against=${INPUT_AGAINST:-${GITHUB_BASE_REF:+refs/remotes/origin/$GITHUB_BASE_REF}}
command -v testcell > /dev/null || stop "testcell is not on PATH; install it on the runner"
[ -n "$against" ] || stop "this event has no base branch; set the input 'against'"
[[ $INPUT_ALLOW_REVIEW =~ ^(true|false)$ ]] || stop "the input 'allow-review' must be true or false"
mapfile -t arguments < <(grep . <<< "$INPUT_ARGUMENTS")

reports=$(mktemp -d "$RUNNER_TEMP/testcell.XXXXXX")
record=$reports/record.json
echo "reports=$reports" >> "$GITHUB_OUTPUT"

# testcell defuses workflow commands in what it prints. This is a second guard.
token=$(< /proc/sys/kernel/random/uuid)
status=0
echo "::stop-commands::$token"
testcell check "${arguments[@]}" --workspace "$checkout" --against "$against" \
    --detailed --format json --out "$record" < /dev/null 2>&1 || status=$?
printf '\n::%s::\n' "$token"

verdicts=(MERGE REJECT STOPPED REVIEW)
[[ -s $record && -n ${verdicts[status]:-} ]] || stop "testcell gave no verdict (exit status $status)"
# pull_request_target checks out the base unless told otherwise, and that must not pass.
if [ $status = 0 ] && grep -qF '"changed":[]' "$record"; then
    stop "the checkout has no changes; give actions/checkout the pull request's head as 'ref'"
fi

for file in report.{html,sarif,xml}; do
    testcell report "$record" --out "$reports/$file" > /dev/null
done
testcell report "$record" --format markdown >> "$GITHUB_STEP_SUMMARY"
testcell report "$record" --format github
echo "verdict=${verdicts[status]}" >> "$GITHUB_OUTPUT"
[ "${verdicts[status]} $INPUT_ALLOW_REVIEW" = "REVIEW true" ] || exit $status
