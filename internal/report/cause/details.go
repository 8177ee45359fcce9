package cause

import (
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/balance"
	"github.com/driftgate/driftgate/internal/needs"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// This file words the causes whose text depends on their fields, for the table in wording.go.

func (s Subject) conflicts(c Conflicts) (what, next string) {
	proposals := quote.Count(c.Proposals, "proposal")
	what = quote.Count(c.Marked, "conflict") + ", marked in the file"
	switch {
	case c.Marked == 0 && c.IsUpstreams:
		return proposals + ", written in the file", "check the proposal, then " + s.giveUp(s.Path)
	case c.Marked == 0:
		return proposals + ", written in the file", "check the proposal, then " + s.accept()
	case c.Proposals > 0:
		what += ", and " + proposals
	case c.Doubt != 0:
		what += ": " + map[threeway.Doubt]string{
			threeway.DeletedLineSurvives: "upstream deleted a line that we have moved",
			threeway.MovedLineReturns:    "upstream moved a line that we have moved or deleted",
			threeway.NewLinesDouble:      "our copy has upstream's new lines already, in another place",
			threeway.KeyRepeats:          "both sides added one key, which would be there twice",
			threeway.NoLongerParses:      "both sides' versions parse, and their merge does not",
		}[c.Doubt]
	}
	return what, s.resolve()
}

func (s Subject) filledSubmodule(c FilledSubmodule) (what, next string) {
	what, inner := "upstream's submodule is now at "+object.Short(c.Commit), quote.Always(c.Upstream)
	switch {
	case c.Upstream == "":
		return what + ", and we hold its files", "bring them to that commit, or give their directory an upstream with driftgate init; then " + s.accept() + ` --reason "where they are from"`
	case c.At == c.Commit:
		return what + ", like our upstream " + inner, s.accept() + ` --reason "It has an upstream of its own."`
	case c.IsThere:
		return what + ", and our upstream " + inner + " is past that, at " + object.Short(c.At), s.accept() + ` --reason "It has an upstream of its own."`
	}
	return what + ", and our upstream " + inner + " is at " + object.Short(c.At) + ", which lacks that commit",
		fmt.Sprintf("give %s ref = %q in driftgate.toml and run driftgate sync, or %s", inner, c.Commit.String(), s.passOver())
}

func (s Subject) bringsDeclined(c BringsDeclined) (what, next string) {
	what = "it would get a change of " + declined(c.Commit)
	if c.Line != "" {
		what += ": " + quote.Line(c.Line)
	}
	if s.Pick != "" {
		return what, "run driftgate sync --abort, then decline this commit too, or allow it with driftgate decline " + object.Short(c.Commit) + " --forget"
	}
	return what, "decline the commit that brings it too, and sync again; or " + s.chooseSide(s.Path)
}

func (s Subject) takenAndUndone(c TakenAndUndone) (what, next string) {
	what = "upstream has undone " + object.Short(c.Commit) + ", and our copy has that change, as a backport or as a patch of our own"
	if c.InPatchFile {
		return what, "keep it, or take it out of the patch file and our copy; then " + s.accept()
	}
	return what, "keep it with " + s.accept() + ", or take it out first; or take upstream's file with " + s.theirs(s.Path)
}

func (s Subject) held(c Held) (what, next string) {
	look, accept := "driftgate diff "+s.argument(c.Path), s.record(c.Path)
	switch c.Hold {
	case baseline.HoldTransforms:
		return "the transforms changed, and our patched copy could not be given that change", "make that change by hand (" + look + " shows what is left), then " + accept
	case baseline.HoldOrigin:
		return "it may lack a change that upstream made before the pin", "look at " + look + ", add what is missing, then " + accept + ` --reason "why it differs"`
	case baseline.HoldOutput:
		return "its generator does not make this file, so it has an edit or is out of date", "generate it anew with " + s.theirs(c.Path) + ", or keep it with " + accept + ` --reason "why it differs"`
	case baseline.HoldNeeded:
		return s.needed(Needed{Need: needs.Need{Path: c.Path}})
	case baseline.HoldOldBranch:
		return "the new release lacks a change that only the old one's branch has", "look at " + look + "; then keep ours with " + s.ours(c.Path) + ` --reason "why", or take the new release's file with ` + s.theirs(c.Path)
	case baseline.HoldMoved:
		return "upstream has moved lines into it that we had deleted from another file", s.takeThenEdit()
	default:
		return "it has a commit that upstream has reverted", "take that out, or keep it as our own patch; then " + accept + ` --reason "why it differs"`
	}
}

func (s Subject) needed(c Needed) (what, next string) {
	by, it := quote.Path(c.By), "it"
	next = "take it with " + s.theirs(c.Path) + ", or leave it out with " + s.ours(c.Path)
	if c.IsUnmapped {
		it = "upstream's " + quote.Path(c.Source) + ", which no map takes"
	}
	if c.IsForPick {
		next = "to do without it, run driftgate sync --continue; or else run driftgate sync --abort, let a map take it, and pick again"
	}
	switch c.Why {
	case needs.Included:
		return by + " includes " + it, next
	case needs.Imported:
		return by + " imports " + it, next
	case needs.Listed:
		return by + " lists " + it, next
	case needs.Used:
		return by + " uses " + quote.Line(c.Name) + " from " + it, next
	case needs.TookOver:
		return "code of " + by + " has moved into " + it, next
	}
	return "our copies need " + it, next
}

func (s Subject) unbalanced(f Unbalanced) (what, next string) {
	keepOrTake := s.unlessPick("or keep our file with " + s.ours(s.Path) + ", or take upstream's with --theirs")
	mendRule := "fix the transform in driftgate.toml and run this again; " + keepOrTake
	switch f.Kind {
	case balance.Lost:
		what, next = "what we added goes", "restore the patch file or the transform that made it, and run this again; "+keepOrTake
		if len(f.Lines) == 0 {
			return "our mode or our binary content goes", next
		}
	case balance.Restored:
		what, next = "what we deleted comes back", "restore the patch file or the transform that did that, and run this again; "+keepOrTake
	case balance.RuleStopped:
		what, next = "a transform no longer matches, so our edit goes", mendRule
	case balance.Moved:
		what, next = "upstream has moved lines into it that we deleted from "+quote.Path(f.From), s.takeThenEdit()
	case balance.Missed:
		what, next = "upstream's new lines do not arrive", s.unlessPick("apply them by hand and run "+s.accept()+"; "+keepOrTake)
		if len(f.Lines) == 0 {
			return "upstream's new mode or binary content does not arrive", next
		}
	case balance.Survived:
		what, next = "lines that upstream deleted stay", s.unlessPick("delete them by hand and run "+s.accept()+"; "+keepOrTake)
		if f.InProposal {
			next = "delete them, commit, and run this again; " + keepOrTake
		}
	case balance.Undone:
		what, next = "a transform undoes upstream's change", mendRule
	case balance.RuleWoke:
		what, next = "a transform that matched nothing before cuts upstream's new lines", mendRule
	case balance.Swallowed:
		what = "a transform deletes new lines of upstream's"
	}
	const most = 10
	quoted := make([]string, min(len(f.Lines), most))
	for i := range quoted {
		quoted[i] = quote.Always(quote.Clip(f.Lines[i], 120))
	}
	if more := len(f.Lines) - most; more > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", more))
	}
	return what + ": " + strings.Join(quoted, ", "), next
}

