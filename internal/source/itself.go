package source

import (
	"fmt"
	"slices"
	"sync"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
)

// Itself returns the downstream as its own upstream. Its one version is the snapshot that is judged,
// and its id is [NoPin], since any commit could be lost in a squash merge.
// The snapshot is based on head, a commit of the downstream's history.
func Itself(snapshot object.Snapshot, downstream history.History, head history.Commit) Source {
	return itself{snapshot: snapshot, downstream: downstream, head: head, listed: &sync.Map{}}
}

// NoPin returns the id of all zeros, by which git too means no commit.
func NoPin(format object.Format) object.ID { return object.FromBytes(make([]byte, format)) }

// IsNoPin reports whether an id is [NoPin].
func IsNoPin(id object.ID) bool { return !id.IsZero() && id == NoPin(object.FormatOf(id)) }

type itself struct {
	withoutGraph
	withoutReleases
	snapshot   object.Snapshot
	downstream history.History
	head       history.Commit
	listed     *sync.Map // The parents of the commits that Log has returned.
}

func (i itself) Resolve(revision string) (history.Commit, error) {
	if id := NoPin(i.snapshot.Format); revision == "HEAD" || revision == id.String() {
		return i.Commit(id)
	}
	return history.Commit{}, fmt.Errorf("%w: under same_repository the originals are those of the snapshot that is checked; name a commit with check --rev", git.ErrNoRevision)
}

func (i itself) Tip(ref string) (history.Commit, error) { return i.Resolve(ref) }

func (i itself) Commit(id object.ID) (history.Commit, error) {
	if _, isListed := i.listed.Load(id); isListed && !IsNoPin(id) {
		return i.downstream.Commit(id)
	}
	if !IsNoPin(id) {
		return history.Commit{}, fmt.Errorf("%w: same_repository takes no pin; run driftgate init --redo", git.ErrNoRevision)
	}
	return history.Commit{ID: id, Snapshot: i.snapshot}, nil
}

func (i itself) Pinned(pin object.ID, release baseline.Archive) (history.Commit, error) {
	return pinnedCommit(i, pin, release)
}

// Log lets the downstream's commits stand in, with the snapshot as one more after them.
func (i itself) Log(query history.Query) ([]*history.Commit, error) {
	if query.StandIns&history.OwnCommits == 0 || i.head.ID.IsZero() {
		return nil, nil
	}
	query.From, query.Walk = []object.ID{i.head.ID}, history.FirstParents
	commits, err := i.downstream.Log(query)
	if err != nil {
		return nil, err
	}
	uncommitted := &history.Commit{ID: NoPin(i.snapshot.Format), Snapshot: i.snapshot, Parents: query.From}
	if err := fillChanges(uncommitted, i.head.Snapshot, query); err != nil {
		return nil, err
	}
	commits = slices.Insert(commits, 0, uncommitted)
	for _, commit := range commits {
		commit.StandIn = true
		i.listed.Store(commit.FirstParent(), true)
	}
	return commits, nil
}

func (itself) NeedCommits() error {
	return fmt.Errorf("a copy within the repository %w of its own; git log on its original shows the commits", ErrNoHistory)
}

func (i itself) ForDownstream(commit history.Commit) Source {
	return Itself(commit.Snapshot, i.downstream, commit)
}

func (i itself) JudgeMove(move Move) (MoveVerdict, error) { return judgeByVersions(i, move) }

func (itself) IsAncestor(a, b object.ID) (bool, error)     { return a == b, nil }
func (itself) Tags() ([]string, error)                     { return nil, nil }
func (itself) DateTags([]string) map[string]history.Commit { return nil }
func (itself) Close()                                      {}
func (itself) String() string                              { return "this repository" }
