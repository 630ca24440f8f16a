version: "3"

tasks:
  default:
    silent: true
    cmds: [task --list]

  build:
    desc: Build bin/sub-agy
    env: { CGO_ENABLED: "0" }
    cmds: [go build -o bin/sub-agy ./cmd/sub-agy]

  test:
    desc: Run the tests under the race detector
    cmds: ["go test -race {{.CLI_ARGS}} ./..."]

  test:toolchains:
    desc: Install the package managers, and run jobs on real projects with each
    cmds:
      - .ci/toolchains.sh
      - go test -tags toolchains -timeout 20m {{.CLI_ARGS}} ./cmd/sub-agy

  test:runners:
    desc: Install the test runners, and try their adapters on current and older versions
    cmds: [".ci/runners.sh {{.CLI_ARGS}}"]

  test:hosts:
    desc: Install the pinned hosts and back ends, and run them against a mock model
    cmds: ["test/hosts/run.sh {{.CLI_ARGS}}"]

  test:dist:
    desc: Try the archive, the .deb and `go install` outside the checkout
    deps: [dist]
    cmds: [packaging/try.sh]

  stress:
    desc: Run 1,000 jobs through random kills, cancels and feedback
    cmds: ["go test -v ./cmd/sub-agy -run TestStress -count 1 -timeout 30m -args -stress.full {{.CLI_ARGS}}"]

  fuzz:
    desc: Run every fuzz target for FUZZTIME (20s)
    cmds:
      - |
        for package in $(go list ./...); do
          for target in $(go test -list '^Fuzz' "$package" | grep '^Fuzz' || true); do
            go test -run '^$' -fuzz "^$target\$" -fuzztime {{.FUZZTIME | default "20s"}} "$package"
          done
        done

  bench:
    desc: Time every wait, beside any peers named after --
    cmds: ["go run ./cmd/bench {{.CLI_ARGS}}"]

  lint:
    desc: Lint and vet all code, for Linux and for macOS
    # The cache remembers findings by path. One that other checkouts share reports theirs,
    # and cannot find their nolint lines once they are gone.
    env: { GOLANGCI_LINT_CACHE: "{{.ROOT_DIR}}/.task/lint" }
    cmds:
      - golangci-lint run --build-tags hosts,toolchains ./...
      - go vet -tags hosts,toolchains ./...
      - GOOS=darwin GOARCH=arm64 go vet ./...

  fmt:
    desc: Format the code
    cmds: [golangci-lint fmt]

  generate:
    desc: Rewrite the plugins' generated files and the command reference
    cmds: [go generate ./...]

  dist:
    desc: Build archives for Linux and macOS, .deb packages and checksums in dist/
    cmds: [packaging/dist.sh]
