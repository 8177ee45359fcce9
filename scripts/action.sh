#!/usr/bin/env bash
# The GitHub Action's last step. It exits as driftgate does: 0 PASS, 1 FAIL, 2 NOT_RUN.
set -u

finish() {
	case $1 in
	0) echo verdict=PASS ;;
	1) echo verdict=FAIL ;;
	*) echo verdict=NOT_RUN ;;
	esac >>"$GITHUB_OUTPUT"
	exit $(($1 > 1 ? 2 : $1))
}

# The message must hold no input, which could start a workflow command.
not_run() {
	echo "::error title=driftgate not-run::NOT_RUN: $1"
	printf '## ⛔ driftgate: NOT_RUN\n\n%s\n' "$1" >>"$GITHUB_STEP_SUMMARY"
	finish 2
}

command=$INPUT_COMMAND
if [[ -z $command ]]; then
	case $GITHUB_EVENT_NAME in
	pull_request | merge_group) command=review ;;
	pull_request_target) not_run "pull_request_target checks out the base, not the change; run on pull_request" ;;
	*) command=check ;;
	esac
fi

args=("$command" "-C=$INPUT_DIRECTORY")
case $command:$INPUT_PINNED in
review:true | review:false)
	base=${INPUT_BASE:-${QUEUE_BASE:-${GITHUB_BASE_REF:+refs/remotes/origin/$GITHUB_BASE_REF}}}
	[[ -n $base ]] || not_run "this event has no target branch; set the input base"
	args+=("--base=$base")
	;;
check:true | self-test:true) args+=(--pinned) ;;
check:false | self-test:false) ;;
audit:true | audit:false)
	while read -r database; do
		[[ -z $database ]] || args+=("--osv=$database")
	done <<<"$INPUT_OSV"
	;;
*) not_run "the input command takes review, check, self-test or audit, and pinned takes true or false" ;;
esac
[[ -z $INPUT_NAME ]] || args+=("--name=$INPUT_NAME")
while read -r output; do
	[[ -z $output ]] || args+=("--output=$output")
done <<<"$INPUT_OUTPUTS"

scratch=$(mktemp -d "$RUNNER_TEMP/driftgate.XXXXXX") || not_run "no temporary folder could be made"
folder=$(bash "$GITHUB_ACTION_PATH/scripts/action-build.sh") ||
	not_run "driftgate could not be built; see the log of go build"

# Ours come last, so they are not written if one of the user's cannot be.
"$folder/driftgate" "${args[@]}" "--output=github=$scratch/annotations" "--output=markdown=$scratch/report.md"
status=$?
[[ -s $scratch/report.md ]] || not_run "driftgate stopped before it could report; see the log"
grep '^::' "$scratch/annotations"
cat "$scratch/report.md" >>"$GITHUB_STEP_SUMMARY"
echo "markdown=$scratch/report.md" >>"$GITHUB_OUTPUT"
finish "$status"
