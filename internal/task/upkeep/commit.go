package upkeep

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
)

// message returns the message of the job's commit.
func (j *job) message() (git.Message, error) {
	if j.pick != nil {
		return j.pick.message(), nil
	}
	var all []carried
	for _, u := range j.result.Upstreams {
		if !u.hasWork() {
			continue
		}
		brought, err := u.carriedSince(u.pending.Committed.Pin())
		if err != nil {
			return git.Message{}, err
		}
		all = append(all, brought)
	}
	return git.Message{Text: message(all)}, nil
}

// commit commits the draft and nothing else that is staged. Planned is the tree that the gate judged.
func (j *job) commit(d *draft, transaction *worktree.Transaction, planned drift.Snapshot, message git.Message) error {
	made, beside, err := transaction.Commit(slices.Concat(d.own, d.earlier), message, j.Messages)
	if err != nil {
		return err
	}
	j.result.Commit = made.ID
	for _, u := range j.result.Upstreams {
		if err := u.pending.Finish(made); err != nil {
			return err
		}
	}
	j.noteWhatIsLeftOut(d)
	if meant, err := planned.With(beside...); err != nil || made.Root == meant.Root {
		return err
	}
	j.result.Notes = append(j.result.Notes, "A hook changed the commit, so the gate checked it again.")
	return j.judgeCommit(made.ID)
}

// judgeCommit reads a commit afresh, since a hook can change the config and the baseline too.
func (j *job) judgeCommit(id object.ID) error {
	options := j.Workspace
	options.Rev = id.String()
	w, err := j.checkout.Workspace(options)
	if err != nil {
		return err
	}
	for _, u := range j.result.Upstreams {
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
func (j *job) noteWhatIsLeftOut(d *draft) {
	if len(j.status().Changes) == 0 {
		return
	}
	committed := d.files()
	var left []string
	for _, change := range j.status().Changes {
		if _, isCommitted := committed[change.Path]; !isCommitted && j.isCopy(change.Path) {
			left = append(left, change.Path)
		}
	}
	if len(left) > 0 {
		j.result.Notes = append(j.result.Notes, "Your uncommitted changes in scope are not in the commit, and driftgate check will check them: "+quote.List(left)+".")
	}
}
