#!/usr/bin/env bash
# Builds the GitHub Action's driftgate unless it is there, and prints its folder.
# With the argument "name", it only gives the cache's key and that folder as the step's outputs.
set -euo pipefail

# The key is the sources' content: a ref such as main moves, and hashFiles sees only the workspace.
cd "$GITHUB_ACTION_PATH"
files=$(find . -name .git -prune -o -type f -print | LC_ALL=C sort)
hash() { GIT_DIR=/dev/null git hash-object --no-filters "$@"; }
key=driftgate-${RUNNER_OS:-}-${RUNNER_ARCH:-}-$({ echo "$files" && hash --stdin-paths <<<"$files"; } | hash --stdin)
folder=$RUNNER_TEMP/$key

if [[ ${1:-} == name ]]; then
	printf 'key=%s\nfolder=%s\n' "$key" "$folder" >>"$GITHUB_OUTPUT"
	exit
fi
# The job's own Go settings, such as another target system, are not meant for this build.
[[ -x $folder/driftgate ]] ||
	GOOS='' GOARCH='' GOFLAGS=-buildvcs=false GOWORK=off GO111MODULE=on CGO_ENABLED=0 go build -o "$folder/" ./cmd/driftgate >&2
echo "$folder"
