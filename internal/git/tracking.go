package git

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Tip is Resolve for a ref that is followed. In a clone, a branch is as new as its remote-tracking
// branch, which is all that a fetch moves. A full name such as refs/heads/main stands for itself alone.
func (r *Repo) Tip(revision string) (history.Commit, error) {
	local, err := r.Resolve(revision)
	if err != nil {
		return local, err
	}
	tracking, err := r.trackingRef(revision)
	if err != nil {
		return local, err
	}
	fetched, err := r.ref(tracking)
	if err != nil || fetched.IsZero() || fetched == local.ID {
		return local, err
	}
	if isAhead, err := r.IsAncestor(fetched, local.ID); err != nil || isAhead {
		return local, err
	}
	isBehind, err := r.IsAncestor(local.ID, fetched)
	if err != nil {
		return local, err
	}
	if !isBehind {
		return local, fmt.Errorf("%s and %s have diverged in %s; merge them there, or give the full name of one as ref", quote.Always(revision), quote.Always(tracking), r)
	}
	return r.Commit(fetched)
}

// Tip is Resolve, since a server is asked for its own branches.
func (rm *Remote) Tip(revision string) (history.Commit, error) { return rm.Resolve(revision) }

// trackingRef returns the remote-tracking branch that HEAD or a branch's short name may have, or "".
func (r *Repo) trackingRef(revision string) (string, error) {
	branch, err := r.branchNamed(revision)
	if err != nil || branch == "" {
		return "", err
	}
	options := r.branches[branch]
	remote := cmp.Or(options.Get("remote"), "origin")
	if !r.remotes[remote] {
		return "", nil // No fetch moves such a ref: a mirror has it from the repository that it copied.
	}
	merged := strings.TrimPrefix(options.Get("merge"), "refs/heads/")
	return "refs/remotes/" + remote + "/" + cmp.Or(merged, branch), nil
}

// branchNamed returns the short name of the branch that a revision stands for, or "".
func (r *Repo) branchNamed(revision string) (string, error) {
	if revision != "HEAD" {
		id, err := r.ref("refs/heads/" + revision)
		if id.IsZero() {
			return "", err
		}
		return revision, nil
	}
	if r.reftable {
		full, err := r.Branch()
		return strings.TrimPrefix(full, "refs/heads/"), err
	}
	head, err := os.ReadFile(filepath.Join(r.GitDir, "HEAD"))
	if branch, isBranch := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/"); isBranch {
		return branch, nil
	}
	return "", err
}