func refusal(c Refused) string {
	return map[threeway.Refusal]string{
		threeway.BothAdded:     "upstream added a file where we have our own",
		threeway.TheyDeleted:   "upstream deleted it, and we have changed it",
		threeway.WeDeleted:     "upstream changed it, and we have deleted it",
		threeway.NotRegular:    "both sides changed it, and it is not a plain file on both",
		threeway.Binary:        "both sides changed it, and it is binary",
		threeway.LosesKeptText: "the merged file would not contain " + quote.Always(c.Keeps) + ", which the baseline says it must keep",
	}[c.Refusal]
}

func obstacle(c GeneratorWaits) string {
	return map[Obstacle]string{
		OutputFrozen:       "it is frozen",
		OutputDeferred:     "it is deferred",
		OutputEdited:       "we have edited it",
		OutputHasPatch:     "it has a recorded patch",
		OutputBehindPin:    "it is behind the pin",
		InputWaits:         "our copy of its input " + quote.Path(c.Path) + " waits for upstream's change",
		InputPassedOver:    "upstream's input " + quote.Path(c.Path) + " has a change that our copy of it skips",
		InputsHaveDeclined: "its inputs have the declined " + c.Commit,
		InputsLackPick:     "it has the picked " + c.Commit + ", which upstream's inputs lack here",
		PickMovesInput:     c.Commit + " moves its input " + quote.Path(c.Path) + " to where inputs leaves it out",
	}[c.Obstacle]
}

