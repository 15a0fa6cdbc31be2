# A pull request is a stranger's: this job has no secret and cannot write, and it runs none of the entrant's files.
# Keep the trigger as it is. With pull_request_target, the job would run with the repository's own rights.
name: entry

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # the trial merge and its parents
          persist-credentials: false
      - name: Go back to the leaderboard's own files
        run: git checkout --quiet --detach "$GITHUB_SHA^1"
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install sitegen
        run: pip install -r requirements.txt
      - name: Check the entry
        run: python .github/check_entry.py "$GITHUB_SHA"
