package git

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
		return fmt.Errorf("pushing %s to %s failed: %w", quote.Path(branch), rm, explainPush(out, err))
	}
	// The server has the commit now, so the cache may answer for it.
	return rm.locked(rm.folder(), rm.cache.git("update-ref", "refs/driftgate/"+commit.String(), commit.String()).run)
}

// explainPush puts the server's reason first. Git prints it among the refs, and a hook's own words on standard error.
func explainPush(refs string, err error) error {
	for line := range strings.Lines(refs) {
		if _, reason, refused := strings.Cut(line, "[remote rejected] "); refused {
			reason = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(reason), "("), ")")
			return fmt.Errorf("the server refused it: %s (%w); %s", quote.Line(Redact(reason)), err, cureOfRefusal(reason))
		}
	}
	if gitSaid(err, "returned error: 403", "returned error: 401", "Authentication failed") {
		return fmt.Errorf("%w; give the account the right to write to the repository", err)
	}
	return fmt.Errorf("%w; the next run tries again", err)
}

func cureOfRefusal(reason string) string {
	if strings.Contains(reason, "workflow") {
		return "the sync changes a GitHub workflow, so give the token or the App the permission for workflows"
	}
	return "let this account's commits on that branch pass the rule, or run driftgate sync by hand"
}
