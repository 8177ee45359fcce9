// Package history is the past of an upstream, or of our own repository, in one form for every command.
// It holds the types and the algorithms, and reads nothing itself: git.Repo and each source.Source are a [History].
//
// Start with [History.Log], which lists commits. [Diff] says what changed between two trees, renames included.
// [Files] and [Follow] trace files through their renames, and [LogThroughMoves] lists commits wherever copied files go.
package history

import (
	"cmp"
	"time"

	"github.com/driftgate/driftgate/internal/object"
)

// History says how the versions of a repository came about. It reads only what it is asked for.
type History interface {
	// Commit returns a commit's ID and files. Its error is a git.ErrNoRevision if there is no such commit.
	Commit(id object.ID) (Commit, error)
	// Log lists commits, newest first. It reads no blob.
	Log(query Query) ([]*Commit, error)
	// IsAncestor reports whether a commit is, or is in the history of, another.
	IsAncestor(ancestor, descendant object.ID) (bool, error)
	// MergeBase returns the best common ancestor of two commits, or the zero ID if none is known.
	MergeBase(a, b object.ID) (object.ID, error)
	// Reach makes a commit's ancestors readable, where only the commit itself was fetched.
	Reach(id object.ID) error
	// Everything makes all branches and tags readable, and returns their ids.
	Everything() ([]object.ID, error)
	// IsShallow reports whether part of the history is cut off.
	IsShallow() bool
	// MayHold is false only if no commit has the blob.
	MayHold(blob object.ID) bool
}

// Commit is one version of a repository. Looking one up by its name or id gives only ID, the files and Parents;
// [History.Log] gives the rest.
type Commit struct {
	ID object.ID
	object.Snapshot

	Parents []object.ID
	Date    time.Time // The committer's.
	Author  string
	Email   string
	Subject string

	// These are set if the query asks for them.
	AuthorDate string // In the author's zone, as git reads it.
	Message    string
	Changes    []Change // A rename is a deletion and an addition here.

	// StandIn marks a version that is no commit of the upstream, so nobody can pick or decline it. See [StandIns].
	StandIn bool
	Release string // The version of the archive that stands in, if one does.
}

// IsMerge reports whether a commit has several parents.
func (c *Commit) IsMerge() bool { return len(c.Parents) > 1 }

// FirstParent returns the zero ID for a commit without parents.
func (c *Commit) FirstParent() object.ID {
	if len(c.Parents) == 0 {
		return object.ID{}
	}
	return c.Parents[0]
}

// Paths returns the path of each of the commit's Changes.
func (c *Commit) Paths() []string {
	var paths []string
	for i := range c.Changes {
		paths = append(paths, c.Changes[i].Path)
	}
	return paths
}

// Change is what became of one file. Before is absent if the file is new, and After if it was deleted.
type Change struct {
	Commit        *Commit // Nil in a comparison of two trees.
	Path          string
	RenamedFrom   string // "" unless the file had another path before.
	Before, After object.File
	// TakenFrom is the gone file whose code a new one has, where that is no rename: the file was split,
	// or another commit deletes it. Only [LogThroughMoves] sets it.
	TakenFrom string
	// PinnedAs is the name that the pin has for a file which a merged branch changes under an older one,
	// where the listing lacks that rename. Only [LogThroughMoves] sets it.
	PinnedAs string
}

// OldPath returns the file's path before the change.
func (c Change) OldPath() string { return cmp.Or(c.RenamedFrom, c.Path) }

// Query selects commits, and says how much to read of each.
type Query struct {
	From []object.ID // These commits and their ancestors,
	Not  []object.ID // without these and theirs.
	// Including adds these commits, and ends the listing where their lines of ancestors meet.
	// If After is set, the listing also goes back far enough to hold all that came after that commit,
	// and no further for the sake of those.
	Including []object.ID
	After     object.ID

	Walk  Walk
	Order Order
	Paths []string // Only the changes to these files or directories count.
	Grep  string   // Only commits whose message has a line that matches this extended regular expression.
	Since time.Time
	Limit int

	Changes  bool // Fill in each commit's Changes.
	Messages bool // Fill in Message and AuthorDate.
	StandIns StandIns
}

// Walk says which ancestors a query visits, and what it takes for the changes of a merge.
type Walk int

const (
	// Simplified is git's default: the commits that change the paths, without side branches whose changes
	// a merge dropped. A merge changes only the files that differ from every parent.
	Simplified Walk = iota
	// FullHistory is Simplified with those side branches.
	FullHistory
	// FirstParents takes the commits on the chain of first parents that change the paths.
	// A merge changes all that it brings in.
	FirstParents
	// EveryCommit takes all ancestors, also those that change none of the paths. A merge changes all that it brings in.
	EveryCommit
	// NoWalk takes just the commits of From, in that order.
	NoWalk
)

// Order says how a listing is sorted.
type Order int

const (
	// ByDate is the cheapest. A wrong clock can put a commit before its children.
	ByDate Order = iota
	// ChildrenFirst goes by date, but puts no commit before its children.
	ChildrenFirst
	// Topological puts no commit before its children, and keeps each branch together.
	Topological
)

// StandIns says what may take the place of commits for an upstream that has none. Without any, its Log is empty.
// Stand-ins form one line, which ends at the query's first From.
type StandIns int

const (
	// TaggedReleases are an archive and the last few that upstream's tags name before it.
	TaggedReleases StandIns = 1 << iota
	// PinnedReleases are the archives that the baseline was once pinned to. They come before the tagged ones.
	PinnedReleases
	// OwnCommits are our own commits and then the working tree, for originals that are in our repository.
	OwnCommits
)

// Before returns the files of a listed commit's first parent. There are none before a first commit.
func Before(h History, c *Commit) (object.Snapshot, error) {
	if len(c.Parents) == 0 {
		return object.Snapshot{Store: c.Store, Format: c.Format}, nil
	}
	parent, err := h.Commit(c.Parents[0])
	return parent.Snapshot, err
}

// Changing returns the ids of the commits that have Changes.
func Changing(commits []*Commit) (ids []object.ID) {
	for _, commit := range commits {
		if len(commit.Changes) > 0 {
			ids = append(ids, commit.ID)
		}
	}
	return ids
}

// MapPaths restates commits' changes under other paths, such as ours, and drops the commits that are left with none.
// It edits the commits.
func MapPaths(commits []*Commit, replace func(path string) []string) []*Commit {
	var kept []*Commit
	for _, commit := range commits {
		mapped := make([]Change, 0, len(commit.Changes))
		for _, change := range commit.Changes {
			for _, path := range replace(change.Path) {
				change.Path = path
				mapped = append(mapped, change)
			}
		}
		commit.Changes = mapped
		if len(mapped) > 0 {
			kept = append(kept, commit)
		}
	}
	return kept
}
