// Package source is where the originals come from. Each kind of upstream is a [Source], and all that
// differs between the kinds is behind its methods.
//
// [Open] opens a git repository, [OpenArchives] a series of tar or zip files, and [Itself] the downstream.
// Start with [Tracked], which finds the version that a config follows. [Releases] names commits by their tags,
// and [Source.JudgeMove] and [LeftBehind] say what a pin would lose by moving.
package source

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// ErrNoHistory marks an upstream that has versions, but no commits.
var ErrNoHistory = errors.New("has no history")

// Source gives the versions of one upstream, and their past. Its snapshots end with Close.
//
// Every source answers as a history. One without commits lists none, unless the query accepts [history.StandIns].
type Source interface {
	history.History
	// NeedCommits returns an [ErrNoHistory] if the upstream has no commits that a person could list or name.
	NeedCommits() error

	// Resolve returns the version that a name stands for now.
	Resolve(revision string) (history.Commit, error)
	// Tip is Resolve for the ref that a config follows, which in a clone is as new as its last fetch.
	Tip(ref string) (history.Commit, error)
	// Pinned returns the version that a baseline's pin and archive name. Its error is a [git.ErrNoRevision] if that is gone.
	Pinned(pin object.ID, release baseline.Archive) (history.Commit, error)
	// Release returns the archive behind a version's id, or the zero Archive if there is none.
	Release(id object.ID) baseline.Archive
	// Learn tells the source what a baseline knows of its pin. It comes before the first Resolve.
	Learn(rows LazyBaseline) error
	// RefuseMislabelled fails for a version that contradicts what a baseline knows of its pin.
	RefuseMislabelled(id object.ID, rows LazyBaseline) error
	// ForDownstream returns the source as another commit of the downstream sees it.
	ForDownstream(commit history.Commit) Source
	// JudgeMove says what a pin would lose by going from one version to another.
	JudgeMove(move Move) (MoveVerdict, error)

	Tags() ([]string, error)
	// DateTags returns the commits of some tags, with their dates, and without those that cannot be read.
	DateTags(names []string) map[string]history.Commit
	// Branch returns the full name of the default branch, or "" if there is none.
	Branch() (string, error)

	Close()
	String() string
}

// LazyBaseline gives a baseline that may still be loading. A source that has no use for it does not wait.
type LazyBaseline func() (*baseline.Baseline, error)

// Options says how a source is opened.
type Options struct {
	Root    string // Where a relative path starts.
	History bool   // Fetch the history along with each commit.
	Access  git.Access
	Trees   *git.TreeCache
	// RefIsNamed says that the ref comes from the command line, where HEAD means what a clone has checked out.
	RefIsNamed bool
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
	repo.HeadIsNamed = options.RefIsNamed
	return Local(repo), nil
}

// Local returns a git repository on disk as a source. It is read in place.
func Local(repo *git.Repo) Source { return gitSource{repository: repo} }

// Remote returns a git repository behind a URL as a source. It is read through a cache.
func Remote(repo *git.Remote) Source { return gitSource{repository: repo} }

// repository is what a [git.Repo] and a [git.Remote] both do.
type repository interface {
	history.History
	Resolve(revision string) (history.Commit, error)
	Tip(ref string) (history.Commit, error)
	Tags() ([]string, error)
	DateTags(names []string) map[string]history.Commit
	Branch() (string, error)
	Close()
	String() string
}

type gitSource struct {
	repository
	withoutReleases
}

func (gitSource) NeedCommits() error                    { return nil }
func (g gitSource) ForDownstream(history.Commit) Source { return g }

func (g gitSource) Pinned(pin object.ID, release baseline.Archive) (history.Commit, error) {
	return pinnedCommit(g, pin, release)
}

// pinnedCommit is Pinned for a source that has no archives.
func pinnedCommit(h history.History, pin object.ID, release baseline.Archive) (history.Commit, error) {
	if release.Version != "" {
		return history.Commit{}, fmt.Errorf("%w: it is the archive %s, and the config names none now; run driftgate init --redo", git.ErrNoRevision, quote.Path(release.Version))
	}
	return h.Commit(pin)
}

// withoutReleases is the part of [Source] for one that has no archives.
type withoutReleases struct{}

func (withoutReleases) Release(object.ID) baseline.Archive              { return baseline.Archive{} }
func (withoutReleases) Learn(LazyBaseline) error                        { return nil }
func (withoutReleases) RefuseMislabelled(object.ID, LazyBaseline) error { return nil }

// withoutGraph is the part of [history.History] for a source whose versions have no branches, and need no fetch.
type withoutGraph struct{}

func (withoutGraph) MergeBase(_, _ object.ID) (object.ID, error) { return object.ID{}, nil }
func (withoutGraph) Reach(object.ID) error                       { return nil }
func (withoutGraph) Everything() ([]object.ID, error)            { return nil, nil }
func (withoutGraph) IsShallow() bool                             { return false }
func (withoutGraph) MayHold(object.ID) bool                      { return true }
func (withoutGraph) Branch() (string, error)                     { return "", nil }
