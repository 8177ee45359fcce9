package commits

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/deferral"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/text/reasons"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// NotePassedOver adds to a plan's baseline the commits whose changes its rows move past, although
// our copies lack them. So what a person drops stays listed, with the reason that they gave.
func NotePassedOver(side *workspace.Side, plan *mirror.Plan) error {
	if !side.HasHistory() {
		return notePassedInputs(side, plan)
	}
	if err := showSincePicks(side, plan); err != nil {
		return err
	}
	dropping, why, err := droppingPaths(side, plan)
	if err != nil || len(dropping) == 0 {
		return err
	}
	passed, err := judgePassed(side, plan, dropping, why)
	if errors.Is(err, git.ErrNoRevision) {
		plan.Notes = append(plan.Notes, "The commits that were passed over cannot be listed, so only the rows' reasons tell of them: "+err.Error()+".")
		return nil
	}
	var notes []baseline.Declined
	for _, c := range passed {
		for _, source := range c.sources {
			if !c.isCarriedIn(source) {
				notes = append(notes, baseline.Declined{Commit: c.judged.ID, Source: source, Reason: why[source]})
			}
		}
	}
	AddNotes(plan, side.Baseline, notes)
	return err
}

// notePassedInputs is for an upstream without commits, so its notes have the id of all zeros. Only a generator
// has a use for such a note: it must not bring the change in at a later sync.
func notePassedInputs(side *workspace.Side, plan *mirror.Plan) error {
	if len(side.Scope.Generators) == 0 {
		return nil
	}
	dropping, why, err := droppingPaths(side, plan)
	for _, p := range dropping {
		notes := plan.Baseline.Declined()
		isInput := slices.ContainsFunc(side.Scope.Generators, func(g drift.Generator) bool { return g.Reads(p.Source) })
		isNoted := slices.ContainsFunc(notes, func(note baseline.Declined) bool { return note.Source == p.Source })
		if isInput && !isNoted && !p.Generated {
			note := baseline.Declined{Commit: source.NoPin(side.Downstream.Format), Source: p.Source, Reason: why[p.Source]}
			plan.Baseline = plan.Baseline.WithDeclined(append(notes, note))
		}
	}
	return err
}

