package audit

import (
	"slices"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Mend is how a copy gets a fix. It is zero if there is no way, or no need.
type Mend struct {
	Pick []object.ID // These commits, oldest first.
	Sync bool
	Ref  string // What to sync to, if the tracked ref lacks the fix.
}

// MendCommand returns the command that gets an advisory's fix, or "". It is safe to paste into a shell.
func (r *Result) MendCommand(u *Upstream, a *Advisory) string {
	switch mend := a.Mend; {
	case len(mend.Pick) > 0:
		command := "driftgate pick"
		for _, id := range mend.Pick {
			command += " " + object.Short(id)
		}
		return command + r.NameFlag(u)
	case mend.Ref != "":
		return "driftgate sync --ref " + quote.LogArgument(mend.Ref) + r.NameFlag(u)
	case mend.Sync:
		return "driftgate sync" + r.NameFlag(u)
	}
	return ""
}

// NameFlag returns what a command needs after it to be about one upstream.
func (r *Result) NameFlag(u *Upstream) string {
	if !r.several {
		return ""
	}
	return " --name " + quote.LogArgument(u.Name)
}

// picking mends a copy with the commits that it lacks. A merge cannot be picked, so that takes a sync.
func (s *subject) picking(lacking []object.ID) Mend {
	if slices.ContainsFunc(lacking, func(id object.ID) bool { return len(s.entry(id).Parents) > 1 }) {
		return s.syncingTo(lacking[len(lacking)-1])
	}
	return Mend{Pick: lacking}
}

// syncingTo mends a copy by moving the pin past a commit. That brings nothing back which the pin already has.
func (s *subject) syncingTo(commit object.ID) Mend {
	switch {
	case s.contains(s.pin, commit):
		return Mend{}
	case s.contains(s.Commit, commit):
		return Mend{Sync: true}
	case len(s.tagsOf[commit]) > 0:
		return Mend{Sync: true, Ref: s.tagsOf[commit][0]}
	}
	return Mend{Sync: true, Ref: commit.String()}
}

// wouldGain reports whether picking a fix could bring our files any of it. It cannot reach code that upstream has moved, or get past a transform.
func (c *copied) wouldGain(fix object.ID) bool {
	has := c.has(fix)
	getsThrough := func(path string) bool { return !c.undone[edit{fix, path}] }
	return has.state != changes.Carried && slices.ContainsFunc(has.paths, getsThrough)
}
