package git

import (
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
)

// Listing is what a server's names stood for at one moment. Remotes of the same URL can share one.
type Listing struct {
	refs map[string]object.ID
	head string
}

// Branch returns a branch's tip, or the zero ID if there is no such branch.
func (l Listing) Branch(name string) object.ID { return l.refs["refs/heads/"+name] }

// List asks the server again, and goes by its answer from then on.
func (rm *Remote) List() (Listing, error) {
	rm.refs = nil
	refs, err := rm.Refs()
	return Listing{refs, rm.head}, err
}

// Assume goes by another Remote's listing in place of asking the server.
func (rm *Remote) Assume(l Listing) { rm.refs, rm.head = l.refs, l.head }

// BranchesStarting returns the names of the branches that start with prefix, sorted.
func (l Listing) BranchesStarting(prefix string) (names []string) {
	for full := range l.refs {
		if name, isBranch := strings.CutPrefix(full, "refs/heads/"); isBranch && strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
