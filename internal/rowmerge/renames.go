package rowmerge

import (
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
)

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
