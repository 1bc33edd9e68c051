name: testcell
description: Judge a pull request by its tests, in a sandbox, with the runner's installed testcell.

inputs:
  path:
    description: The checkout, relative to the workspace.
    default: .
  against:
    description: Judge all since the merge base with this ref. By default, the pull request's base branch.
    default: ''
  arguments:
    description: More options for `testcell check`, one argument a line.
    default: ''
  allow-review:
    description: With `true`, the verdict REVIEW does not fail the step.
    default: 'false'
  comment-token:
    description: "With a token that has `pull-requests: write`, keep one comment with the verdict on the pull request."
    default: ''

outputs:
  verdict:
    description: MERGE, REJECT, REVIEW or STOPPED.
    value: ${{ steps.check.outputs.verdict }}
  reports:
    description: A directory that holds record.json, report.html, report.sarif and report.xml.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - id: check
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_ALLOW_REVIEW: ${{ inputs.allow-review }}
      run: '"$GITHUB_ACTION_PATH/check.sh"'
    # A step of its own, so that the one that runs the tests is never given the token.
    - if: ${{ !cancelled() && inputs.comment-token != '' && steps.check.outputs.reports }}
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.comment-token }}
        REPORTS: ${{ steps.check.outputs.reports }}
        VERDICT: ${{ steps.check.outputs.verdict }}
      run: '"$GITHUB_ACTION_PATH/comment.sh"'
