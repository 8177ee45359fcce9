// Package mirror plans the upkeep of copies, as values: [Sync], [Pick], [Refresh]
// and [Record] each return a finished [Plan]. Start with [Sync].
//
// All of them work from the rule of package drift, so they cannot disagree with the gate.
// This package touches no disk, network or clock, and gives no verdict. What it needs
// beyond two snapshots and a baseline, such as upstream's history, comes in through a [Move].
package mirror

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Action is what a plan does with one path.
type Action string

// The actions.
const (
	Copy       Action = "copy"
	Add        Action = "add"
	Delete     Action = "delete"
	ChangeMode Action = "mode"
	ChangeType Action = "type"
	Rename     Action = "rename"
	Merge      Action = "merge"
	Conflict   Action = "conflict"
	Generate   Action = "generate" // A generator must run. The step is open unless [Move.Outputs] has its file.
	UpdateRow  Action = "row"      // Only the baseline changes.
	Leave      Action = "left"     // Nothing changes.
)

// Step is the part of a plan that concerns one path.
type Step struct {
	Path   string
	From   string // The earlier path, if upstream renamed the file.
	Action Action
	Causes []cause.Cause // Why. [Step.Detail] and [Step.Next] word them.

	Open    bool           // A person has yet to decide; the path is red until then.
	Missing threeway.Delta // What upstream changed and our copy lacks, where that matters.

	OldBranchHad threeway.Delta // What only the old pin's release branch has changed.

	Commit     baseline.ID      // In a pick: the last commit that concerns the path.
	PickReason baseline.Reasons // In a pick: what the row is to say of that commit.

	Writes  bool       // File replaces what is at Path, and From is removed.
	File    drift.File // Absent for a deletion.
	Content []byte     // File's bytes, if neither repository has them.
	// Records take the place of those that the baseline has for their paths.
	Records []baseline.Record

	Against   *drift.File      // Upstream's file, as it was planned with. A resolution answers for no later one.
	Sides     *threeway.Sides  // Of the conflict that is open, or that a chosen side settles.
	Proposals []merge.Proposal // What File has in place of markers.
	Proposed  bool             // No markers are left, so a person may accept File as it is.

	// WantsMapFrom is an upstream file that a person has chosen to take at Path. The step stays open until the config maps it there.
	WantsMapFrom string

	// Disposable is uncommitted content that the step may replace: an earlier sync's conflict markers.
	Disposable drift.File
	// Recorded is the copy that the new row names, if File has edits beyond it. No commit will hold it, so it must be stored.
	Recorded drift.Blob

	occupied  bool          // We hold a file at Path already.
	overruled []baseline.ID // Declined commits that our copy has all the same.
	patches   patchChanges
}

// Subject returns what words the step's causes.
func (s *Step) Subject() cause.Subject {
	return cause.Subject{Path: s.Path, Pick: s.PickReason.String()}
}

// Detail says why, in a few words.
func (s *Step) Detail() string {
	what, _ := s.Subject().Words(s.Causes...)
	return what
}

// Next says what a person can do, or is "".
func (s *Step) Next() string {
	_, next := s.Subject().Words(s.Causes...)
	return next
}

// Edits returns the step's changes to files.
func (s *Step) Edits() []object.Edit {
	if !s.Writes {
		return nil
	}
	edits := []object.Edit{{Path: s.Path, File: s.File, Content: s.Content}}
	if s.From != "" {
		edits = append(edits, object.Edit{Path: s.From})
	}
	return edits
}

func (s *Step) because(causes ...cause.Cause) { s.Causes = append(s.Causes, causes...) }

func (s *Step) write(file drift.Blob) { s.Writes, s.File, s.Content = true, file.File, file.Content }

// setRecord gives the step's path a record, and takes away that of its earlier name.
func (s *Step) setRecord(record baseline.Record) {
	record.Path = s.Path
	s.Records = []baseline.Record{record}
	if s.From != "" {
		s.Records = append(s.Records, baseline.NoRecord(s.From))
	}
}

