# Three shards, merged and compared with the last good night. The cache keeps the nights, for the trends.
name: nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: {shard: [1, 2, 3]}
    env: {SHARD: "${{ matrix.shard }}"}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install -r requirements.txt
      - run: kernelproof run --mode nightly -n auto --shard "$SHARD/3" --label "$GITHUB_RUN_ID" --out "shards/$SHARD"
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: "shard-${{ matrix.shard }}", path: "shards/${{ matrix.shard }}"}
  compare:
    needs: shard
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install -r requirements.txt
      - uses: actions/download-artifact@v4
        with: {pattern: shard-*, path: shards}
      - uses: actions/cache/restore@v4
        with: {path: history, key: "nights-${{ github.run_id }}", restore-keys: nights-}
      - run: kernelproof merge shards/* --out "history/nights/$GITHUB_RUN_ID"
      - run: if [ -e history/good ]; then kernelproof diff history/good "history/nights/$GITHUB_RUN_ID"; fi
        if: always()
      - run: ln -sfn "nights/$GITHUB_RUN_ID" history/good
      - run: kernelproof report history/nights --html report.html --markdown "$GITHUB_STEP_SUMMARY"
        if: always()
      - uses: actions/cache/save@v4
        if: always()
        with: {path: history, key: "nights-${{ github.run_id }}"}
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: report, path: report.html}
