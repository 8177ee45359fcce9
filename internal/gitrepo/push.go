package gitrepo

import (
	"errors"
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// ErrMoved marks a branch that is no longer where it was seen.
var ErrMoved = errors.New("moved in the meantime")

// Push points a branch at a commit of the cache, but only if the server still
// has the branch at inspected. The zero ID stands for no such branch.
func (rm *Remote) Push(commit object.ID, branch string, inspected object.ID) error {
	ref := "refs/heads/" + branch
	lease := "--force-with-lease=" + ref + ":"
	if !inspected.IsZero() {
		lease += inspected.String()
	}
	// The cache lacks most blobs. Git would need them for a thin pack, or to
	// send all history where it knows none of the server's tips and does not negotiate.
	out, err := rm.online(rm.cache.git("push", "--porcelain", "--no-thin", "--no-follow-tags", "--no-signed", "--recurse-submodules=no",
		lease, "--", remoteName, commit.String()+":"+ref).set("push.negotiate", "true"))
	switch {
	case err != nil && strings.Contains(out, "(stale info)"):
		return fmt.Errorf("%s %w", quote.Path(branch), ErrMoved)
	case err != nil:
		return fmt.Errorf("pushing %s to %s failed (%w); check that the account may write to that branch", quote.Path(branch), rm, err)
	}
	// The server has the commit now, so the cache may answer for it.
	return rm.locked(rm.folder(), rm.cache.git("update-ref", "refs/driftgate/"+commit.String(), commit.String()).run)
}
