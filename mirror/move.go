package mirror

import (
	"errors"
	"iter"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Move is all that a plan needs beyond its input. The pin goes to the input's upstream commit.
// Every field may be left out; the plan then says less, or leaves more to a person.
type Move struct {
	Pinned drift.Snapshot // Upstream at the old pin; the zero Snapshot if that is gone.
	Rewind bool           // Rewrite the pin even if no row changes.
	// LeftBehind holds, by upstream's path, the changes that only the old pin's release branch has. Each ends in the pin's file.
	LeftBehind map[string]threeway.Change
	// Repeats says that an earlier plan has made this very move, and a person is settling what that one asked.
	Repeats bool
	// Picked and Declined hold the commits that the baseline calls so,
	// and that the new commit has in its history. Declined has the oldest first.
	Picked, Declined []Commit
	// DeclinedElsewhere holds the other declined commits. The same change may come by another branch.
	DeclinedElsewhere []Commit
	// Earlier yields the upstream's config, with its patch files, as our own commits had it, newest first.
	Earlier iter.Seq[*drift.Scope]
	History History
	// Siblings holds the other upstreams of the same repository that are synced along. Code can move from their files to ours.
	Siblings []drift.Input
	// Chain, if set, spares a pick the comparison of all paths. Its input must then be the outcome of the last pick with that chain.
	Chain *Chain

	// Format runs a formatter on the content of a downstream path.
	Format func(formatter *drift.Formatter, path string, content []byte) ([]byte, error)
	// Outputs holds what the generators have made, by downstream path.
	Outputs map[string]Output
	// Prove runs a generator, to see whether it makes the files that we hold. Without it, no unproved one is replaced.
	Prove Prover
	// PastInputs returns upstream's versions from the pin backwards, in which a row that is behind the pin can find its generator's inputs.
	PastInputs func() ([]drift.Snapshot, error)
	// ConflictStyle returns git's merge.conflictStyle. It is asked only where a file gets markers.
	ConflictStyle func() (string, error)
	// MarkerSize returns git's conflict-marker-size for one of our paths, or 0. It is asked only where a file gets markers.
	MarkerSize func(path string) (int, error)
}

// Output is a file that a generator has made, or the reason why it has not.
type Output struct {
	drift.Blob
	Failure error
}

// Commit is one upstream commit that is no merge.
type Commit struct {
	ID            baseline.ID
	Subject       string
	Before, After drift.Snapshot // Upstream at its parent, and at itself.
	InPin         bool           // The baseline's pin has it in its history.
	// Copies holds our paths, by upstream's path in the commit, as history links them through renames. It may be nil.
	Copies map[string][]string
}

// String returns the commit's short id and its subject.
func (c *Commit) String() string { return object.Short(c.ID) + " " + quote.Always(c.Subject) }

// History answers a plan's questions about upstream's past, up to the input's commit.
type History interface {
	// Noted returns the commits that the baseline calls picked and declined, wherever they lie.
	Noted() (picked, declined []Commit, err error)
	// Alone returns those of some commits that upstream has, without fetching their history. Each counts as in the pin.
	Alone(ids []baseline.ID) ([]Commit, error)
	// BeforeDeletion returns upstream as it was just before it deleted a file that the pin no longer has, or the zero Snapshot.
	BeforeDeletion(source string) (drift.Snapshot, error)
	// Picked returns what a commit, given by its abbreviated id, does to the original of one of our paths.
	// Its ID is zero if upstream has no such commit.
	Picked(commit, path string) (FileChange, error)
	// Ahead returns what the commits since the pin do to some upstream files, oldest first.
	// If the input is at the pin, they are those of the ref that the config follows.
	Ahead(sources []string) ([]FileChange, error)
	// Unreleased returns what upstream's default branch has done to some files since the input's commit, oldest first.
	// It is nothing unless the config follows releases.
	Unreleased(sources []string) ([]FileChange, error)
	// Behind returns what the commits up to the pin do to some upstream files after a version of each, oldest first.
	Behind(bases map[string]drift.File) ([]FileChange, error)
	// Former returns the paths of those edits that bring back a state which upstream or one of our own commits once had.
	Former(edits []Edit) ([]string, error)
	// PassedOver returns the changes since some paths' merge bases that the copies in a plan's outcome lack, oldest first.
	// It fails with [ErrUnlisted] if a merge base is no longer in the history.
	PassedOver(paths []drift.Path, outcome drift.Input) ([]Lost, error)
	// Undone returns the changes that the old copies of some edits had, and the new ones do not.
	Undone(edits []Edit) ([]Lost, error)
	// Prerequisites returns the earlier commits that our copy of a file lacks, and that one of some picks builds on. Oldest first.
	Prerequisites(path string, pick *Commit, picks []Commit) ([]Commit, error)
}

// FileChange is what one commit does to one upstream file. Either version may be absent.
type FileChange struct {
	ID            baseline.ID
	Subject       string
	Source        string
	Before, After drift.File
	InPin         bool
}

// ErrUnlisted marks commits that a [History] cannot list.
var ErrUnlisted = errors.New("cannot be listed")

// Edit is a copy that gets a new record because we have changed it.
type Edit struct {
	Source   string
	Old, New baseline.Record
}

// Lost is what one upstream commit did to one file, and our copy lacks.
type Lost struct {
	Path   string      // Ours.
	Commit baseline.ID // Zero where releases stand in for commits.
	Source string      // Upstream's path in that commit.
	Delta  threeway.Delta
}
