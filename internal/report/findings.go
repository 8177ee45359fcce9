package report

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// category is a set of findings that the same commands deal with. They are shown in this order.
type category int

const (
	unexplained category = iota
	frozen
	unmerged
	held
	needed
	hasDeclined
	reverted
	upstreamMoved
	tooLargeToCarry
	weMoved
	outputEdited
	patchesDisagree
	stalePatch
	transformsChanged
	unowned
	noReason
	overwritten
	outOfScope
	falsePremise
	tooLargeToVerify
	expired
	outdated
	unknown
	inherited
)

func categoryOf(f gate.Finding) category {
	switch f.Cause {
	case gate.Unmerged:
		return unmerged
	case gate.Held:
		return held
	case gate.Needed:
		return needed
	case gate.Declined:
		return hasDeclined
	case gate.Reverted:
		return reverted
	case gate.Transforms:
		return transformsChanged
	case gate.Patches:
		return patchesDisagree
	case gate.StalePatch:
		return stalePatch
	default:
	}
	switch f.Kind {
	case drift.Unowned:
		return unowned
	case drift.UpstreamAdded, drift.UpstreamChanged, drift.UpstreamDeleted:
		if f.Cause == gate.TooLarge {
			return tooLargeToCarry
		}
		return upstreamMoved
	case drift.DownstreamAdded, drift.DownstreamChanged, drift.DownstreamDeleted:
		if f.Cause == gate.Generated {
			return outputEdited
		}
		return weMoved
	case drift.NoReason, drift.Unreviewed:
		return noReason
	case drift.StaleRow:
		if f.Cause == gate.OutsideScope {
			return outOfScope
		}
		return overwritten
	case drift.PremiseFailed:
		if f.Cause == gate.TooLarge {
			return tooLargeToVerify
		}
		return falsePremise
	case drift.Expired:
		return expired
	case drift.OutdatedRow:
		return outdated
	case review.UnexplainedRow:
		return unexplained
	case review.FrozenChanged:
		return frozen
	}
	return unknown
}

// Step is one way to deal with a finding.
type Step struct {
	Purpose string
	Command string // Safe to print, and to paste into a shell.
}

func lookAtIncoming() Step { return Step{"See what changed", "driftgate diff --incoming"} }