// AddNotes adds the notes that a plan's baseline does not have in some form, and says so.
func AddNotes(plan *mirror.Plan, old *baseline.Baseline, notes []baseline.Declined) {
	rows := cmp.Or(plan.Baseline, old)
	all := rows.Declined()
	known := map[baseline.Declined]bool{}
	for _, note := range all {
		known[baseline.Declined{Commit: note.Commit, Source: note.Source}] = true
	}
	var ids []string
	for _, note := range notes {
		key := baseline.Declined{Commit: note.Commit, Source: note.Source}
		if known[key] || known[baseline.Declined{Commit: note.Commit}] {
			continue
		}
		known[key], all = true, append(all, note)
		if id := object.Short(note.Commit); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	if len(ids) > 0 {
		plan.Baseline = rows.WithDeclined(all)
		plan.Notes = append(plan.Notes, "What our copy lacks of these commits is kept as declined, and driftgate log --all lists it: "+quote.List(ids)+".")
	}
}

// droppingPaths returns the paths whose rows advance past something that is missing, as they stand
// before the plan and under each of upstream's names, and a reason by upstream path.
func droppingPaths(side *workspace.Side, plan *mirror.Plan) (paths []drift.Path, why map[string]string, err error) {
	reason := map[string]string{}
	for i := range plan.Steps {
		if step := &plan.Steps[i]; !step.Open && !step.Missing.Empty() && plan.Baseline != nil {
			old, _ := side.Baseline.Row(cmp.Or(step.From, step.Path))
			row, _ := plan.Baseline.Row(step.Path)
			reason[step.Path], reason[step.From] = ReasonToPassOver(old, row), ReasonToPassOver(old, row)
		}
	}
	if len(reason) == 0 {
		return nil, nil, nil
	}
	in := side.Input
	in.AllowEmpty = true
	result, err := drift.Compare(in)
	why = map[string]string{}
	for _, p := range slices.Concat(result.Paths, result.Unlisted) {
		if text, drops := reason[p.Name]; drops && p.InScope() {
			paths, why[p.Source] = append(paths, p), text
		}
	}
	return paths, why, err
}

// ReasonToPassOver returns what a row newly says, or else all that it says.
func ReasonToPassOver(old, row baseline.Row) string {
	if row.Kind == baseline.Deferred {
		old.Reason, row.Reason = old.Deferral.WasReason, row.Deferral.WasReason
	}
	news := reasons.Without(row.Reason, func(reason string) bool {
		return slices.Contains(reasons.Split(old.Reason), reason) || len(reasons.Picks(reason)) > 0
	})
	return cmp.Or(news, strings.TrimSpace("Resolved by hand. "+reasons.Own(row.Reason)))
}

// passed is a commit that a row moves past, and those of the paths that it changes.
type passed struct {
	judged  changes.Commit
	sources []string
}

func (c *passed) isCarriedIn(source string) bool {
	return slices.ContainsFunc(c.judged.Files, func(f changes.File) bool { return f.Source == source && f.State == changes.Carried })
}

// listPassed lists the commits since the rows' merge bases, newest first, also those under a file's earlier names.
// Why gains those names.
func listPassed(side *workspace.Side, dropping []drift.Path, why map[string]string) ([]git.LogEntry, error) {
	dropping = slices.Clone(dropping)
	for i := range dropping {
		dropping[i].Name = dropping[i].Source // So that the listing names upstream's paths.
	}
	entries, err := side.NotCarried(dropping)
	if err != nil {
		return nil, err
	}
	oldest := map[string]object.ID{}
	for _, entry := range entries {
		for _, source := range entry.Paths {
			oldest[source] = entry.ID
		}
	}
	for _, p := range dropping {
		earlier, err := listBeforeRename(side, p, oldest[p.Source], why)
		if err != nil {
			return nil, err
		}
		entries = append(entries, earlier...)
	}
	return entries, nil
}

// listBeforeRename goes on where the oldest commit that was listed for a path only gave it its name.
func listBeforeRename(side *workspace.Side, p drift.Path, oldest object.ID, why map[string]string) ([]git.LogEntry, error) {
	base := deferral.MergeBase(p.Recorded())
	if oldest.IsZero() || !base.Exists() {
		return nil, nil
	}
	atPin, err := side.Source.Commit(side.Baseline.Pin())
	if err != nil {
		return nil, err
	}
	if pinned, err := atPin.File(p.Source); err != nil || pinned == base {
		return nil, err
	}
	renames, parent, err := Renames(side, oldest)
	renamed, found := renames[p.Source]
	if err != nil || !found || renamed.From.File == base {
		return nil, err
	}
	before := *side
	before.Commit, before.Baseline = parent, side.Baseline.WithHead(parent, "")
	why[renamed.From.Source], p.Source = why[p.Source], renamed.From.Source
	return listPassed(&before, []drift.Path{p}, why)
}

func judgePassed(side *workspace.Side, plan *mirror.Plan, dropping []drift.Path, why map[string]string) ([]passed, error) {
	history, err := side.Source.History()
	if err != nil {
		return nil, err
	}
	if err := history.Reach(side.Commit); err != nil {
		return nil, err
	}
	entries, err := listPassed(side, dropping, why)
	if err != nil {
		return nil, err
	}
	var ids []object.ID
	sources := map[object.ID][]string{}
	for _, entry := range slices.Backward(entries) {
		if sources[entry.ID] == nil {
			ids = append(ids, entry.ID)
		}
		sources[entry.ID] = append(sources[entry.ID], entry.Paths...)
	}
	after := *side
	if after.Input, err = plan.Outcome(side.Input); err != nil {
		return nil, err
	}
	judged, err := changes.Judge(&after, ids, changes.Options{})
	all := make([]passed, len(judged))
	for i := range judged {
		all[i] = passed{judged[i], sources[ids[i]]}
	}
	return all, err
}
