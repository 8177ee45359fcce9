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
    - forbidigo
    - gocognit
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
    forbidigo:
      analyze-types: true
      forbid:
        - { pattern: '^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$', msg: "clock: the date is passed in" }
        - { pattern: '^(fmt\.Print(f|ln)?|print|println|os\.Std(out|err))$', msg: "output: return a value, and let cmd/driftgate print it" }
    gocognit:
      min-complexity: 35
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
          files: ["**/baseline/*.go", "**/drift/*.go", "**/controls/*.go", "**/mirror/*.go", "**/internal/balance/**", "**/internal/evidence/**", "**/internal/infer/**", "**/internal/pairing/**", "**/internal/object/**", "**/internal/threeway/**", "**/internal/repin/**", "**/internal/patch/**", "**/internal/vendoring/**", "**/internal/scan/**", "**/internal/manifest/**", "**/internal/history/**", "**/internal/rename/**", "**/internal/references/**", "**/internal/needs/**", "**/internal/report/cause/**", "**/internal/text/**", "**/internal/transform/**", "**/internal/licence/**", "**/internal/version/**", "!$test"]
          deny:
            - { pkg: os, desc: "this package touches no disk" }
            - { pkg: syscall, desc: "this package touches no disk" }
            - { pkg: net, desc: "this package touches no network" }
            - { pkg: log, desc: "this package does not log" }
            - { pkg: github.com/rs/zerolog, desc: "this package does not log" }
            - { pkg: github.com/driftgate/driftgate/internal/git, desc: "snapshots are passed in" }
            - { pkg: github.com/driftgate/driftgate/internal/source, desc: "snapshots are passed in" }
            - { pkg: github.com/driftgate/driftgate/internal/workspace, desc: "snapshots are passed in" }
            - { pkg: github.com/driftgate/driftgate/internal/worktree, desc: "a plan is a value; a task carries it out" }
            - { pkg: github.com/driftgate/driftgate/drift/gate, desc: "only the gate gives a verdict" }
        below-tasks:
          files: ["!**/cmd/**", "!**/internal/task/**", "!**/internal/report/**", "!**/internal/service/**", "!**/internal/testing/**", "!$test"]
          deny:
            - { pkg: github.com/driftgate/driftgate/internal/task, desc: "tasks call this package, and not the other way" }
        output:
          list-mode: lax
          # Plans hold its values.
          allow: [github.com/driftgate/driftgate/internal/report/cause]
          files: ["!**/cmd/**", "!**/internal/report/**", "!**/internal/service/**", "!**/internal/testing/**", "!$test"]
          deny:
            - { pkg: github.com/driftgate/driftgate/internal/report, desc: "return a value; the command or the service writes the output" }
            - { pkg: github.com/driftgate/driftgate/internal/service, desc: "only the command starts the service" }
        worktree:
          files: ["**/internal/worktree/**", "!$test"]
          deny:
            - { pkg: github.com/driftgate/driftgate/mirror, desc: "worktree writes what it is given, and plans nothing" }
            - { pkg: github.com/driftgate/driftgate/drift/gate, desc: "worktree writes what it is given, and plans nothing" }
        go-git:
          files: ["!**/internal/git/**"]
          deny:
            - { pkg: github.com/go-git, desc: "all contact with git is in internal/git" }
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
        linters: [forbidigo, gocognit, gosec]
      - path-except: (^|/)(baseline|drift|controls|mirror|internal/evidence)/[^/]+$
        linters: [forbidigo]
        text: "clock:"
      - path: (^|/)(cmd|internal/testing)/
        linters: [forbidigo]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