// advice returns a category's title, and what to do about it for one finding.
func (t category) advice(u *gate.Upstream, f gate.Finding) (title string, steps []Step) {
	path, commit := f.Path, cmp.Or(f.Commit, "COMMIT")
	commands := cause.CommandsFor(path)
	record := commands.Record
	withReason := record + ` --reason "..."`
	switch t {
	case unexplained:
		title, steps = "The baseline claims an upstream change that our copy lacks", []Step{{"Apply the change, or say why not", withReason}}
	case frozen:
		title, steps = "Frozen by the base's config", []Step{{"Unfreeze it in an earlier change, or undo the edit", "git checkout BASE -- " + quote.LogArgument(path)}}
	case unmerged:
		title, steps = "A conflict is not resolved", []Step{{"Resolve it or check its proposal, git add it, then finish the sync", "driftgate sync --continue"}, {"Or undo the sync", "driftgate sync --abort"}}
	case held:
		title, steps = "It needs a review", []Step{
			{"Compare it with upstream's", "driftgate diff " + quote.LogArgument(path)}, {"Accept it, once it is right", record}, {"Or take upstream's", commands.TakeTheirs}}
	case needed:
		title, steps = "A sync has left out a file that it needs", []Step{{"Take it", commands.TakeTheirs}, {"Or leave it out", commands.KeepOurs}}
	case hasDeclined:
		title, steps = "Our copy has a declined commit", []Step{{"Take its change out, then", withReason}, {"Or accept it", "driftgate decline " + commit + " --forget"}}
	case reverted:
		title, steps = "Upstream has reverted a pick", []Step{{"Take the revert", "driftgate pick " + commit}, {"Or keep the change", "driftgate decline " + commit + ` --reason "..."`}}
	case upstreamMoved:
		title, steps = "Upstream has changed", []Step{lookAtIncoming(), {"Merge it", "driftgate sync"}, {"Or apply it by hand, then", "driftgate refresh"}}
		if u.PinAsRef != "" {
			title, steps = "Our copy is older than the pin", []Step{{"Bring it up to the pin", "driftgate sync --name " + quote.LogArgument(u.Name) + " --ref " + quote.LogArgument(u.PinAsRef)}}
		}
	case tooLargeToCarry:
		title, steps = "Upstream's file is too large to transform", []Step{
			{"Leave it out of the transforms' paths, then", "driftgate sync"},
			{"Or keep our copy", commands.KeepOurs + ` --reason "..."`}}
	case weMoved:
		title, steps = "Our copy has changed", []Step{{"Undo the edit, or say why it stays", withReason}}
	case outputEdited:
		title, steps = "A generated file was changed", []Step{
			{"Generate it again", commands.TakeTheirs}, {"Or, if its generator made it", record + " --kind generated"}, {"Or say why the edit stays", withReason}}
	case patchesDisagree:
		title, steps = "Our copy and its patches disagree", []Step{{"Apply the patches as they are now", "driftgate sync"},
			{"If that leaves it, drop our other edits", commands.TakeTheirs}, {"Or rewrite them from our copy", commands.GiveUp}}
	case stalePatch:
		title, steps = "A patch needs fuzz", []Step{{"Refresh it from our copy", commands.GiveUp}}
	case transformsChanged:
		title, steps = "The transforms or the patches have changed", []Step{{"Apply them as they are now", "driftgate sync"}}
	case unowned:
		title, steps = "No upstream owns it", []Step{
			{"If it is ours, add it to ours in " + drift.ConfigFile + ". If it is vendored", "driftgate init URL " + quote.LogArgument(cmp.Or(object.Parent(path), "."))}}
	case noReason:
		title, steps = "No reason is recorded", []Step{{"Say why it differs", withReason}}
	case overwritten:
		title, steps = "A recorded patch is gone", []Step{{"Restore it from git, or drop it", commands.GiveUp}}
	case outOfScope:
		title, steps = "The baseline lists a file that no map covers", []Step{{"Map the path again, or drop it from the baseline", record + " --forget"}, {"If you have moved the copy and its map, update the baseline", "driftgate refresh"}}
	case falsePremise:
		title, steps = "The baseline is wrong about our copy", []Step{{"Restore what it says, such as the kept text, or record a patch", record + ` --kind patch --reason "..."`}}
	case tooLargeToVerify:
		title, steps = "The file is too large to verify", []Step{{"Delete any keeps= cell from its row in the baseline, and record a patch", record + ` --kind patch --reason "..."`}}
	case expired:
		title, steps = "A deferral has expired", []Step{{"Merge the change", "driftgate sync"}, {"Or defer it again", record + " --kind deferred --until DATE"}}
	case outdated:
		title, steps = "The baseline is out of date", []Step{{"Bring it up to date", "driftgate refresh"}}
	case inherited:
		title, steps = "Already red on the base", []Step{{"This change is not to blame; see how to fix it", "driftgate check --pinned"}}
	case unknown:
		title = "Other findings"
	}
	if u.TwoColumn {
		steps = []Step{{"Apply the change by hand, or convert this two-column baseline so that sync and record work", "driftgate refresh --upgrade"}}
	}
	return title, steps
}

// Steps returns the ways to deal with one finding.
func Steps(u *gate.Upstream, f gate.Finding) []Step {
	_, steps := categoryOf(f).advice(u, f)
	return steps
}

// group is the findings of one category and one severity. Its steps name the first path.
type group struct {
	title    string
	steps    []Step
	findings []gate.Finding
}

func groups(u *gate.Upstream, severity drift.Severity, inheritedPaths []string) (all []group) {
	inheritedPaths = slices.Sorted(slices.Values(inheritedPaths))
	var byCategory [inherited + 1][]gate.Finding
	for _, f := range u.Findings {
		if f.Severity != severity {
			continue
		}
		t := categoryOf(f)
		if _, old := slices.BinarySearch(inheritedPaths, f.Path); old && severity == drift.Warning {
			t = inherited
		}
		byCategory[t] = append(byCategory[t], f)
	}
	for t, findings := range byCategory {
		if len(findings) > 0 {
			title, steps := category(t).advice(u, findings[0])
			all = append(all, group{title, steps, findings})
		}
	}
	return all
}
