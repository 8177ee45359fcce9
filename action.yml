name: driftgate
description: Review a pull request's changes to copied files, check the copies against upstream, or audit them for advisories.
branding:
  icon: git-pull-request
  color: purple

inputs:
  command:
    description: review, check, self-test or audit. The default is review for a pull request or a merge queue, and check otherwise.
    default: ""
  base:
    description: What review compares with. The default is the pull request's target.
    default: ""
  pinned:
    description: true makes check and self-test use the baseline's own upstream commit.
    default: "false"
  osv:
    description: The advisories for audit, one file, folder or zip archive a line. The default is to ask OSV's API.
    default: ""
  name:
    description: Only the upstream of this name.
    default: ""
  working-directory:
    description: Where the downstream is checked out.
    default: "."
  outputs:
    description: Further reports, one FORMAT=FILE a line.
    default: ""

outputs:
  verdict:
    description: PASS, FAIL or NOT_RUN.
    value: ${{ steps.gate.outputs.verdict }}
  markdown:
    description: The file that holds the report in Markdown.
    value: ${{ steps.gate.outputs.markdown }}

runs:
  using: composite
  steps:
    - id: binary
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action-build.sh" name
    - id: cache
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.binary.outputs.key }}
        path: ${{ steps.binary.outputs.folder }}
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    - id: build
      if: steps.cache.outputs.cache-hit != 'true'
      continue-on-error: true # The last step makes a NOT_RUN of it.
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action-build.sh"
    # It is saved before the gate runs, so that a red job saves it too.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.binary.outputs.key }}
        path: ${{ steps.binary.outputs.folder }}
    - id: gate
      shell: bash
      # An expression within the script would let a branch's name run as code.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_PINNED: ${{ inputs.pinned }}
        INPUT_OSV: ${{ inputs.osv }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_OUTPUTS: ${{ inputs.outputs }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
