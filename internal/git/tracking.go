package git

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Tip is Resolve for a ref that is followed. In a clone, a branch is as new as its remote-tracking
// branch, which is all that a fetch moves. A full name such as refs/heads/main stands for itself alone.
func (r *Repo) Tip(revision string) (history.Commit, error) {
	local, err := r.Resolve(revision)
	if err != nil {
		return local, err
	}
	branch, err := r.branchNamed(revision)
	if err != nil {
		return local, err
	}
	tracking := r.trackingRef(branch)
	fetched, err := r.ref(tracking)
	if err == nil && fetched.IsZero() && revision == "HEAD" && !r.HeadIsNamed {
		tracking = r.standInForHead(branch, local.ID)
		fetched, err = r.ref(tracking)
	}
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

// standInForHead returns the remote-tracking branch for a HEAD that has none of its own, or "". On a scratch branch, that is origin's
// default. Detached at the tip of a branch, it is that branch's. At a tag or any other commit, HEAD was put there on purpose.
func (r *Repo) standInForHead(branch string, head object.ID) string {
	if branch != "" {
		if !r.remotes["origin"] {
			return ""
		}
		return "refs/remotes/origin/HEAD"
	}
	for _, name := range slices.Sorted(maps.Keys(r.branches)) {
		tip, _ := r.ref("refs/heads/" + name) // A damaged branch is not the one that is followed.
		if fetched, _ := r.ref(r.trackingRef(name)); tip == head && fetched != head && !r.isTagged(head) {
			return r.trackingRef(name)
		}
	}
	return ""
}

func (r *Repo) isTagged(id object.ID) bool {
	names, _ := r.Tags() // Tags that cannot be read excuse nothing.
	return slices.ContainsFunc(slices.Collect(maps.Values(r.DateTags(names))), func(c history.Commit) bool { return c.ID == id })
}

// trackingRef returns the remote-tracking branch that a branch may have, or "".
func (r *Repo) trackingRef(branch string) string {
	options := r.branches[branch]
	remote := cmp.Or(options.Get("remote"), "origin")
	if branch == "" || !r.remotes[remote] {
		return "" // No fetch moves such a ref: a mirror has it from the repository that it copied.
	}
	merged := strings.TrimPrefix(options.Get("merge"), "refs/heads/")
	return "refs/remotes/" + remote + "/" + cmp.Or(merged, branch)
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
