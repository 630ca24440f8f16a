version: "2"

linters:
  default: none
  enable:
    - errcheck    # a dropped error here can be lost work
    - errorlint   # callers branch on wrapped errors
    - govet
    - ineffassign
    - nilerr      # returning nil from an error branch must be on purpose
    - nolintlint
    - rowserrcheck
    - staticcheck
    - unconvert
    - unused
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling # Close, Remove and printing

formatters:
  enable:
    - gofumpt
  settings:
    gofumpt:
      module-path: subagy

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
