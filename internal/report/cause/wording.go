package cause

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/balance"
	"github.com/driftgate/driftgate/internal/needs"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Subject is the file that some causes are about.
type Subject struct {
	Path string
	// Pick is set in a pick: the reason that a person who finishes it by hand must add.
	Pick string
	// Placeholder stands for Path in commands, so that one line of advice can serve many files.
	Placeholder string
}

// Words returns what happened to the subject, and what a person can do next. Either may be "".
// The advice is that of the first cause which has any. Each path in it is safe to paste into a shell.
func (s Subject) Words(causes ...Cause) (what, next string) {
	var parts []string
	for _, c := range causes {
		part, advice := s.words(c)
		if part != "" {
			parts = append(parts, part)
		}
		next = cmp.Or(next, advice)
	}
	return strings.Join(parts, "; "), next
}

// RefusalError stops a whole request, for a cause at one path.
type RefusalError struct {
	Path  string
	Cause Cause
}

func (e *RefusalError) Error() string {
	what, next := Subject{Path: e.Path}.Words(e.Cause)
	return quote.Path(e.Path) + ": " + what + "; " + next
}

func (s Subject) plain(c Plain) (what, next string) {
	switch c {
	case Unchanged:
		return "upstream has not changed it", ""
	case EqualsUpstream:
		return "our copy equals upstream's", ""
	case GoneFromBoth:
		return "neither side has it any more", ""
	case NotHeld:
		return "upstream changed it, and we do not hold it", ""
	case ContainsChange:
		return "our copy contains upstream's change", ""
	case MirrorAgain:
		return "upstream has our change now, so it is unmodified again", ""
	case MirrorOfPatches:
		return "the patches give our copy now, so it is a mirror", ""
	case WithOurChanges:
		return "with our changes", ""
	case TransformsChanged:
		return "the transforms changed", ""
	case PatchesChanged:
		return "the patches changed", ""
	case ChoseOurs:
		return "ours, as chosen", ""
	case ChoseTheirs:
		return "upstream's, as chosen", ""
	case ChoseTheirsWithPatches:
		return "upstream's with our patches, as chosen", ""
	case PickedAlready:
		return "our copy has it already", ""
	case PickSwallowed:
		return "our transforms leave nothing of this commit", "narrow the transform in driftgate.toml and pick again, or decline the commit"
	case PickResolvedByHand:
		return "it was resolved by hand", ""
	case OutputProved:
		return "its generator makes just these bytes", ""
	case OutputIDRenewed:
		return "its row now covers the generator's command", ""
	case Generated:
		return "from upstream's inputs", ""
	case LeftOut:
		return "left out, as chosen", ""
	case NoLongerAwaited:
		return "the file that it waited for is gone, or has a map now", ""
	case MapsFollowed:
		return "a map follows what upstream has moved", ""
	case MapsAdded:
		return "with a map for what was chosen", ""

	case Frozen:
		return "it is frozen", s.carryByHand("")
	case DanglingLink:
		return "upstream has a symlink there, which would lead nowhere here", "map its target too, or take the link with " + s.theirs(s.Path)
	case Submodule:
		return "it is a submodule, which a sync cannot fill", s.carryByHand("with git submodule, ")
	case LFSPointer:
		return "it is a Git LFS pointer, whose content would not come along", s.carryByHand("with git lfs, ")
	case NeedsFormatter:
		return "it can be merged only after our formatter has run", "driftgate sync in a checkout, which runs the formatter"
	case NeedsGenerator:
		return "from upstream's inputs", s.generate()
	case OldMarkers:
		return "our copy still holds conflict markers", s.unlessPick(s.resolve())
	case CommittedMarkers:
		return "our committed copy holds conflict markers", s.resolve()
	case Unmerged:
		return "its conflict is not resolved", s.settle()
	case UnrecordedEdits:
		if s.Pick != "" {
			return "our copy has edits that are not recorded", "look at them, then " + s.accept()
		}
		return "our copy has edits that are not recorded", s.accept()
	case LooksOmitted:
		return "it looks like the file that we omit, but that is a guess", "omit it too with " + s.ours(s.Path) + ", or add it with " + s.theirs(s.Path)
	case RenamedWithBadPatches:
		return "upstream renamed it, and its patches do not apply to the merge base", s.chooseSide(s.Path)
	case PatchesMustMove:
		return "its patches do not fit upstream's new file as they are", "driftgate sync, which rebases them"
	case NotCarried:
		return "upstream's change is not in our copy", s.syncOrPassOver()
	case RenameNotFollowed:
		return "upstream renamed it, and we have not", "driftgate sync"
	case HasOtherEdits:
		return "our copy has upstream's change, and other edits too", s.accept() + ` --reason "why it differs"`
	case AddedByEarlierCommit:
		return "an earlier commit adds the file that this one changes", "pick that one first, or add the file, then " + s.accept()

	case Forgotten:
		return "forgotten", ""
	case RecordedWithPatches:
		return "mirror, with its patches", ""
	case SameReason:
		return "", "this is the reason that it had, so review will call upstream's change unexplained; record one that says why this change is not wanted"
	case ForgetInScope:
		return "a map covers it, so it stays in the baseline", "exclude it in driftgate.toml first"
	case OutsideScope:
		return "no map covers it", "drop it with " + s.accept() + " --forget"
	case UnmergedInBulk:
		return "it has an unresolved conflict", s.settle()
	case GiveUpInBulk:
		return "our recorded change is gone, and is dropped only if you name the file", restoreOr(s.giveUp(s.Path))
	case ChangeInBulk:
		return "it lacks upstream's change, which is declined only if you name the file", s.syncOrPassOver()
	case NoEditInBulk:
		return "we have not edited it, but our transforms now give another file", "take that with " + s.theirs(s.Path) + ", or keep ours with " + s.accept()
	case PatchesInBulk:
		return "its patch files would have to change, and are rewritten only if you name the file", s.syncOrPassOver()
	case OutputInBulk:
		return "a generated file is recorded only if you name it", s.generate()
	case DeferredWithEdit:
		return "deferred, but our copy has changed since it was recorded, and a deferral does not excuse that", s.restoreOrName()
	case NoStagedResolution:
		return "no resolution is staged", s.settle()
	case NoDivergence:
		return "our copy equals upstream's, so there is nothing to record", "edit the file first"
	case HasMarkers:
		return "it holds conflict markers", "resolve the conflict first"
	case CopyUnchanged:
		return "upstream changed it and our copy has not changed", "merge the change with driftgate sync, or say with --reason why it is not wanted"
	case OutputUnchanged:
		return "its inputs changed and it has not", "run driftgate sync, or if its generator gives the same bytes, add --kind generated"
	case OutputNeedsReason:
		return "it is generated, and an edit of it needs a reason", `add --reason "why it differs", or --kind generated if its generator made it`
	case NothingToDefer:
		return "the pin has no upstream change to defer", "if upstream has moved, run driftgate refresh first"
	case DeferralNeedsEnd:
		return "a deferral needs an end that has not passed", "add --until YYYY-MM-DD"
	case SpaceHasMeaning:
		return "the space that differs has a meaning there", "record it as a patch, or fix the file"
	case PatchesDisagree:
		return "our copy and its patches disagree", "apply them with " + s.theirs(s.Path) + ", or rewrite them from our copy with " + s.giveUp(s.Path)
	case LostPatch:
		return "our copy has lost the patch that the baseline records", s.restoreOrName()
	case ReplacedPatch:
		return "our recorded patch may have been rewritten or lost", s.restoreOrName()
	case LostTransform:
		return "it has a line as upstream wrote it, which our transforms rewrite", s.restoreOrName()
	case HiddenByTransform:
		return "a transform keeps upstream's change out of it", "run driftgate sync to see the lines; to go without the change, run " + s.accept()
	case ModeInBulk:
		return "it has lost its mode", s.restoreOrName()
	case FormerFile:
		return "it is as upstream or our baseline once had it, so it may undo what came since", s.restoreOrName()
	case LostPartOfPatch:
		return "our copy has lost part of the patch that the baseline records", s.restoreOrName()
	case LostUpstreamChange:
		return "our copy has lost an upstream change that it had", s.restoreOrName()
	case MayHaveLostUpstreamChange:
		return "it may have lost an upstream change", s.restoreOrName()

	case OmittedAndGone:
		return "upstream lacks it at the new pin; its row stays, for the reason", "driftgate sync"
	case EditNotRecorded:
		return "we changed it, and that is not recorded", s.accept()
	case DeletionNotRecorded:
		return "we deleted it, and that is not recorded", s.accept()
	case NoLongerMirror:
		return "it was unmodified, and differs from its new base", ""
	}
	panic(fmt.Sprintf("cause %d has no wording", c))
}

