// Package review audits a change to the downstream, as the reviewer of a sync would. Start with [Run].
// [Compare] is the part that needs only the two sides, and no history.
package review

import (
	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/licence"
	"github.com/driftgate/driftgate/internal/needs"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/mirror"
)

// Outcome says what became of one upstream change.
type Outcome string

// The outcomes.
const (
	Mirrored    Outcome = "mirrored"    // Our copy equals upstream's.
	Merged      Outcome = "merged"      // Our copy provably contains upstream's change, and our earlier edits.
	HandMerged  Outcome = "hand-merged" // Our copy changed, but not provably.
	Recorded    Outcome = "recorded"    // Not carried, with a new or changed reason, or omitted.
	Regenerated Outcome = "generated"   // The row says that a generator made our file from the new inputs. No review runs it.
	Behind      Outcome = "behind"      // The row was not advanced, and is red.
	Unexplained Outcome = "unexplained" // The row advanced, but neither our copy nor the reason changed.
)

// The kinds of finding that only a review makes.
const (
	UnexplainedRow drift.Kind = "unexplained"
	FrozenChanged  drift.Kind = "frozen"
)

// Change is a file that upstream changed, and its outcome.
type Change struct {
	Path    string
	From    string // The earlier path, if upstream renamed it.
	Outcome Outcome
	Reason  string         // The row's.
	Missing threeway.Delta // What upstream changed and our copy lacks.
}

// Audit is what a change to the downstream does to the copies of one upstream.
type Audit struct {
	Adoption       bool // The base has no version 1 baseline for this upstream.
	OldPin, NewPin baseline.ID
	Changes        []Change
	LeftOut        []needs.Need        // Files that the copies have come to need, and that we do not hold.
	Relicensed     []string            // As in a plan, for all that the change brings in.
	Weakenings     []string            // Each way in which the gate now sees less, as a sentence.
	Added          []baseline.Row      // Divergences that are new, or have a new kind or reason.
	GivenUp        []baseline.Row      // Divergences that the base had.
	Replaced       []baseline.Row      // Rows of the base that stay divergences and lose a reason; Reason holds what they lose.
	Declined       []baseline.Declined // Those that the base did not have.
	Unreviewed     []string            // New rows of that kind.
	Frozen         []string            // Changed files that the base's config has frozen.
	Inherited      []string            // Paths whose finding the base already had.

	// The rest is what history adds.
	OldRelease, NewRelease source.Release // What the pins are, if they are releases.

	Commits   []*history.Commit // Upstream's, between the two pins, that touch our files; newest first.
	Picks     []Pick
	BaseMoved []string // Files in scope that the base branch has changed since the merge base.

	editedUnderCommits []string
	arrivals           []licence.Arrival
	heldDeclined       []mirror.Step
}

// Result is the verdict on HEAD, with an audit for each upstream that could be judged.
type Result struct {
	gate.Result
	Base   string // The merge base's commit id.
	Audits map[string]*Audit
}
