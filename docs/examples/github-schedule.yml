# Copy to .github/workflows/drift-schedule.yml.
name: Drift check

on:
  schedule:
    - cron: "23 5 * * *"
  workflow_dispatch:

permissions:
  contents: read
  security-events: write # only for the last step

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: driftgate/driftgate@main # better: a commit id
        with:
          outputs: sarif=${{ runner.temp }}/drift.sarif
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/drift.sarif
          category: driftgate
