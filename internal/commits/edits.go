package commits

import (
	"maps"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Edit is what a commit does to a file that it keeps, perhaps under another name.
type Edit struct{ From, To rename.End }

// Edits returns the files that a commit changes or renames.
func (c *Commit) Edits() (edits []Edit, err error) {
	differences, err := object.Differences(c.Before, c.After)
	if err != nil {
		return nil, err
	}
	var gone, arrived []rename.End
	for _, d := range differences {
		from, to := rename.End{Source: d.Path, File: d.Before}, rename.End{Source: d.Path, File: d.After}
		switch {
		case !d.After.Exists():
			gone = append(gone, from)
		case !d.Before.Exists():
			arrived = append(arrived, to)
		default:
			edits = append(edits, Edit{from, to})
		}
	}
	pairs, err := rename.Similar(c.After, gone, arrived)
	for _, i := range slices.Sorted(maps.Keys(pairs)) {
		edits = append(edits, Edit{gone[i], arrived[pairs[i]]})
	}
	return edits, err
}

// Renames returns what a commit renames, by the new path, and its parent. One without a parent renames nothing.
func Renames(side *workspace.Side, id object.ID) (renames map[string]Edit, parent object.ID, err error) {
	history, err := side.Source.History()
	if err != nil {
		return nil, parent, err
	}
	described, err := history.Describe([]object.ID{id})
	if err != nil || len(described[0].Parents) == 0 {
		return nil, parent, err
	}
	c, err := read(side, history, described[0])
	if err != nil {
		return nil, parent, err
	}
	edits, err := c.Edits()
	renames = map[string]Edit{}
	for _, edit := range edits {
		if edit.From.Source != edit.To.Source {
			renames[edit.To.Source] = edit
		}
	}
	return renames, described[0].Parents[0], err
}
