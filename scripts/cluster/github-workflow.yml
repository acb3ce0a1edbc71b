# For a self-hosted runner that has a GPU and the scopewise package. Copy it to .github/workflows/.
name: GPU memory model
on:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * *"
permissions:
  contents: read
concurrency: gpu-memory-model

jobs:
  scopewise:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4

      - name: Run
        run: scopewise run --require-gpu --device all --jit --min-held 10 --json results.json --no-plots

      - name: Report
        if: ${{ !cancelled() && hashFiles('results.json') != '' }}
        run: |
          scopewise report results.json --out report
          cp results.json report/
          cat report/report.md >> "$GITHUB_STEP_SUMMARY"

      # Commit an accepted results.json as baseline.json to be told what a driver update changes.
      - name: Compare with the baseline
        if: ${{ !cancelled() && hashFiles('baseline.json') != '' }}
        run: scopewise diff baseline.json results.json --strict

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: scopewise-report
          path: report/
