# Precommit on every push, and nightly on a schedule.
name: kernels
on:
  push:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
jobs:
  validate:
    runs-on: ubuntu-latest
    env:
      MODE: ${{ github.event_name == 'schedule' && 'nightly' || 'precommit' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      - run: make test MODE="$MODE"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results
          path: results
