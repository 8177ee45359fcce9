package visit

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
)

// HasQueuedEntries reports whether a merge queue waits for a status. It asks only git, which costs nothing of the API's limit.
func (s *Site) HasQueuedEntries(ctx context.Context, repo forge.Repo) (bool, error) {
	self, err := s.Forge.Identity(ctx)
	if err != nil {
		return false, err
	}
	remote, err := git.OpenRemote(ctx, repo.CloneURL, s.access(self, true), true, &git.TreeCache{})
	if err != nil {
		return false, err
	}
	defer remote.Close()
	listed, err := remote.List()
	return len(listed.BranchesStarting(queuePrefix)) > 0, err
}

// GateQueue is the part of a visit that gives the entries of a repository's merge queues their statuses.
func (s *Site) GateQueue(ctx context.Context, repo forge.Repo, asked time.Time) error {
	d, err := s.open(ctx, repo, asked)
	if err != nil {
		return err
	}
	defer d.close()
	if configured, err := someHaveConfig([]history.Commit{d.main}); !configured {
		return err
	}
	pulls, err := d.listPulls(ctx) // One of them may have an entry's commit, and the worse review counts.
	if err != nil {
		return err
	}
	candidates, failures := d.candidatesOf(pulls.all)
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return !c.pulls[0].Head.Queued })
	return errors.Join(append(failures, d.gateAll(ctx, candidates))...)
}

const queuePrefix = "gh-readonly-queue/"

var queueBranch = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^` + queuePrefix + `(.+)/pr-(\d+)-([0-9a-f]+)$`)
})

// queued returns the entries of GitHub's merge queues, each as a pull request from the queue's
// branch. GitHub asks that commit for the required statuses, and not the pull request's head.
func (d *downstream) queued() (entries []forge.Pull) {
	branches := d.listed.BranchesStarting(queuePrefix)
	for _, branch := range branches {
		parts := queueBranch().FindStringSubmatch(branch)
		if parts == nil || d.tip(parts[1]).IsZero() {
			continue // Nothing merges it.
		}
		number, _ := strconv.Atoi(parts[2]) // It only names the entry in messages.
		entry := forge.Pull{
			Number: number, Base: parts[1], WebURL: d.WebURL + "/queue/" + parts[1],
			Head: forge.Head{Branch: branch, SameRepo: true, Queued: true},
		}
		entries = append(entries, entry)
		// The name ends with the commit that it is built on. If that is another entry, its freezes will bind this one.
		isAhead := func(other string) bool { return other != branch && d.tip(other).String() == parts[3] }
		if i := slices.IndexFunc(branches, isAhead); i >= 0 {
			entry.Base = branches[i]
			entries = append(entries, entry)
		}
	}
	return entries
}
