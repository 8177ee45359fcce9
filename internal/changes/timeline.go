package changes

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
)

// timeline is upstream's commits from the pin, or the oldest one in question, to the newest.
type timeline struct {
	commits []*history.Commit // Parents first.
	places  map[object.ID]*place
}

// place is where a commit stands. The main line is the newest commit's chain of first parents.
type place struct {
	commit     *history.Commit
	asked      bool
	onMainLine bool
	inPin      bool
	// entered counts along the main line, from 1, to the commit that brought this one in. It is 0 if none did.
	entered int
}

func readTimeline(side *workspace.Side, ids []object.ID) (*timeline, error) {
	if err := side.Source.NeedCommits(); err != nil {
		return nil, err
	}
	pin, err := side.ReadablePin()
	if err != nil {
		return nil, err
	}
	commits, err := side.LogOurs(history.Query{From: []object.ID{side.Commit}, Including: ids, After: pin, Walk: history.EveryCommit, Order: history.Topological})
	if err != nil {
		return nil, err
	}
	slices.Reverse(commits)
	t := &timeline{commits: commits, places: make(map[object.ID]*place, len(commits))}
	for _, commit := range commits {
		t.places[commit.ID] = &place{commit: commit}
	}
	for _, id := range ids {
		p := t.places[id]
		switch {
		case p == nil:
			return nil, fmt.Errorf("%w as %s in %s", git.ErrNoRevision, id, side.Source)
		case len(p.commit.Parents) == 0 && side.Source.IsShallow():
			return nil, fmt.Errorf("%w as the parent of %s in %s, so its change is unknown; run git fetch --unshallow there", git.ErrNoRevision, object.Short(id), side.Source)
		}
		p.asked = true
	}
	t.arrange(side.Commit, pin)
	return t, nil
}

// arrange numbers the main line, and then passes two facts from each child to its parents: that the pin has it,
// and the earliest point at which it entered the main line. So a commit on a merged branch gets the number
// of its merge, which puts it among the versions that a file had on the main line.
func (t *timeline) arrange(tip, pin object.ID) {
	var mainLine []*place
	for p := t.places[tip]; p != nil; p = t.places[p.commit.FirstParent()] {
		mainLine = append(mainLine, p)
	}
	for i, p := range mainLine {
		p.onMainLine, p.entered = true, len(mainLine)-i
	}
	if p := t.places[pin]; p != nil {
		p.inPin = true
	}
	for _, commit := range slices.Backward(t.commits) {
		child := t.places[commit.ID]
		for _, id := range commit.Parents {
			parent := t.places[id]
			if parent == nil {
				continue
			}
			parent.inPin = parent.inPin || child.inPin
			if child.entered > 0 && (parent.entered == 0 || child.entered < parent.entered) {
				parent.entered = child.entered
			}
		}
	}
}

// original is one upstream file, through its renames.
type original struct {
	names    []string   // Those under which we may hold it, oldest first.
	versions []version  // Along the main line, oldest first.
	pinned   int        // Which of them the pin has.
	steps    []step     // Of the commits in question.
	past     []Revision // Of all listed commits, parents first.
}

type version struct {
	object.File
	entered int // As in a place. The first version is older than all of them.
}

// step is what one commit did to a file.
type step struct {
	*place
	history.Change
}

// originals returns the files that the commits in question change.
func (t *timeline) originals() ([]*original, error) {
	files, err := history.Follow(t.commits, func(c *history.Commit) bool { return t.places[c.ID].asked })
	if err != nil {
		return nil, err
	}
	originals := make([]*original, len(files))
	for i, file := range files {
		o := &original{past: make([]Revision, len(file.Changes))}
		for _, name := range file.Names {
			// If another file had the name by the pin, our file of that name is a copy of the other.
			if name.ReusedBy == nil || !t.places[name.ReusedBy.ID].inPin {
				o.names = append(o.names, name.Path)
			}
		}
		for n, change := range file.Changes {
			o.past[n] = Revision{change.Commit.ID, change.Before, change.After}
			s := step{t.places[change.Commit.ID], change}
			if s.onMainLine {
				o.addVersion(s)
			}
			if s.asked {
				o.steps = append(o.steps, s)
			}
		}
		originals[i] = o
	}
	return originals, nil
}

func (o *original) newestName() string { return o.names[len(o.names)-1] }

func (o *original) addVersion(s step) {
	if len(o.versions) == 0 && s.Before.Exists() {
		o.versions = append(o.versions, version{File: s.Before})
	}
	if s.After.Exists() {
		o.versions = append(o.versions, version{s.After, s.entered})
	}
	if s.inPin {
		o.pinned = max(len(o.versions)-1, 0)
	}
}

// divide returns how many versions came before a step, and the first that came of it.
func (o *original) divide(s step) (earlier, later int) {
	if s.entered == 0 {
		return 0, len(o.versions)
	}
	at, _ := slices.BinarySearchFunc(o.versions, s.entered, func(v version, entered int) int { return v.entered - entered })
	return at, at
}
