name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 75
    container:
      # The tests build against Debian 12's ROCm packages.
      image: debian:12
      # Bazel's sandbox and the tests that hide ROCm create mount namespaces, which needs --privileged.
      # "bazel shutdown" waits until the server's process has been reaped, which needs --init.
      options: --privileged --init
    steps:
      - name: Install what the other steps need
        run: |
          apt-get update -qq
          apt-get install -qq --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
