version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocritic
    - gocyclo
    - intrange
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocyclo:
      min-complexity: 20
    misspell:
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        # The API's errors are whole sentences, for people to read.
        - name: error-strings
          disabled: true
    staticcheck:
      checks: [all, -ST1005]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      # These implement an interface whose other implementations do fail.
      - { path: shared/internal/turn/, linters: [unparam], text: '\.apply - ' }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [bobbin]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
