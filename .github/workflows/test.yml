name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Try the sandbox
        run: go test ./internal/proc ./internal/doctor
      - run: go vet ./...
      - run: go test ./...
      - name: Show what the sandbox denied
        if: failure() && runner.os == 'macOS'
        run: log show --last 20m --style compact --predicate 'sender == "Sandbox"' | tail -n 300
