package mirror

import (
	"cmp"
	"errors"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
)

// file is one of our copies while a plan is made for it.
type file struct {
	*drift.Path
	from       *drift.Path     // Where upstream had the file before a rename; otherwise Path itself.
	record     baseline.Record // That of from.
	derivation derivation
	due        bool // Upstream's change is to be carried now.
	// hasNoTarget says that upstream's new file cannot simply replace our copy, even if that holds nothing of ours.
	hasNoTarget bool

	picked   []commitChange // What our copy has ahead of its merge base, and upstream's new file has too. Oldest first.
	declined []commitChange // What upstream's new file has, and our copy must not get. Oldest first.
	change   *incoming      // Once it has been worked out.
	// hasUnnamedPick says that our copy has a commit which upstream has undone, and which its row does not name.
	hasUnnamedPick bool

	departedTo string     // Where upstream has moved the file, if that is outside the maps.
	successor  *successor // What upstream has renamed it to, if our copy cannot follow.

	state    state
	chosen   side
	question Step // In the state undecided: what a person is asked.
}

// state is how our copy stands to upstream's change.
type state int

const (
	behind    state = iota // Nothing proves that our copy has the change.
	current                // Upstream has changed nothing.
	waiting                // A deferral runs.
	untouched              // Our copy holds nothing of ours, so upstream's can replace it.
	equal                  // Our copy equals upstream's.
	contained              // Our copy provably has the change.
	notHeld                // We omit the file.
	undecided              // Only a guess could go on.
)

func newFile(path *drift.Path) *file {
	return &file{Path: path, from: path, record: path.Record(), derivation: derivationOf(path)}
}

func (f *file) renamed() bool { return f.from != f.Path }

// awaitsRename reports whether our copy still has the name that upstream has given up.
func (f *file) awaitsRename() bool { return f.renamed() && f.from.Downstream.Exists() }

// copied returns our copy, under whichever name it has.
func (f *file) copied() drift.File { return cmp.Or(f.Downstream, f.from.Downstream) }

// edited reports whether our copy has changed since its row was written.
func (f *file) edited() bool { return f.copied() != f.record.Ours }

// isAsMirrored reports whether our copy is still the mirror that its row names.
func (f *file) isAsMirrored() bool { return f.record.Kind == baseline.Mirror && !f.edited() }

func (f *file) isDeferred() bool { return f.record.Deferred != nil }

func (f *file) isEqual() bool { return !f.awaitsRename() && f.Expected == f.Downstream }

func (f *file) isOmitted() bool { return f.record.IsOmission() && !f.copied().Exists() }

func (f *file) step(action Action, causes ...cause.Cause) Step {
	step := Step{Path: f.Name, Action: action, Causes: causes, Against: &f.Upstream, occupied: f.Downstream.Exists()}
	if f.renamed() {
		step.From = f.from.Name
	}
	return step
}

func (f *file) open(action Action, causes ...cause.Cause) Step {
	step := f.step(action, causes...)
	step.Open = true
	return step
}

// ask leaves the file to a person. It keeps the lines that an earlier question was to show.
func (f *file) ask(action Action, why cause.Cause) {
	missing := f.question.Missing
	f.state, f.question = undecided, f.open(action, why)
	f.question.Missing = missing
}

// unreadable returns the step for a version that is gone or too large.
func (f *file) unreadable(err error) Step {
	if errors.Is(err, object.ErrGone) {
		return f.open(Leave, cause.Unreadable{Err: err})
	}
	return f.open(Conflict, cause.Unreadable{Err: err})
}

// replacement returns the step that puts a version in place of our copy.
func (f *file) replacement(after drift.Blob) Step {
	step, before := f.step(Copy), f.copied()
	bothRegular := before.IsRegular() && after.IsRegular()
	switch {
	case f.renamed():
		step.Action = Rename
	case !after.Exists():
		step.Action = Delete
	case !before.Exists():
		step.Action = Add
	case before.Mode != after.Mode && !bothRegular:
		step.Action = ChangeType
	case before.Blob == after.Blob && before.Mode != after.Mode:
		step = f.step(ChangeMode, cause.ModeChanged{From: before.Mode, To: after.Mode})
	}
	step.write(after)
	return step
}

// mirrorRecord is the record of a path whose copy is, or is to be, upstream's.
// A kept text outlives its patch, and an old mirror's remark stays.
func mirrorRecord(path *drift.Path, old baseline.Record) baseline.Record {
	record := baseline.Record{Path: path.Name, Base: path.Upstream, Ours: path.Expected, Kind: baseline.Mirror, Keeps: old.Keeps}
	if old.Kind == baseline.Mirror {
		record.Reasons = old.Reasons
	}
	if path.Upstream != old.Base {
		record.Reasons = record.Reasons.NotAbout(baseline.AboutPick) // It spoke of the old merge base.
	}
	return record
}

// widestKind returns the kind that claims no more than which sides hold the file.
func widestKind(record baseline.Record) baseline.Kind {
	switch {
	case !record.Ours.Exists():
		return baseline.Omitted
	case !record.Base.Exists():
		return baseline.Local
	}
	return baseline.Patch
}

// widened returns a record after an upstream commit has changed how its sides differ. That reviews nothing.
func widened(record baseline.Record) baseline.Record {
	if record.Kind != baseline.Unreviewed {
		record.Kind = widestKind(record)
	}
	return record
}

// replacedReasons shows the reasons for our own edits that a new record no longer has, if there are any.
func replacedReasons(old, next baseline.Record) []cause.Cause {
	if lost := old.Why().Own().LostIn(next.Reasons); len(lost) > 0 {
		return []cause.Cause{cause.ReplacesReasons{Lost: lost}}
	}
	return nil
}
