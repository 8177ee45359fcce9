// Package advice words what a person can do next. It is the one place where a
// plan's text meets the names of commands and flags. Each path is safe to paste into a shell.
package advice

import (
	"cmp"
	"fmt"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// Record is the command that accepts a file as it is.
func Record(path string) string { return "driftgate record " + quote.LogArgument(path) }

// TakeTheirs is the command that replaces our file with upstream's.
func TakeTheirs(path string) string { return "driftgate sync --theirs " + quote.LogArgument(path) }

// KeepOurs is the command that passes upstream's change over.
func KeepOurs(path string) string { return "driftgate sync --ours " + quote.LogArgument(path) }

// ChooseSide is for a conflict that has no markers to resolve.
func ChooseSide(path string) string { return KeepOurs(path) + ", or --theirs" }

// Resolve is for a file with conflict markers.
func Resolve(path string) string { return "resolve the markers, then " + Record(path) }

// SayWhyItDiffers is for an edit without a reason.
func SayWhyItDiffers(path string) string { return Record(path) + ` --reason "why it differs"` }

// passOver is for an upstream change that our copy lacks.
func passOver(path string) string { return Record(path) + ` --reason "why not"` }

// SyncOrPassOver is for a row that is behind.
func SyncOrPassOver(path string) string { return "driftgate sync, or " + passOver(path) }

// CarryByHand is for a file that a sync must not write.
func CarryByHand(path string) string {
	return "carry it by hand and run driftgate refresh, or " + passOver(path)
}

// FetchOrRecord is for a row whose merge base is gone.
func FetchOrRecord(path string) string {
	return "fetch more history, or bring the file up to date by hand and run " + Record(path)
}

// GiveUp is the command that drops the divergence of a copy which equals upstream's.
func GiveUp(path string) string { return Record(path) + " --kind mirror" }

// RestoreOr is for a patch that was overwritten.
func RestoreOr(giveUp string) string { return "restore it from git, or give it up with " + giveUp }

// RestoreOrName is for a loss that a bulk command does not accept.
func RestoreOrName(path string) string {
	return "restore it from git, or accept that by name: " + Record(path) + ` --reason "why"`
}

// Forget is for a row outside the scope.
func Forget(path string) string { return "drop it with " + Record(path) + " --forget" }

// DeferBoth is for a rename of which only one name is deferred.
func DeferBoth(path string) string {
	return "defer it whole, with driftgate refresh and then " + Record(path) + ` --until DATE --reason "why"; or take one side with ` + ChooseSide(path)
}

// OmitOrAdd is for a new file that may be one which we omit.
func OmitOrAdd(path string) string {
	return "omit it too with " + KeepOurs(path) + ", or add it with " + TakeTheirs(path)
}

// Map is the table that places an upstream path at one of ours.
func Map(from, to string) string {
	return fmt.Sprintf("an [[upstream.map]] with from = %s and to = %s", quote.Always(cmp.Or(from, ".")), quote.Always(cmp.Or(to, ".")))
}

// FollowOrDelete is for a file that upstream has moved out of the maps.
func FollowOrDelete(from, to, path string) string {
	return "follow it with " + Map(from, to) + " in driftgate.toml, or delete our copy with " + TakeTheirs(path)
}

// TakeOrDelete is for a file that upstream has moved onto one which we omit.
func TakeOrDelete(omitted, path string) string {
	return "take the new file with " + TakeTheirs(omitted) + ", carry our edits there, and delete the old one with " + TakeTheirs(path)
}

// MapOurRename is for a copy to which we have given another name. Exclude is the
// entry that takes it out of its present map, or "" if that map has no other file.
func MapOurRename(source, exclude, newPath, then string) string {
	leave := "remove its present map"
	if exclude != "" {
		leave = "add " + quote.Always(exclude) + " to the exclude of its present map"
	}
	return fmt.Sprintf("add %s to driftgate.toml, %s, then %s; if they are unrelated, record each with --kind omitted or --kind local", Map(source, newPath), leave, then)
}

// RefreshAt renews an upstream's rows, and leaves its pin, if it has one, where it is.
func RefreshAt(name, pin string) string {
	return "run driftgate refresh" + flag("name", name) + flag("ref", pin)
}

// InitAgain writes a first baseline anew, at the same pin.
func InitAgain(baseline, name, pin string) string {
	return "delete " + quote.Path(baseline) + " and run driftgate init" + flag("name", name) + flag("at", pin)
}

func flag(name, value string) string {
	if value == "" {
		return ""
	}
	return " --" + name + " " + quote.LogArgument(value)
}

// DeleteOrAdopt is for a renamed copy of a file that upstream has deleted.
func DeleteOrAdopt(path string) string {
	return "delete " + quote.Path(path) + ", or keep it with " + Record(path) + ` --kind local --reason "why it stays"`
}

// TakeTheirName is for a copy that both sides have renamed, each in its own way.
func TakeTheirName(ours, theirs string) string {
	return "git mv " + quote.LogArgument(ours) + " " + quote.LogArgument(theirs) + ", commit and sync again; or keep it as our own with " +
		Record(ours) + ` --kind local --reason "why it stays"`
}

// MoveMap is for a file with a map of its own, which upstream has renamed into another map.
func MoveMap(path, source, exclude string) string {
	return fmt.Sprintf("in driftgate.toml, give the map of %s from = %s, add %s to the exclude of the other, and sync again",
		quote.Path(path), quote.Always(source), quote.Always(exclude))
}

// UndoOrKeep is for a picked commit that upstream has reverted, and that no merge can take out of our copy.
func UndoOrKeep(path string) string {
	return "undo it by hand, run " + Record(path) + ", commit and sync again; or " + ChooseSide(path)
}

// ApplyTransforms is for a patched file that could not be given a change of the transforms.
func ApplyTransforms(path string) string {
	return "make that change by hand (driftgate diff " + quote.LogArgument(path) + " shows what is left), then " + Record(path)
}

// RecordPick is for a picked commit that a person has to finish.
func RecordPick(first, path, reason string) string {
	return first + ", then " + AddReason(path, reason)
}

// AddReason is the command that accepts a file with one more reason.
func AddReason(path, reason string) string {
	return Record(path) + " --add-reason " + quote.Shell(reason)
}

// CheckProposal is for a conflict that has a proposed text in place of markers.
func CheckProposal(accept string) string { return "check the proposal, then " + accept }

// Settle is for a conflict whose resolution is not staged.
func Settle(path string) string {
	return "resolve it, then git add " + quote.LogArgument(path) + " and driftgate sync --continue; or " + Record(path)
}

// FollowOrKeep is for a copy whose original upstream seems to have renamed.
func FollowOrKeep(path string) string {
	return "driftgate sync follows that; to keep the file as our own, which no fix will reach, run " + Record(path) + ` --kind local --reason "why"`
}

// Generate is for an output whose inputs have changed.
func Generate(path string) string {
	return "driftgate sync in a checkout runs its generator; if you have run that yourself, " + Record(path)
}

// GenerateOrKeep is for an output that a run of its generator would take something from.
func GenerateOrKeep(path string) string {
	return "generate it by hand and run " + Record(path) + ", or give that up with " + TakeTheirs(path)
}

// Format is for a copy that can be merged only after a formatter has run.
const Format = "driftgate sync in a checkout, which runs the formatter"

// RewritePatch is for a patch that only a person can carry over to upstream's new file.
func RewritePatch(path string) string {
	return "look at our copy, then " + Record(path) + ", which rewrites the patch from it"
}

// SettleFirst refuses to pass a conflict on as if it were our patch.
func SettleFirst(path string) string {
	return quote.Path(path) + " is a conflict that nobody has settled; resolve it first, or undo it with driftgate sync --abort"
}
