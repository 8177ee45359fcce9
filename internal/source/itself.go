package source

import (
	"errors"
	"fmt"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
)

// ErrNoHistory marks a source that has only snapshots.
var ErrNoHistory = errors.New("has no history")

// Itself returns the downstream as its own upstream. Its one version is the snapshot that is judged,
// and its id is [NoPin], since any commit could be lost in a squash merge.
func Itself(snapshot object.Snapshot) Source { return itself{snapshot} }

// NoPin returns the id of all zeros, by which git too means no commit.
func NoPin(format object.Format) object.ID { return object.FromBytes(make([]byte, format)) }

// IsNoPin reports whether an id is [NoPin].
func IsNoPin(id object.ID) bool { return !id.IsZero() && id == NoPin(object.FormatOf(id)) }

type itself struct{ snapshot object.Snapshot }

func (i itself) Resolve(revision string) (git.Commit, error) {
	if id := NoPin(i.snapshot.Format); revision == "HEAD" || revision == id.String() {
		return i.Commit(id)
	}
	return git.Commit{}, fmt.Errorf("%w: under same_repository the originals are those of the snapshot that is judged; name a commit with check --rev", git.ErrNoRevision)
}

func (i itself) Commit(id object.ID) (git.Commit, error) {
	if !IsNoPin(id) {
		return git.Commit{}, fmt.Errorf("%w: same_repository takes no pin; run driftgate init --redo", git.ErrNoRevision)
	}
	return git.Commit{ID: id, Snapshot: i.snapshot}, nil
}

func (itself) History() (History, error) {
	return nil, fmt.Errorf("a copy within the repository %w of its own; git log on its original shows the commits", ErrNoHistory)
}

func (itself) Tags() ([]string, error)                { return nil, nil }
func (itself) DateTags([]string) map[string]git.Dated { return nil }
func (itself) Branch() (string, error)                { return "", nil }
func (itself) Close()                                 {}
func (itself) String() string                         { return "this repository" }