func (s Subject) words(cause Cause) (what, next string) {
	switch c := cause.(type) {
	case Plain:
		return s.plain(c)
	case PassedOver:
		what, next = s.words(c.Cause)
		return "skipped: " + what, next
	case Overruled:
		what, _ = s.words(c.Cause)
		return what, ""

	case Conflicts:
		return s.conflicts(c)
	case Refused:
		return refusal(c), s.unlessPick(s.chooseSide(s.Path))
	case Unreadable:
		if s.Pick != "" || errors.Is(c.Err, object.ErrGone) {
			return c.Err.Error(), s.unlessPick("fetch more history, or bring the file up to date by hand and run " + s.accept())
		}
		return "it cannot be merged: " + c.Err.Error(), s.chooseSide(s.Path)
	case Overwritten:
		next = restoreOr(s.theirs(s.Path))
		if c.RowPath != "" {
			next = restoreOr(s.giveUp(c.RowPath))
		}
		if c.Kind == baseline.Mirror {
			return "our copy has lost " + quote.Always(c.Keeps) + ", which the baseline says it must keep", next
		}
		return "our recorded change was overwritten, and upstream does not have it", next
	case FormatterDrops:
		what = "the end of the file"
		if c.Word != "" {
			what = "the word " + quote.Always(c.Word)
		} else if c.Line != "" {
			what = "the line " + quote.Always(c.Line)
		}
		return "our formatter drops " + what + ", so it was not used", ""
	case Unbalanced:
		return s.unbalanced(c)
	case Obstructed:
		return "our " + quote.Path(c.By) + " is in its way", "move that away, commit, and run the command again"
	case FilledSubmodule:
		return s.filledSubmodule(c)
	case ModeChanged:
		return fmt.Sprintf("%s becomes %s", c.From, c.To), ""
	case Deferred:
		return "deferred until " + c.Until, ""
	case OnOldBranch:
		what = "the new release lacks a change that only the old one's branch has"
		if c.IsKept {
			return what + ", and our copy still has it", "keep that as our patch with " + s.accept() + ` --reason "why", or take the new release's file with ` + s.theirs(s.Path)
		}
		return what, "take the new release's file with " + s.theirs(s.Path) + ", or keep ours with " + s.ours(s.Path)
	case Needed:
		return s.needed(c)
	case Held:
		return s.held(c)

	case WithoutDeclined:
		return "without " + declined(c.Commits...), ""
	case HasDeclined:
		return "it has " + declined(c.Commits...), ""
	case HoldsDeclined:
		return "our copy has " + declined(c.Commit), "take its change out and run " + s.accept() + ` --reason "why"; or accept it with driftgate decline ` + object.Short(c.Commit) + " --forget"
	case RevertedUnreleased:
		return "upstream has reverted the picked " + object.Short(c.Pick) + " in " + object.Short(c.Revert) + ", which no release has yet", "driftgate pick " + object.Short(c.Revert)
	case BringsDeclined:
		return s.bringsDeclined(c)
	case LacksPick:
		if c.IsUnknown {
			return "upstream has no commit " + c.Commit + " that changes it", "name the commit as driftgate log does, or word the reason in another way"
		}
		return "our copy lacks the commit " + c.Commit + ", so it is not picked", "put its change into the file, or undo the pick with driftgate sync --abort"
	case BuildsOnDeclined:
		if c.IsMarked {
			return "later commits build on " + declined(c.Commit), s.resolve() + ` --reason "why it differs"`
		}
		return "later commits build on " + declined(c.Commit), s.chooseSide(s.Path)
	case TakenAndUndone:
		return s.takenAndUndone(c)
	case NoLongerPicked:
		return "it no longer has the picked " + object.Short(c.Commit), ""
	case PickUndone:
		return "upstream has undone the picked " + object.Short(c.Commit) + ", and our copy differs too much there to follow",
			"undo it by hand, run " + s.accept() + ", commit and sync again; or " + s.chooseSide(s.Path)

	case MovedOutOfMaps:
		return "upstream moved it to " + quote.Path(c.Source) + ", outside the maps",
			"follow it with " + mapTable(c.From, c.To) + " in driftgate.toml, or delete our copy with " + s.theirs(s.Path)
	case MovedOntoOmitted:
		return "upstream moved it to " + quote.Path(c.Source) + ", which we omit",
			"take the new file with " + s.theirs(c.Omitted) + ", move our edits there, and delete the old one with " + s.theirs(s.Path)
	case OmissionMoved:
		return "upstream moved it to " + quote.Path(c.Source) + ", outside the maps", "deal with the copies that moved with it; its row waits, so that a new map omits it too"
	case RenamedIntoOtherMap:
		next = fmt.Sprintf("in driftgate.toml, give the map of %s from = %s, add %s to the exclude of the other, and sync again",
			quote.Path(c.Held), quote.Always(c.Source), quote.Always(c.Exclude))
		if c.Held != s.Path {
			return "we hold it as " + quote.Path(c.Held), next
		}
		return "upstream renamed it to " + quote.Path(c.Source) + ", which another map takes", next
	case HalfDeferred:
		return "upstream renamed it, and only one of its names is deferred",
			"defer it whole, with driftgate refresh and then " + s.record(c.Path) + ` --until DATE --reason "why"; or take one side with ` + s.chooseSide(c.Path)
	case RenamedByBoth:
		return fmt.Sprintf("upstream renamed %s to %s, and we seem to have renamed it to %s", quote.Path(c.Old), quote.Path(c.Theirs), quote.Path(c.Ours)),
			"git mv " + quote.LogArgument(c.Ours) + " " + quote.LogArgument(c.Theirs) + ", commit and sync again; or keep it as our own with " +
				s.record(c.Ours) + ` --kind local --reason "why it stays"`
	case RenamedByUs:
		return s.renamedByUs(c)
	case RenamedByUpstream:
		what = "upstream seems to have renamed it to " + quote.Path(c.Source)
		if c.IsRecorded {
			what = "it stays behind, since " + what
		}
		return what, "driftgate sync follows that; to keep the file as our own, which no fix will reach, run " + s.accept() + ` --kind local --reason "why"`

	case PatchConflicts:
		what = "the patch " + c.Patch + " conflicts with upstream's change"
		if c.CopyTakesIt {
			return what + ", although our copy takes it", "look at our copy, then " + s.accept() + ", which rewrites the patch from it"
		}
		return what, ""
	case PatchNotRewritten:
		if c.InRecord {
			return c.Err.Error(), "rewrite the patch by hand so that it gives our copy, and run this again"
		}
		return c.Err.Error(), "rewrite the patch by hand, and sync again"
	case PatchRewritten:
		return patchRewritten(c), ""
	case GeneratorWaits:
		return "its generator was not run, because " + obstacle(c), "generate it by hand and run " + s.record(s.Path) + ", or drop that with " + s.theirs(s.Path)
	case InputMoved:
		return "upstream moved code of its input " + quote.Path(c.From) + " to " + quote.Path(c.To) + ", which inputs leaves out",
			"add that to inputs and to the command, or do without it; then run " + s.theirs(s.Path)
	case MovedIntoOutput:
		return "upstream has moved lines that we deleted from " + quote.Path(c.From) + " into an input of " + quote.Path(c.Output) + ": " + quote.Line(c.Line),
			"have the command leave them out, or accept them with " + s.theirs(c.Output)
	case GeneratorFailed:
		return c.Err.Error(), "fix that, and run the command again"

	case Recorded:
		if c.StillDeferred {
			return string(c.Kind) + ", and still deferred", ""
		}
		return string(c.Kind), ""
	case ReplacesReasons:
		return "this replaces the reason " + quote.Always(c.Lost.String()), ""
	case DivergenceGone:
		what = "our copy equals upstream's, so our recorded change is gone"
		if c.InRecord {
			return what, "if you mean to take upstream's file, run " + s.giveUp(s.Path) + ", and otherwise restore ours from git"
		}
		return what, restoreOr(s.giveUp(s.Path))
	case NeedsReason:
		return "the kind " + string(c.Kind) + " needs a reason", `add --reason "why it differs"`
	case FalsePremise:
		return s.falsePremise(c)
	case PremiseUnchecked:
		return "its kind cannot be verified: " + c.Err.Error(), "give --kind patch, and no text to keep"
	case DeferralDropped:
		return "its deferral is dropped, since it was for another change; the reason was " + quote.Always(c.Reasons.String()), ""
	case KindChanged:
		return "it was " + string(c.From) + ", and is " + string(c.To) + " against its new base", ""
	}
	panic(fmt.Sprintf("cause %T has no wording", cause))
}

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
		next = "map it and take it with " + s.theirs(c.Path) + ", or leave it out with " + s.ours(c.Path)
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
