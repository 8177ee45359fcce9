# Copy to .gitlab/driftgate.yml, and include it from .gitlab-ci.yml.

.driftgate:
  needs: []
  image: golang:1.26
  variables:
    DRIFTGATE_VERSION: main # better: a commit id
    GIT_DEPTH: "0" # review needs the merge base
  cache:
    key: driftgate-binary
    paths: [.driftgate-binary]
    when: always
  before_script:
    # Build it, unless the cache has that very version. The project's own Go settings are not meant for this.
    - |
      binary="$PWD/.driftgate-binary"
      if [ -n "$(git ls-files "$binary")" ]; then echo "NOT_RUN: .driftgate-binary is committed; remove it"; exit 2; fi
      (
        module=github.com/driftgate/driftgate
        cd "$(mktemp -d)"
        unset GOOS GOARCH GOMODCACHE GOCACHE
        export GOPATH="$PWD/go" GOBIN="$PWD/bin" GOFLAGS=-modcacherw GOWORK=off GO111MODULE=on GOTOOLCHAIN=auto CGO_ENABLED=0
        version="$(go list -m -f '{{.Version}}' "$module@$DRIFTGATE_VERSION")"
        wanted="$version $(uname -sm)"
        if [ "$(cat "$binary/version" 2>/dev/null)" != "$wanted" ] || [ ! -x "$binary/driftgate" ]; then
          go install "$module/cmd/driftgate@$version"
          rm -rf "$binary"
          mv "$GOBIN" "$binary"
          echo '*' >"$binary/.gitignore" # It is no file of the project's.
          echo "$wanted" >"$binary/version"
        fi
      )
    - export PATH="$binary:$PATH"
  artifacts:
    when: always
    paths: [drift.md]
    reports:
      codequality: drift-quality.json
      junit: drift-junit.xml

driftgate-review:
  extends: .driftgate
  # Every project has this stage, and GitLab starts no pipeline for it alone. So the
  # review only joins pipelines that hold your own jobs, and never takes the place of one.
  stage: .post
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # Without merge request pipelines, the branch's own is the one that gates the merge.
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
  script:
    # The target's tip says what is frozen now. A fork does not have it, and a branch has no target.
    - target="origin/${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}"
    - if [ "${CI_MERGE_REQUEST_PROJECT_ID:-$CI_PROJECT_ID}" != "$CI_PROJECT_ID" ]; then target="$CI_MERGE_REQUEST_DIFF_BASE_SHA"; fi
    # This variable is set only on a merged result.
    - >-
      driftgate review --base "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$target}"
      --output gitlab=drift-quality.json --output junit=drift-junit.xml --output markdown=drift.md

driftgate-check:
  extends: .driftgate
  # An ordinary stage, so that it runs although nothing else is scheduled. If your stages lack it, name one of them.
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - >-
      driftgate check
      --output gitlab=drift-quality.json --output junit=drift-junit.xml --output markdown=drift.md
