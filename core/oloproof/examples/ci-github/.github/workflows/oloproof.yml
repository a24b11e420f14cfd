# Blocks a pull request unless its scores pass the release policy.
#
# Set the repository variable OLOPROOF_GIT_URL to your copy of Oloproof, pinned to a commit:
#   https://HOST/PATH.git@COMMIT
# The package of that name on PyPI is someone else's.
name: Oloproof

on: pull_request

permissions:
  contents: read

env:
  BASELINE: before.csv
  CANDIDATE: after.csv
  POLICY: release.yaml

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # The merge commit and its parents, of which the first is the base.
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"

      - name: Install Oloproof
        env:
          OLOPROOF_GIT_URL: ${{ vars.OLOPROOF_GIT_URL }}
        run: pip install "oloproof @ git+${OLOPROOF_GIT_URL:?set this repository variable}"

      # Unless the two scores files are committed, add the steps that write them here.

      - name: Is it real?
        run: |
          options=(--policy "$POLICY" --summary markdown --html "$RUNNER_TEMP/oloproof-report.html")
          if git show "HEAD^:$POLICY" > "$RUNNER_TEMP/base-policy.yaml"; then
            options+=(--base-policy "$RUNNER_TEMP/base-policy.yaml")
          else
            printf '%s is new here, so review every bar in it.\n\n' "$POLICY" >> "$GITHUB_STEP_SUMMARY"
          fi
          oloproof scores import "$BASELINE" "$CANDIDATE" "${options[@]}" >> "$GITHUB_STEP_SUMMARY"

      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: oloproof-report
          path: ${{ runner.temp }}/oloproof-report.html
