# Copy this to .github/workflows/fxi.yml. Set the repository variable FXI_REPOSITORY to fxi's git URL.
name: Graphs

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  GRAPHS: graphs

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write
      # In a private repository, the upload also reads the workflow's run.
      actions: read
    steps:
      - uses: actions/checkout@v4
      - name: Install fxi
        id: install
        env:
          FXI_REPOSITORY: ${{ vars.FXI_REPOSITORY }}
        run: cargo install --locked --no-default-features --git "$FXI_REPOSITORY" fxi
      - name: Annotate the findings
        run: fxi check "$GRAPHS" --format github
      - name: Write them as SARIF
        id: sarif
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        # Status 1 only says that there are findings.
        run: fxi check "$GRAPHS" --format sarif > fxi.sarif || [ $? = 1 ]
      - name: Upload them for code scanning
        if: ${{ !cancelled() && steps.sarif.outcome == 'success' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: fxi.sarif
          category: fxi
