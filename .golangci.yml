version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - depguard
    - errname
    - errorlint
    - exhaustive
    - gocritic
    - gosec
    - nilerr
    - nilnil
    - noctx
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # Closing what was only read cannot lose anything.
        - (io.Closer).Close
        - (io.ReadCloser).Close
    exhaustive:
      default-signifies-exhaustive: true
    gosec:
      excludes:
        # Sizes are bounded by stated limits before they are narrowed.
        - G115
        # Reading the user's files and running the user's git are the job.
        - G204
        - G304
        - G702
        - G703
    revive:
      rules:
        - name: exported
          arguments: [disableChecksOnMethods]
        - name: package-comments
        - name: error-strings
        - name: receiver-naming
        - name: unreachable-code
        - name: var-naming
    depguard:
      rules:
        pure:
          files: ["**/baseline/*.go", "**/drift/*.go", "**/controls/*.go", "**/mirror/*.go", "!$test"]
          deny:
            - { pkg: os, desc: "this package touches no disk" }
            - { pkg: net, desc: "this package touches no network" }
            - { pkg: github.com/rs/zerolog, desc: "this package does not log" }
            - { pkg: github.com/driftgate/driftgate/internal/gitrepo, desc: "snapshots are passed in" }
            - { pkg: github.com/driftgate/driftgate/internal/workspace, desc: "snapshots are passed in" }
            - { pkg: github.com/driftgate/driftgate/drift/gate, desc: "only the gate gives a verdict" }
        go-git:
          files: ["!**/internal/gitrepo/**"]
          deny:
            - { pkg: github.com/go-git, desc: "all contact with git is in internal/gitrepo" }
        go-diff:
          files: ["!**/internal/text/merge/**"]
          deny:
            - { pkg: github.com/sergi/go-diff, desc: "use internal/text/merge" }
        cli:
          files: ["!**/cmd/**"]
          deny:
            - { pkg: github.com/urfave/cli, desc: "flags belong to cmd/driftgate" }
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [gosec]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