// Plan is a change to the downstream that has not been made yet.
type Plan struct {
	Steps      []Step             // In the order of their paths.
	Notes      []string           // What a person should know, as sentences.
	Relicensed []string           // Each way in which upstream's licence becomes another one, as a sentence.
	Baseline   *baseline.Baseline // The new baseline, or nil if the file stays as it is.
}

// NewPlan gathers some steps, and the baseline that their records make of an earlier one.
func NewPlan(rows *baseline.Baseline, steps []Step) Plan {
	plan := Plan{Steps: slices.Clone(steps)}
	sortSteps(plan.Steps)
	records := make([]baseline.Record, 0, len(steps))
	for i := range plan.Steps {
		records = append(records, plan.Steps[i].Records...)
	}
	if next, changed := rows.WithRecords(records...); changed {
		plan.Baseline = next
	}
	return plan
}

func sortSteps(steps []Step) {
	slices.SortStableFunc(steps, func(a, b Step) int { return strings.Compare(a.Path, b.Path) })
}

// Edits returns the plan's changes to files.
func (p *Plan) Edits() []object.Edit {
	var edits []object.Edit
	for i := range p.Steps {
		edits = append(edits, p.Steps[i].Edits()...)
	}
	return edits
}

// Open returns the steps that wait for a person.
func (p *Plan) Open() []Step {
	var open []Step
	for i := range p.Steps {
		if p.Steps[i].Open {
			open = append(open, p.Steps[i])
		}
	}
	return open
}

// Outcome returns the input as it will be once the plan is carried out, for the gate to judge.
func (p *Plan) Outcome(in drift.Input) (drift.Input, error) {
	in, err := p.applied(in)
	if err != nil {
		return in, err
	}
	in.Downstream.Store = object.Either(in.Downstream.Store, in.Upstream.Store)
	in.Scope, err = p.ScopeAfter(in.Scope)
	return in, err
}

// applied is Outcome for a plan that changes no patch file, and a downstream that can already read upstream's blobs.
func (p *Plan) applied(in drift.Input) (_ drift.Input, err error) {
	in.Baseline = cmp.Or(p.Baseline, in.Baseline)
	in.Downstream, err = in.Downstream.With(p.Edits()...)
	return in, err
}

// then returns one plan that does what p does, and then what next does. Next was made for p's outcome.
func (p *Plan) then(next Plan) Plan {
	next.Notes = slices.Concat(p.Notes, next.Notes)
	next.Relicensed = slices.Concat(p.Relicensed, next.Relicensed)
	next.Baseline = cmp.Or(next.Baseline, p.Baseline)
	if len(p.Steps) == 0 {
		return next
	}
	steps, made := map[string]Step{}, map[object.ID][]byte{}
	for _, step := range p.Steps {
		steps[step.Path] = step
		if step.Content != nil {
			made[step.File.Blob] = step.Content
		}
	}
	for _, step := range next.Steps {
		if step.Writes && step.Content == nil {
			step.Content = made[step.File.Blob]
		}
		supersede(steps, step)
	}
	next.Steps = slices.Collect(maps.Values(steps))
	sortSteps(next.Steps)
	for i := range next.Steps {
		if step := &next.Steps[i]; step.Writes && steps[step.From].Writes {
			step.From = "" // Another file has taken the old name, and must stay.
		}
	}
	return next
}

// supersede puts a later step in place of the earlier one for its file, and keeps what that one wrote.
func supersede(steps map[string]Step, step Step) {
	earlier, found := steps[step.Path]
	if step.Writes && step.From != "" {
		earlier, found = steps[step.From]
		delete(steps, step.From)
	}
	if found && earlier.Writes {
		step.From = cmp.Or(earlier.From, step.From)
		if !step.Writes {
			step.Writes, step.File, step.Content = true, earlier.File, earlier.Content
		}
		// The first step names the two, unless the second needs a person or deletes the file.
		firstSaysMore := step.Action == UpdateRow || earlier.Action == Add
		if firstSaysMore && !step.Open && step.File.Exists() {
			step.Action = earlier.Action
		}
	}
	steps[step.Path] = step
}
