package audit

import (
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
)

// heir is a commit that takes a fix out of a file, and does its work in another way.
type heir struct {
	commit object.ID
	paths  []string // Our files in which it puts something that upstream lacked before the fix. A revert has none.
}

func (c *copied) hasHeir(h heir) bool {
	return all(h.paths, func(path string) bool {
		return slices.ContainsFunc(c.judged[h.commit].Files, func(f changes.File) bool {
			state, _ := c.weigh(h.commit, f)
			return f.Path == path && state == changes.Carried
		})
	})
}

// heirOf finds the first commit after which upstream's file lacks a fix, under whatever name it has by then.
func (c *copied) heirOf(fix object.ID, f changes.File) (heir, error) {
	before, after, _, err := c.versions(fix, f.Source, f.Path)
	if err != nil {
		return heir{}, err
	}
	const mostRenames = 10
	sinceFix := history.Query{From: []object.ID{c.side.Commit}, Not: []object.ID{fix}}
	later, err := history.OneFile(c.side.Source, f.Newest, sinceFix, history.Bounds{Renames: mostRenames})
	if err != nil {
		return heir{}, err
	}
	for _, change := range slices.Backward(later) {
		commit := change.Commit
		if !c.graph.contains(commit.ID, fix) {
			continue
		}
		then, err := c.expected(commit.Snapshot, change.Path, f.Path)
		if err != nil {
			return heir{}, err
		}
		answer, err := evidence.Of(before, after, then)
		// If the commit leaves part of the fix in place, we need that part too.
		lacksTheRest := answer.State == evidence.Partly && f.State != changes.Carried
		switch {
		case err != nil:
			return heir{}, err
		case answer.State == evidence.Present:
		case lacksTheRest, announcesRevert(commit.Subject):
			return heir{}, nil
		default:
			paths, err := c.newWork(commit.ID, fix)
			return heir{commit.ID, paths}, err
		}
	}
	return heir{}, nil
}

// newWork returns our files to which a commit adds lines that upstream lacked before a fix.
func (c *copied) newWork(commit, fix object.ID) (paths []string, err error) {
	sources, err := c.graph.changedPaths(commit)
	if err != nil {
		return nil, err
	}
	for _, source := range slices.DeleteFunc(sources, func(source string) bool { return c.graph.isAsideIn(commit, source) }) {
		for _, path := range c.copiesOf(source) {
			before, after, _, err := c.versions(commit, source, path)
			if err != nil {
				return nil, err
			}
			unfixed, _, _, err := c.versions(fix, c.sourceAt(fix, path, source), path)
			if err != nil {
				return nil, err
			}
			answer, err := evidence.Of(before, after, unfixed)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(answer.Lacking, addsLines) {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

// sourceAt returns the name that a judged commit has for the original of one of our files, or else its later name.
func (c *copied) sourceAt(commit object.ID, path, later string) string {
	for _, f := range c.judged[commit].Files {
		if f.Path == path {
			return f.Source
		}
	}
	return later
}
