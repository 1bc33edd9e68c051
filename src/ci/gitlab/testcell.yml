# Keep this file in a protected project, and name it as the CI/CD configuration file of the project
# to be judged: testcell.yml@GROUP/PROJECT. docs/ci.md says why.
testcell:
  tags: [testcell]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  inherit:
    default: false
  variables:
    GIT_DEPTH: '0'
    GIT_SUBMODULE_STRATEGY: none
    # More options for `testcell check`, one argument a line.
    CHECK_ARGUMENTS: ''
  # To let the verdict REVIEW pass with a warning:
  # allow_failure: {exit_codes: [3]}
  script:
    - |
      (
        set -eu
        # No relative path, in PATH or in an argument, may lead into the checkout.
        cd /
        reports=$(mktemp -d)
        # GitLab uploads only from the checkout. Whatever the merge request put there goes first.
        published=$CI_PROJECT_DIR/.testcell-reports
        trap 'rm -rf "$published" && mv -T "$reports" "$published"' EXIT
        against=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:?run this job in a merge request pipeline}}
        mapfile -t arguments < <(grep . <<< "$CHECK_ARGUMENTS")
        record=$reports/record.json
        status=0
        env -u GITLAB_TOKEN testcell check "${arguments[@]}" --workspace "$CI_PROJECT_DIR" --against "$against" \
          --detailed --format json --out "$record" < /dev/null || status=$?
        testcell report "$record" --format html > "$reports/report.html"
        testcell report "$record" --format junit > "$reports/report.xml"
        testcell report "$record" --format gitlab > "$reports/quality.json"
        # With this variable set, the merge request gets one comment with the verdict.
        [ -z "${GITLAB_TOKEN:-}" ] || testcell comment "$record" --forge gitlab || true
        exit $status
      )
  artifacts:
    when: always
    expose_as: testcell
    paths: [.testcell-reports/]
    reports:
      junit: .testcell-reports/report.xml
      codequality: .testcell-reports/quality.json
