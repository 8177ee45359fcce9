// Package review audits a change to the downstream, as the reviewer of a sync would.
package review

import (
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/mirror"
)

// Result is the verdict on HEAD, with an audit for each upstream that could be judged.
type Result struct {
	gate.Result
	Base   string // The merge base's commit id.
	Audits map[string]*Audit
}

// Audit is a [mirror.Audit] with what history adds to it.
type Audit struct {
	mirror.Audit
	Commits   []git.LogEntry // Upstream's, between the two pins, that touch our files; newest first.
	Picks     []Pick
	BaseMoved []string // Files in scope that the base branch has changed since the merge base.

	editedUnderCommits []string
}
