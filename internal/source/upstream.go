// Package source is where the originals come from. A [Source] gives
// snapshots, which is all that a comparison needs. Some also have a [History].
//
// [Open] opens a git repository, [OpenArchives] a series of tar or zip files, and [Itself] the downstream.
package source

import (
	"context"
	"path/filepath"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
)

// Source gives the versions of one upstream. Its snapshots end with Close.
type Source interface {
	// Resolve returns the version that a name stands for now.
	Resolve(revision string) (git.Commit, error)
	// Commit returns a version by its id. Its error is [git.ErrNoRevision] if there is none.
	Commit(id object.ID) (git.Commit, error)
	Tags() ([]string, error)
	// DateTags returns the commits of some tags, without those that cannot be read.
	DateTags(names []string) map[string]git.Dated
	// Branch returns the full name of the default branch, or "" if there is none.
	Branch() (string, error)
	// History returns an [ErrNoHistory] if the source has only snapshots.
	History() (History, error)
	Close()
	String() string
}

// History says how the commits that a [Source] has returned came about.
type History interface {
	Log(query git.LogQuery) ([]git.LogEntry, error)
	Line(tip object.ID, paths []string) ([]git.Step, error)
	Graph(tips []object.ID, paths []string) ([]git.Step, error)
	Revisions(query git.RevisionQuery) ([]git.Revision, error)
	IsAncestor(ancestor, descendant object.ID) (bool, error)
	MergeBase(a, b object.ID) (object.ID, error)
	// Everything makes all branches and tags readable, and returns their ids.
	Everything() ([]object.ID, error)
	Describe(ids []object.ID) ([]git.Description, error)
	// Reach makes a commit's history readable, for a source that was opened without.
	Reach(id object.ID) error
	// IsShallow reports whether part of the history is cut off.
	IsShallow() bool
	// MayHold is false only if no commit has the blob.
	MayHold(blob object.ID) bool
}

// Options says how a source is opened.
type Options struct {
	Root    string // Where a relative path starts.
	History bool   // Fetch the history along with each commit.
	Access  git.Access
	Trees   *git.TreeCache
	// AdmitArchive, if set, must accept the location of each archive, and each redirect.
	AdmitArchive func(location string) error
}

// Open opens the repository at a URL or a path.
func Open(ctx context.Context, location string, options Options) (Source, error) {
	if git.IsURL(location) {
		remote, err := git.OpenRemote(ctx, location, options.Access, options.History, options.Trees)
		if err != nil {
			return nil, err
		}
		return Remote(remote), nil
	}
	if !filepath.IsAbs(location) {
		location = filepath.Join(options.Root, location)
	}
	repo, err := git.Open(ctx, location, options.Trees)
	if err != nil {
		return nil, err
	}
	return Local(repo), nil
}
