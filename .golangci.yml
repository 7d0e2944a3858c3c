# The version of golangci-lint is pinned in scripts/setup.sh.
version: "2"

run:
  build-tags: [windowsdsh]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Errors of Close, Remove and printing, where nothing could be done about them.
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/dshremote/dshremote

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
