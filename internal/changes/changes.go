// Package changes says which upstream commits a copy has. It takes each commit
// through the maps, transforms and renames to the files that we hold, and asks
// package evidence. A state is evidence, and never proof.
//
// Start with [Judge]. It lists upstream's commits once (timeline.go), and follows each file that the commits in
// question change through its renames. It finds our copies of each such file (copies.go), and asks of each copy
// about all those commits at once (file.go). A commit's state is the sum of its files, with what the baseline and
// our own commit messages say of it (commit.go).
package changes

import (
	"io"
	"slices"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
)

// State is how our copy stands to an upstream commit.
type State string

// The states.
const (
	Open     State = "open"     // It lacks the change.
	Partly   State = "partly"   // It has some of it.
	Unclear  State = "unclear"  // It differs so much there that the content cannot tell.
	Carried  State = "carried"  // It has all of it, or what upstream later made of those lines.
	Declined State = "declined" // It lacks it, and the baseline says why.
)

// States lists the states in the order in which they are shown.
func States() []State { return []State{Open, Partly, Unclear, Carried, Declined} }

// IsSettled reports whether a commit in this state needs nothing more.
func (s State) IsSettled() bool { return s == Carried || s == Declined }

// Finding is a state, and what shows it.
type Finding struct {
	State    State
	Evidence string // A sentence.
	// Strong is for Carried: every distinctive line is there, or what upstream later made of it.
	Strong bool
	// Undone says that our copy lacks lines of the change which upstream later took back.
	Undone bool
}

// Commit is an upstream commit with its state. A merge is judged against its first parent.
type Commit struct {
	history.Commit
	Finding         // By the content, the baseline's notes and our own history.
	Content Finding // By the content alone.
	// Files are those that count: the ones we hold, and new ones that the maps would bring in.
	// A commit with none touches nothing of ours, and is Carried.
	Files []File
}

// OurPaths returns the paths of the commit's Files, each once.
func (c *Commit) OurPaths() []string {
	var paths []string
	for _, f := range c.Files {
		paths = append(paths, f.Path)
	}
	return slices.Compact(paths)
}

// File is a commit's change to one of our files, judged by the content alone.
type File struct {
	Source string // The upstream path, as the commit names it.
	Path   string // Ours.
	Finding
	Past []Revision // What each commit from the oldest in question on did to the file, under any name. Parents come first.
}

// Revision is an upstream file before and after a commit.
type Revision struct {
	Commit        object.ID
	Before, After object.File
}

// Options holds what a judgement can do without.
type Options struct {
	Progress io.Writer // Gets a meter, if set.
	// Ours, if set, is searched from Head for commits that name an upstream one.
	Ours history.History
	Head object.ID
	// IsAsPinned, if set, may say that one of our files stands to a commit as the pin's own does. Ancestry then answers,
	// and no line is read: the file has the commits that lead to the pin, and lacks the others.
	IsAsPinned func(commit object.ID, path string) bool
	// StatesOnly spares reading the files of a commit that ids alone show to be open. Its evidence then quotes no line.
	StatesOnly bool
}

// Judge returns the state of each commit, in the order given. They may be on
// either side of the pin, or on another branch. It judges side.Downstream, and
// follows the lines up to side.Commit. Each file's history is read once, so ask
// for many commits in one call.
func Judge(side *workspace.Side, ids []object.ID, options Options) ([]Commit, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	t, err := readTimeline(side, ids)
	if err != nil {
		return nil, err
	}
	files, err := t.originals()
	if err != nil {
		return nil, err
	}
	namedBy, err := t.namedByOurs(options)
	if err != nil {
		return nil, err
	}
	// The timeline is not used past here, so its memory is free for reading the files.
	commits := make([]Commit, len(ids))
	for i, id := range ids {
		commits[i].Commit = *t.places[id].commit
	}
	parts, err := judgeFiles(side, files, namedBy, options)
	if err != nil {
		return nil, err
	}
	if err := addOutputs(side, files, ids, parts); err != nil {
		return nil, err
	}
	for i, id := range ids {
		commits[i].sumUp(parts[id])
	}
	addOurHistory(commits, parts, namedBy)
	addNotes(commits, side.Baseline.Declined())
	return commits, nil
}

// Between judges the commits after from, up to to, that touch our files. They come newest first.
func Between(side *workspace.Side, from, to object.ID, options Options) ([]Commit, error) {
	ids, err := List(side, from, to)
	if err != nil {
		return nil, err
	}
	if isTracked, err := side.Source.IsAncestor(to, side.Commit); err != nil {
		return nil, err
	} else if !isTracked {
		other := *side
		if other.Input, err = side.At(to); err != nil {
			return nil, err
		}
		side = &other
	}
	commits, err := Judge(side, ids, options)
	return slices.DeleteFunc(commits, func(c Commit) bool { return len(c.Files) == 0 }), err
}

// List returns the commits after from, up to to, that change something below the maps or a file that has left them, newest first.
// A merge is among them only if it has a file that none of its parents has.
func List(side *workspace.Side, from, to object.ID) ([]object.ID, error) {
	if from == to {
		return nil, nil
	}
	entries, err := side.LogOurs(history.Query{From: []object.ID{to}, Not: []object.ID{from}})
	return history.Changing(entries), err
}

// Count returns how many commits are in each state.
func Count(commits []Commit) map[State]int {
	counts := make(map[State]int)
	for _, state := range States() {
		counts[state] = 0
	}
	for i := range commits {
		counts[commits[i].State]++
	}
	return counts
}
