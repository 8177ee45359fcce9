// Package rowmerge merges the baselines of two branches row by row, where a line merge would
// conflict on neighbours. It keeps every reason and comment, and never writes a row that
// claims more than both branches did: what they dispute is left for the gate to find red.
package rowmerge

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
)

// Sides is a baseline's file in the merge base, on our branch and on theirs. Base is empty if both added it.
type Sides struct {
	Base, Ours, Theirs []byte
	// Copies reads the blobs of our copies, by which renames are found. It may be zero.
	Copies object.Snapshot
	// Precedes reports whether one pin is known to be in the history of another. It may be nil.
	Precedes func(a, b baseline.ID) bool
}

// Files merges three versions of one of our copies, and reports whether that is clean.
type Files func(base, ours, theirs baseline.File) (merged baseline.File, clean bool)

// Result is the merged baseline.
type Result struct {
	Content  []byte
	Disputed []string // The paths whose rows both branches changed, and that may now be red.
	Notes    []string
	// PinsDiffer says that each branch moved the pin to another commit. Ours stands in until a refresh.
	PinsDiffer bool
}

// IsSettled reports whether nothing is left to look at.
func (r *Result) IsSettled() bool { return len(r.Disputed)+len(r.Notes) == 0 && !r.PinsDiffer }

// Merge merges three versions of the baseline that has a name.
func Merge(name string, sides Sides, files Files) (result Result, err error) {
	base, ours, theirs, err := parse(name, sides)
	if err != nil {
		return result, err
	}
	base, theirs = followRenames(sides.Copies, ours, base, theirs)
	base, ours = followRenames(sides.Copies, theirs, base, ours)
	pin, agreed := either(base.Pin(), ours.Pin(), theirs.Pin())
	m := merger{files: files, result: &result}
	if !agreed && sides.Precedes != nil {
		m.oursSyncedFirst, m.theirsSyncedFirst = sides.Precedes(ours.Pin(), theirs.Pin()), sides.Precedes(theirs.Pin(), ours.Pin())
	}
	var records []baseline.Record
	changed := slices.Concat(baseline.Differences(base, ours), baseline.Differences(base, theirs))
	slices.Sort(changed)
	for _, path := range slices.Compact(changed) {
		records = append(records, m.record(base.Record(path), ours.Record(path), theirs.Record(path)))
	}
	archive, _ := either(base.Archive(), ours.Archive(), theirs.Archive())
	digest, _ := either(base.Transforms(), ours.Transforms(), theirs.Transforms())
	result.PinsDiffer = !agreed
	declined, accepted := union(base.Declined(), ours.Declined(), theirs.Declined()), union(base.Accepted(), ours.Accepted(), theirs.Accepted())
	settled := func(side *baseline.Baseline) []byte {
		side, _ = side.WithRecords(records...)
		return side.WithHead(pin, digest).WithArchive(archive).WithDeclined(declined).WithAccepted(accepted).Bytes()
	}
	result.Content = withComments(name, settled(base), settled(ours), settled(theirs))
	return result, nil
}

func parse(name string, sides Sides) (base, ours, theirs *baseline.Baseline, err error) {
	all := make([]*baseline.Baseline, 3)
	for i, content := range [][]byte{sides.Base, sides.Ours, sides.Theirs} {
		if all[i], err = baseline.Parse(name, content); err != nil {
			return nil, nil, nil, fmt.Errorf("in %s: %w", []string{"the merge base", "our branch", "their branch"}[i], err)
		}
	}
	if all[1].TwoColumn() || all[2].TwoColumn() {
		return nil, nil, nil, fmt.Errorf("one branch has %s in two columns, or not at all; resolve it by hand", name)
	}
	if all[0].TwoColumn() {
		all[0] = baseline.New(baseline.ID{})
	}
	return all[0], all[1], all[2], nil
}

// either returns the value of the side that changed it. If both did, and differ, it returns ours and false.
func either[Value comparable](base, ours, theirs Value) (Value, bool) {
	if ours == base {
		return theirs, true
	}
	return ours, theirs == base || theirs == ours
}

// union returns what either side has added, and what both have kept.
func union[Item comparable](base, ours, theirs []Item) (all []Item) {
	for _, item := range slices.Concat(ours, theirs) {
		keptByBoth := slices.Contains(ours, item) && slices.Contains(theirs, item)
		isWanted := keptByBoth || !slices.Contains(base, item)
		if isWanted && !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}
