# Copy to .gitlab/driftgate.yml, and include it from .gitlab-ci.yml.

.driftgate:
  image: golang:1.26
  variables:
    DRIFTGATE_VERSION: main # better: a commit id
    GIT_DEPTH: "0" # review needs the merge base
  before_script:
    - go install "github.com/driftgate/driftgate/cmd/driftgate@$DRIFTGATE_VERSION"
  artifacts:
    when: always
    paths: [drift.md]
    reports:
      codequality: drift-quality.json
      junit: drift-junit.xml

driftgate-review:
  extends: .driftgate
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # The first variable is set only where the pipeline runs on the merged result.
    - >-
      driftgate review --base "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
      --output gitlab=drift-quality.json --output junit=drift-junit.xml --output markdown=drift.md

driftgate-check:
  extends: .driftgate
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - >-
      driftgate check
      --output gitlab=drift-quality.json --output junit=drift-junit.xml --output markdown=drift.md
