// Package commits reads the upstream commits that a person or a baseline names,
// in the form that the planner takes. Start with [Named], [Noted] and [History].
package commits

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// Commit is an upstream commit. A merge's Before is its first parent.
type Commit struct {
	mirror.Commit
	Message git.Message
	IsMerge bool
	InRange bool // A range named it, and not the person.
}

// Edits returns the files that a commit changes or renames.
func (c *Commit) Edits() ([]history.Change, error) {
	changes, err := history.Diff(c.Before, c.After)
	return slices.DeleteFunc(changes, func(change history.Change) bool { return !change.Before.Exists() || !change.After.Exists() }), err
}

// Load reads commits, in the order given.
func Load(side *workspace.Side, ids []object.ID) ([]Commit, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	if err := side.Source.NeedCommits(); err != nil {
		return nil, err
	}
	for _, id := range ids {
		if err := side.Source.Reach(id); err != nil {
			return nil, err
		}
	}
	descriptions, err := side.Log(history.Query{From: ids, Walk: history.NoWalk, Messages: true})
	if err != nil {
		return nil, err
	}
	ahead, err := notIn(side, side.Baseline.Pin(), ids)
	if err != nil {
		return nil, err
	}
	all := make([]Commit, len(descriptions))
	for i, d := range descriptions {
		if all[i], err = read(side, d); err != nil {
			return nil, err
		}
		all[i].InPin = !slices.Contains(ahead, d.ID)
	}
	return all, nil
}

func read(side *workspace.Side, listed *history.Commit) (Commit, error) {
	if len(listed.Parents) == 0 && side.Source.IsShallow() {
		return Commit{}, fmt.Errorf("%s is where a shallow clone ends, so its change is unknown; run git fetch --unshallow in %s", object.Short(listed.ID), side.Source)
	}
	before, err := history.Before(side.Source, listed)
	return Commit{
		Commit:  mirror.Commit{ID: listed.ID, Subject: listed.Subject, Before: before, After: listed.Snapshot},
		Message: git.Message{Text: listed.Message, Author: git.Author{Name: listed.Author, Email: listed.Email, Date: listed.AuthorDate}},
		IsMerge: listed.IsMerge(),
	}, err
}

// notIn returns those of the commits that another does not have in its history, oldest first. One that is gone has none.
func notIn(side *workspace.Side, tip object.ID, ids []object.ID) (others []object.ID, err error) {
	query := history.Query{From: ids, Order: history.Topological}
	if _, err := side.Source.Commit(tip); err == nil {
		query.Not = []object.ID{tip}
	}
	entries, err := side.Log(query)
	wanted := make(map[object.ID]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	for _, entry := range slices.Backward(entries) {
		if wanted[entry.ID] {
			others = append(others, entry.ID)
		}
	}
	return others, err
}

// InOrder returns commits so that none comes before one that it builds on. Those that the pin has come first, as given.
func InOrder(side *workspace.Side, ids []object.ID) ([]object.ID, error) {
	ahead, err := notIn(side, side.Baseline.Pin(), ids)
	inPin := slices.DeleteFunc(slices.Clone(ids), func(id object.ID) bool { return slices.Contains(ahead, id) })
	return append(inPin, ahead...), err
}

// Plain returns the commits as the planner takes them.
func Plain(all []Commit) []mirror.Commit {
	plain := make([]mirror.Commit, len(all))
	for i := range all {
		plain[i] = all[i].Commit
	}
	return plain
}

// Locate judges commits, and tells each where we hold its files.
func Locate(side *workspace.Side, all []Commit) ([]changes.Commit, error) {
	judged, err := changes.Judge(side, IDs(all), changes.Options{})
	for i := range judged {
		all[i].Copies = map[string][]string{}
		for _, file := range judged[i].Files {
			all[i].Copies[file.Source] = append(all[i].Copies[file.Source], file.Path)
		}
	}
	return judged, err
}

// IDs returns the id of each commit.
func IDs(all []Commit) []object.ID {
	ids := make([]object.ID, len(all))
	for i := range all {
		ids[i] = all[i].ID
	}
	return ids
}