func patchRewritten(c PatchRewritten) string {
	switch {
	case c.IsSeries:
		return "without the deleted patches"
	case c.FromCopy && c.IsDeleted:
		return "nothing is left of this patch"
	case c.FromCopy:
		return "this patch now gives our copy"
	case c.IsDeleted:
		return "upstream has taken this patch"
	case c.FilesTaken > 0:
		return "this patch is rebased, and upstream has taken its change to " + quote.Count(c.FilesTaken, "file")
	}
	return "this patch is rebased"
}

func (s Subject) renamedByUs(c RenamedByUs) (what, next string) {
	if c.IsOrphan {
		return fmt.Sprintf("upstream no longer has %s, which we seem to have renamed to %s", quote.Path(c.Old), quote.Path(c.New)),
			"delete " + quote.Path(c.New) + ", or keep it with " + s.record(c.New) + ` --kind local --reason "why it stays"`
	}
	leave := "remove its present map"
	if c.Exclude != "" {
		leave = "add " + quote.Always(c.Exclude) + " to the exclude of its present map"
	}
	renew := "run driftgate refresh" + flag("name", c.Upstream) + flag("ref", c.Pin)
	if c.FirstBaseline != "" { // Only a new search can tell whether the copy is older than the pin.
		renew = "delete " + quote.Path(c.FirstBaseline) + " and run driftgate init" + flag("name", c.Upstream) + flag("at", c.Pin)
	}
	return fmt.Sprintf("we seem to have renamed %s to %s, where no fix of upstream's can reach it", quote.Path(c.Old), quote.Path(c.New)),
		fmt.Sprintf("add %s to driftgate.toml, %s, then %s; if they are unrelated, record each with --kind omitted or --kind local", mapTable(c.Source, c.New), leave, renew)
}

func (s Subject) falsePremise(c FalsePremise) (what, next string) {
	what = "the kind " + string(c.Kind) + " does not fit: it says that " + map[baseline.Kind]string{
		baseline.Mirror:     "our copy equals upstream's",
		baseline.Patch:      "both sides hold the file",
		baseline.Header:     "only the comments above the code differ",
		baseline.Whitespace: "only line endings and trailing space differ",
		baseline.Omitted:    "we do not hold the file",
		baseline.Local:      "upstream does not hold the file",
		baseline.Deferred:   "a change is waiting",
		baseline.Generated:  "a generate table names the file, and we hold it",
	}[c.Kind]
	if c.Keeps != "" {
		what += " and our copy contains " + quote.Always(c.Keeps)
	}
	switch {
	case c.OnlyByText:
		return what, "restore that text, or delete keeps= from its row"
	case c.Kind == baseline.Mirror:
		return what, "take upstream's file with " + s.theirs(s.Path)
	case c.IsOldKind && c.Keeps == "":
		return what, `add --reason "why it differs now", or fix the file`
	}
	return what, "give " + s.accept() + " the --kind or --keeps that is true, or fix the file"
}

func declined(commits ...object.ID) string {
	ids := make([]string, len(commits))
	for i, id := range commits {
		ids[i] = object.Short(id)
	}
	return "the declined " + strings.Join(ids, ", ")
}
