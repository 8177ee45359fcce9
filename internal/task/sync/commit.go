package sync

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

func (r *run) syncMessage() (git.Message, error) {
	var all []carried
	for _, u := range r.Upstreams {
		if !u.hasWork() {
			continue
		}
		brought, err := u.carriedSince(u.uncommitted.pin)
		if err != nil {
			return git.Message{}, err
		}
		all = append(all, brought)
	}
	return git.Message{Text: message(all)}, nil
}

func (r *run) commit(message git.Message) error {
	made, meant, err := r.transaction.Commit(slices.Concat(r.own, r.earlier), message, r.Messages)
	if err != nil {
		return err
	}
	r.Result.Commit = made.ID
	if err := r.forget(); err != nil {
		return err
	}
	r.noteWhatIsLeftOut()
	if made.Root == meant.Root {
		return nil
	}
	r.Notes = append(r.Notes, "A hook changed the commit, so the gate judged it again.")
	return r.judgeCommit(made.ID)
}

// judgeCommit reads a commit afresh, since a hook can change the config and the baseline too.
func (r *run) judgeCommit(id object.ID) error {
	options := r.Workspace
	options.Rev = id.String()
	w, err := r.checkout.Workspace(options)
	if err != nil {
		return err
	}
	for _, u := range r.Upstreams {
		i := slices.IndexFunc(w.Scopes, func(scope *drift.Scope) bool { return scope.Name == u.Scope.Name })
		if i < 0 {
			return fmt.Errorf("a hook took the upstream %s out of the commit's %s; look at it with git show", u.Scope.Name, drift.ConfigFile)
		}
		side, err := w.Load(w.Scopes[i])
		if err != nil {
			return w.About(u.Scope, err)
		}
		if u.Gate, _ = gate.Judge(side.Input); u.Gate.Err != nil {
			return w.About(u.Scope, u.Gate.Err)
		}
	}
	return nil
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
	isOwn := slices.Contains(r.w.OwnFiles(), path) || slices.ContainsFunc(r.w.AllScopes, func(scope *drift.Scope) bool {
		return scope.Baseline == path || slices.Contains(scope.Patches().OwnFiles(), path)
	})
	return !isOwn && slices.ContainsFunc(r.Upstreams, func(u *Upstream) bool { return u.Scope.Matches(path) })
}
