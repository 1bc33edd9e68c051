# Copy to .github/workflows/testcell.yml. docs/ci.md gives the reason for each setting.
name: testcell

# With pull_request, the pull request could rewrite this file.
on: pull_request_target

permissions:
  contents: read
  # pull-requests: write  # for comment-token

jobs:
  testcell:
    runs-on: [self-hosted, linux]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          path: change
          fetch-depth: 0
          persist-credentials: false
          # Sound only while no other step runs anything from the checkout. Add none that does.
          allow-unsafe-pr-checkout: true

      # Name your copy of testcell's repository, and a commit of it. Never a path in the checkout.
      - uses: YOUR-ORGANISATION/testcell/src/ci/github@COMMIT
        id: testcell
        with:
          path: change
          # comment-token: ${{ github.token }}

      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() && steps.testcell.outputs.reports }}
        with:
          name: testcell
          path: ${{ steps.testcell.outputs.reports }}
