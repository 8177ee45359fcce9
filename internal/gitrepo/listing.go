package gitrepo

import (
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

// HasBranchStarting reports whether any branch's name starts with prefix.
func (l Listing) HasBranchStarting(prefix string) bool {
	for name := range l.refs {
		if strings.HasPrefix(name, "refs/heads/"+prefix) {
			return true
		}
	}
	return false
}
