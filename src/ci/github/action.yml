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
