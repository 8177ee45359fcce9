package source

import (
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
)

// Local returns a git repository on disk as a source. It is read in place.
func Local(repo *git.Repo) Source { return local{repo} }

// Remote returns a git repository behind a URL as a source. It is read through a cache.
func Remote(repo *git.Remote) Source { return remote{repo} }

type local struct{ *git.Repo }

func (l local) History() (History, error) { return l.Repo, nil }

type remote struct{ *git.Remote }

func (r remote) History() (History, error) { return r, nil }

// The cache is looked up for each question, because a fetch of history can replace it.

func (r remote) Log(query git.LogQuery) ([]git.LogEntry, error) { return r.Cache().Log(query) }

func (r remote) Revisions(query git.RevisionQuery) ([]git.Revision, error) {
	return r.Cache().Revisions(query)
}

func (r remote) IsAncestor(ancestor, descendant object.ID) (bool, error) {
	return r.Cache().IsAncestor(ancestor, descendant)
}

func (r remote) Line(tip object.ID, paths []string) ([]git.Step, error) {
	return r.Cache().Line(tip, paths)
}

func (r remote) Graph(tips []object.ID, paths []string) ([]git.Step, error) {
	return r.Cache().Graph(tips, paths)
}

func (r remote) MergeBase(a, b object.ID) (object.ID, error) { return r.Cache().MergeBase(a, b) }

func (r remote) IsShallow() bool { return r.Cache().IsShallow() }

func (r remote) MayHold(blob object.ID) bool { return r.Cache().MayHold(blob) }

func (r remote) Describe(ids []object.ID) ([]git.Description, error) {
	return r.Cache().Describe(ids)
}
