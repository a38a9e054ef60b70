name: ci

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # With nothing cached, Kubernetes and the other pinned programs are built first.
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - name: Keep the pinned programs
        uses: actions/cache@v4
        with:
          path: ~/.cache/nodedrain
          key: programs-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('tools/pins/*/go.mod', 'tools/programs/*.go') }}
          restore-keys: programs-${{ runner.os }}-${{ runner.arch }}-
      - run: .ci/run
