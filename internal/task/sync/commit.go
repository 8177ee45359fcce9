package sync

import (
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/check"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

func (r *run) message() (string, error) {
	var all []carried
	for _, u := range r.Upstreams {
		if !u.hasWork() {
			continue
		}
		brought, err := u.carriedSince(u.uncommitted.pin)
		if err != nil {
			return "", err
		}
		all = append(all, brought)
	}
	return message(all), nil
}

func (r *run) commit(message string) error {
	own, err := r.ownFiles()
	if err != nil {
		return err
	}
	made, meant, err := r.transaction.Commit(slices.Concat(own, r.earlier), message, r.Messages)
	if err != nil {
		return err
	}
	r.Result.Commit = made.ID
	r.noteWhatIsLeftOut()
	if made.Root == meant.Root {
		return nil
	}
	r.Notes = append(r.Notes, "A hook changed the commit, so the gate judged it again.")
	return r.judgePlans(func(u *Upstream) check.Planned {
		in := u.Input
		in.Downstream = made.Snapshot
		return check.Planned{Input: in, Plan: &mirror.Plan{Baseline: u.Plan.Baseline}}
	})
}

// ownFiles returns driftgate's own files as git would store them, where HEAD does not have them so
// and the sync has not written them. A commit without them would not be green in a fresh clone.
func (r *run) ownFiles() ([]object.Edit, error) {
	paths := r.w.OwnFiles()
	for _, u := range r.Upstreams {
		if u.Plan.Baseline == nil {
			paths = append(paths, u.Scope.Baseline)
		}
	}
	var changes []gitrepo.Change
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		changed, err := differsFromHead(r.w, path, r.status)
		if err != nil {
			return nil, err
		}
		if committed, _ := r.w.Head.File(path); changed {
			changes = append(changes, gitrepo.Change{Path: path, Index: committed, Unstaged: true})
		}
	}
	return r.w.Repo.AsAdded(changes)
}

// noteWhatIsLeftOut warns that a check of the working tree can differ from the verdict on the commit.
func (r *run) noteWhatIsLeftOut() {
	committed := r.synced()
	var left []string
	for _, change := range r.status.Changes {
		if _, isCommitted := committed[change.Path]; !isCommitted && r.isCopy(change.Path) {
			left = append(left, change.Path)
		}
	}
	if len(left) > 0 {
		r.Notes = append(r.Notes, "Your uncommitted changes in scope are not in the commit, and driftgate check will judge them: "+quote.List(left)+".")
	}
}

// isCopy reports whether a path is in a scope, and is none of driftgate's own files.
func (r *run) isCopy(path string) bool {
	isOwn := slices.Contains(r.w.OwnFiles(), path) || slices.ContainsFunc(r.w.AllScopes, func(scope *drift.Scope) bool { return scope.Baseline == path })
	return !isOwn && slices.ContainsFunc(r.Upstreams, func(u *Upstream) bool { return u.Scope.Matches(path) })
}
