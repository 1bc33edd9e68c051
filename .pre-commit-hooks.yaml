# Both hooks run the installed testcell.
- id: testcell
  name: testcell
  description: Judge what is about to be committed.
  language: system
  entry: testcell check --staged
  pass_filenames: false
  always_run: true
- id: testcell-branch
  name: testcell (the whole branch)
  description: Judge all since the merge base with a ref.
  language: system
  entry: testcell check
  args: [--against, origin/HEAD]
  stages: [manual]
  pass_filenames: false
  always_run: true
