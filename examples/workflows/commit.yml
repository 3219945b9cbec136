# Gates each commit. The target and waivers come from [tool.kernelproof].
name: precommit
on: [push, pull_request]
jobs:
  precommit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install -r requirements.txt
      - run: kernelproof run -n auto --out results
      - run: kernelproof report results --junit results/junit.xml --markdown "$GITHUB_STEP_SUMMARY"
        if: always()
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: results, path: results}
