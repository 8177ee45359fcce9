package branches

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// versions is a baseline's file in the merge base, on our branch and on theirs. Base is empty if both added it.
type versions struct {
	Base, Ours, Theirs []byte
	// Copies reads the blobs of our copies, by which renames are found. It may be zero.
	Copies object.Snapshot
	// Precedes reports whether one pin is known to be in the history of another. It may be nil.
	Precedes func(a, b baseline.ID) bool
}

// fileMerger merges three versions of one of our copies, and reports whether that is clean.
type fileMerger func(base, ours, theirs baseline.File) (merged baseline.File, clean bool)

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

// mergeBaselines merges three versions of the baseline that has a name.
func mergeBaselines(name string, sides versions, files fileMerger) (result Result, err error) {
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

func parse(name string, sides versions) (base, ours, theirs *baseline.Baseline, err error) {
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

// followRenames moves the rows that the other branch has changed to the names that one branch has given
// their files, as git does with the edits. A wrong guess advances nothing: the row must still fit its file.
func followRenames(copies object.Snapshot, renaming, base, other *baseline.Baseline) (movedBase, movedOther *baseline.Baseline) {
	isChanged := func(end rename.End) bool {
		row, listed := other.Row(end.Name)
		return listed && row != base.Record(end.Name).Row()
	}
	gone := copiesOnlyIn(base, renaming)
	if copies.Store == nil || !slices.ContainsFunc(gone, isChanged) {
		return base, other
	}
	arrived := copiesOnlyIn(renaming, base)
	pairs, _ := rename.Similar(copies, gone, arrived) // A copy that cannot be read stays unpaired.
	names := map[string]string{}
	for i, j := range pairs {
		if _, isTaken := other.Row(arrived[j].Name); isChanged(gone[i]) && !isTaken {
			names[gone[i].Name] = arrived[j].Name
		}
	}
	return renamed(base, names), renamed(other, names)
}

// copiesOnlyIn returns the copies that one baseline has a row for, and another has not.
func copiesOnlyIn(rows, without *baseline.Baseline) (ends []rename.End) {
	for row := range rows.Rows("") {
		if _, listed := without.Row(row.Path); !listed && row.Downstream.Exists() {
			ends = append(ends, rename.End{Name: row.Path, Source: row.Path, File: row.Downstream})
		}
	}
	return ends
}

func renamed(rows *baseline.Baseline, names map[string]string) *baseline.Baseline {
	var set []baseline.Row
	var remove []string
	for old, name := range names {
		row := rows.Record(old).Row()
		row.Path = name
		set, remove = append(set, row), append(remove, old)
	}
	return rows.With(set, remove)
}

// withComments merges three files whose rows are the same by now, so that only people's comments differ.
func withComments(name string, base, ours, theirs []byte) []byte {
	merged, conflicts, err := merge.Merge(base, ours, theirs, merge.Labels{})
	if err == nil && conflicts == 0 && haveSameRows(name, merged, ours) {
		return merged
	}
	return keepComments(ours, theirs, base)
}

// haveSameRows is false where a comment has come between a reason and its row, say.
func haveSameRows(name string, a, b []byte) bool {
	x, errX := baseline.Parse(name, a)
	y, errY := baseline.Parse(name, b)
	return errX == nil && errY == nil && len(baseline.Differences(x, y)) == 0
}

// keepComments returns a baseline with those comments of another text added at its end that neither it nor a known text has.
func keepComments(content, other []byte, known ...[]byte) []byte {
	seen := map[string]bool{}
	for _, text := range append(known, content) {
		for _, comment := range comments(text) {
			seen[comment] = true
		}
	}
	text, savedAs, _ := encoding.Decode(content)
	newline := encoding.Newline(text)
	kept := string(text)
	for _, comment := range comments(other) {
		if !seen[comment] {
			// The words in front keep it from being read as a reason or a pin.
			kept = strings.TrimRight(kept, "\r\n") + newline + "# Kept from a merge: " + strings.TrimSpace(comment[1:]) + newline
		}
	}
	return savedAs.Encode([]byte(kept))
}

func comments(content []byte) (lines []string) {
	text, _, _ := encoding.Decode(content)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); len(line) > 1 && line[0] == '#' {
			lines = append(lines, line)
		}
	}
	return lines
}
