package commits

import (
	"slices"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Edit is what a commit does to a file that it keeps, perhaps under another name.
type Edit = rename.Change

// Edits returns the files that a commit changes or renames.
func (c *Commit) Edits() ([]Edit, error) {
	changes, err := rename.Changes(c.Before, c.After)
	return slices.DeleteFunc(changes, func(change Edit) bool { return !change.From.File.Exists() || !change.To.File.Exists() }), err
}

// Renames returns what a commit renames, by the new path, and its parent. One without a parent renames nothing.
func Renames(side *workspace.Side, id object.ID) (renames map[string]Edit, parent object.ID, err error) {
	described, err := side.Log(history.Query{From: []object.ID{id}, Walk: history.NoWalk})
	if err != nil || len(described[0].Parents) == 0 {
		return nil, parent, err
	}
	c, err := read(side, described[0])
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
