package visit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// longestDescription leaves room for the tag within GitHub's 140 characters.
const longestDescription = 140 - len(" []") - termsDigits - inputsDigits

func severity(state forge.StatusState) int {
	return slices.Index([]forge.StatusState{forge.StatusSuccess, forge.StatusFailure, forge.StatusError}, state)
}

func notRun(cause string) forge.Status {
	return forge.Status{State: forge.StatusError, Description: "NOT_RUN: " + cause}
}

func decided(state forge.StatusState, description string) forge.Status {
	return forge.Status{State: state, Description: forge.Cut(description, longestDescription, "…")}
}

// statusOf turns a review into a status.
func statusOf(d *downstream, pull forge.Pull, head *syncCommit, run *report.Run) forge.Status {
	switch {
	case errors.Is(run.Err, workspace.ErrNoConfig):
		return notRun("the base has a " + drift.ConfigFile + " and this commit has none; restore it, or merge the base")
	case run.Final() == gate.NotRun:
		return notRun(d.site.Describe(run.Err))
	case head.undecided > 0:
		return decided(forge.StatusFailure, fmt.Sprintf("FAIL: a person must decide %s; the description says how", quote.Count(head.undecided, "path")))
	}
	if isUnguardedDraft(pull) {
		return decided(forge.StatusFailure, "FAIL: this sync is a draft; read its description, and take [Draft] off its title when it is ready")
	}
	if red := redFindings(pull, run); len(red) > 0 {
		return decided(forge.StatusFailure, fmt.Sprintf("FAIL: %s; driftgate review explains. First: %s (%s)",
			quote.Count(len(red), "finding"), quote.LogPath(red[0].Path), red[0].Kind))
	}
	if run.Final() != gate.Pass {
		return decided(forge.StatusFailure, "FAIL: driftgate review explains")
	}
	if isUndescribed(d, pull, head) {
		return notRun("this sync's description is of an earlier commit, and it may have to be a draft; the next run tries again")
	}
	weakenings := 0
	for _, audit := range run.Audits {
		weakenings += len(audit.Weakenings)
	}
	if weakenings > 0 {
		return decided(forge.StatusSuccess, fmt.Sprintf("PASS, but it weakens the gate in %s; driftgate review explains", quote.Count(weakenings, "way")))
	}
	return decided(forge.StatusSuccess, "PASS: this change adds no drift")
}

// redFindings holds a sync to more than a review does. A review excuses what was
// red on the base, but that is just what the sync is there to carry.
func redFindings(pull forge.Pull, run *report.Run) (red []gate.Finding) {
	name, isSync := syncedUpstream(pull)
	for i := range run.Upstreams {
		upstream := &run.Upstreams[i]
		for _, finding := range upstream.Findings {
			uncarried := isSync && upstream.Name == name && awaitsSync(finding.Kind)
			if uncarried || finding.Severity == drift.Error {
				red = append(red, finding)
			}
		}
	}
	return red
}

// isUnguardedDraft reports a sync that only its status keeps from being merged, as where GitHub refuses drafts.
func isUnguardedDraft(pull forge.Pull) bool {
	_, isSync := syncedUpstream(pull)
	return isSync && pull.DraftInName
}

// isUndescribed reports a sync that is no draft, but whose description is of an earlier commit. The new one might have made it a draft.
func isUndescribed(d *downstream, pull forge.Pull, head *syncCommit) bool {
	_, isSync := syncedUpstream(pull)
	isKept := isSync && head.intact && pull.Base == d.DefaultBranch && d.isOurs(pull)
	return isKept && !pull.Draft && readMarker(pull.Body).commit != head.ID.String()
}
