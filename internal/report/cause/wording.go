package cause

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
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
	case OutputHasNoSide:
		return "it is generated, so --ours cannot keep it", "run driftgate refresh, then " + s.accept() + ` --reason "why not"`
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
	case StoppedTransform:
		return "a transform no longer matches upstream's text, and our copy has lost what it did",
			"mend the transform in driftgate.toml, restore the file from git and sync again; to go without it, run " + s.theirs(s.Path)
	case ModeInBulk:
		return "it has lost its mode", s.restoreOrName()
	case FormerFile:
		return "it is, or builds on, an earlier version of upstream's or ours, so it may undo what came since", s.restoreOrName()
	case FormerCopy:
		return "it seems to be a file that upstream once had, and no fix would reach it as our own",
			"delete it, or keep it with " + s.accept() + ` --kind local --reason "why it stays"`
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
		return "it differs from upstream (" + string(c.Kind) + "), which needs a reason", `add --reason "why it differs"`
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
