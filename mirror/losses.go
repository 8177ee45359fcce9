package mirror

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// lossFinder lists the upstream commits that a plan's rows account for, although our copies lack them.
// They are noted as declined, so that what a person drops stays listed, with the reason that they gave.
type lossFinder struct {
	drift.Input // Before the plan.
	history     History
	compared    *drift.Result
}

// records returns what the baseline said of a step's file, and what the plan makes it say.
func (l *lossFinder) records(plan *Plan, step *Step) (old, next baseline.Record) {
	return l.Baseline.Record(cmp.Or(step.From, step.Path)), plan.Baseline.Record(step.Path)
}

// notePassedOver is for the rows that advance past a change.
func (l *lossFinder) notePassedOver(plan *Plan) error {
	if l.history == nil || plan.Baseline == nil {
		return nil
	}
	reasons := map[string]string{} // By each of our names for a file.
	for i := range plan.Steps {
		step := &plan.Steps[i]
		if step.Action != UpdateRow || step.Open {
			continue
		}
		old, next := l.records(plan, step)
		if err := l.showSincePick(step, old, next); err != nil && !evidence.IsTooLarge(err) {
			return err
		}
		if !step.Missing.Empty() {
			reasons[step.Path] = reasonToPassOver(old, next)
			reasons[step.From] = reasons[step.Path]
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	dropping := slices.DeleteFunc(slices.Concat(l.compared.Paths, l.compared.Unlisted), func(p drift.Path) bool {
		return reasons[p.Name] == "" || !p.InScope()
	})
	outcome, err := plan.Outcome(l.Input)
	if err != nil {
		return err
	}
	lost, err := l.history.PassedOver(dropping, outcome)
	if errors.Is(err, ErrUnlisted) {
		plan.Notes = append(plan.Notes, "The commits that were skipped "+err.Error()+".")
		return nil
	}
	var notes []baseline.Declined
	for _, change := range lost {
		note := baseline.Declined{Commit: change.Commit, Source: change.Source, Reason: reasons[change.Path]}
		if !change.Commit.IsZero() {
			notes = append(notes, note)
			continue
		}
		// A release has no commit to list. But a generator must not bring the change in at a later sync.
		isNoted := slices.ContainsFunc(plan.Baseline.Declined(), func(other baseline.Declined) bool { return other.Source == note.Source })
		if !isNoted && len(l.Scope.OutputsOf(note.Source)) > 0 {
			note.Commit = object.FromBytes(make([]byte, l.Downstream.Format))
			plan.Baseline = plan.Baseline.WithDeclined(append(plan.Baseline.Declined(), note))
		}
	}
	addDeclined(plan, notes)
	return err
}

// showSincePick adds to what a row passes over the changes that upstream made to a picked commit's lines.
// A revert of those is in no diff from the row's merge base.
func (l *lossFinder) showSincePick(step *Step, old, next baseline.Record) error {
	ended := slices.DeleteFunc(old.Why().Picks(), func(id string) bool { return slices.Contains(next.Why().Picks(), id) })
	if len(ended) == 0 || old.Upstream() == next.Upstream() || !next.Upstream().IsRegular() || !next.Ours.IsRegular() {
		return nil
	}
	for _, id := range slices.Backward(ended) {
		pick, err := l.history.Picked(id, old.Path)
		if err != nil {
			return err
		}
		if !pick.After.IsRegular() {
			continue
		}
		since, err := UpstreamChange(&l.Input, step.Path, pick.After, &drift.Path{Name: step.Path, Upstream: next.Upstream()})
		if err != nil {
			return err
		}
		missing, err := since.Lacking(l.Ours(step.Path, next.Ours))
		if err != nil {
			return err
		}
		for _, hunk := range missing.Hunks {
			if !slices.Contains(step.Missing.Hunks, hunk) {
				step.Missing.Hunks = append(step.Missing.Hunks, hunk)
			}
		}
	}
	return nil
}

// reasonToPassOver returns what a row newly says, or else all that it says.
func reasonToPassOver(old, next baseline.Record) string {
	said := old.Reasons
	if old.Deferred != nil && next.Deferred == nil {
		said = old.Deferred.Reasons
	}
	news := next.Reasons.NewSince(said).NotAbout(baseline.AboutPick)
	return cmp.Or(news.String(), strings.TrimSpace("Resolved by hand. "+next.Reasons.Own().String()))
}

// noteUndone looks, among some steps, for edits that undo an upstream commit which the row accounts for, as a
// checkout of an old file does. It shows what is lost. A file that a person has named is recorded; any other stays red.
func (l *lossFinder) noteUndone(plan *Plan, among, isNamed func(*Step) bool) {
	if l.history == nil || plan.Baseline == nil {
		return
	}
	var edits []Edit
	steps := map[string]*Step{}
	for i := range plan.Steps {
		step := &plan.Steps[i]
		if !among(step) {
			continue
		}
		path := l.pathOf(step)
		if path.State() != drift.Differs {
			continue
		}
		old, next := l.Baseline.Record(step.Path), plan.Baseline.Record(step.Path)
		// A file that we omitted and now hold claims to be upstream's.
		if cmp.Or(old.Ours, old.Upstream()).IsRegular() && next.Ours.IsRegular() && old.Ours != next.Ours {
			edits, steps[step.Path] = append(edits, Edit{path.Source, old, next}), step
		}
	}
	if len(edits) == 0 {
		return
	}
	lost, err := l.history.Undone(edits)
	why := cause.LostUpstreamChange
	if err != nil {
		plan.Notes = append(plan.Notes, "Upstream's history cannot be read, so nothing shows whether an edit undoes one of its commits: "+err.Error()+".")
		why, lost = cause.MayHaveLostUpstreamChange, nil
		for _, edit := range edits {
			lost = append(lost, Lost{Path: edit.New.Path})
		}
	}
	var notes []baseline.Declined
	var unnamed []*Step
	for _, change := range lost {
		step := steps[change.Path]
		step.Missing.Hunks = append(step.Missing.Hunks, change.Delta.Hunks...)
		step.Missing.Note = cmp.Or(step.Missing.Note, change.Delta.Note)
		switch old, next := l.records(plan, step); {
		case !isNamed(step):
			unnamed = append(unnamed, step)
		case !change.Commit.IsZero():
			notes = append(notes, baseline.Declined{Commit: change.Commit, Source: change.Source, Reason: reasonToPassOver(old, next)})
		}
	}
	addDeclined(plan, notes)
	l.passOver(plan, unnamed, why)
}

// passOverFormer keeps a bulk record from accepting an old file, as a checkout of an earlier commit brings it.
func (l *lossFinder) passOverFormer(plan *Plan, named map[string]bool) error {
	if l.history == nil || plan.Baseline == nil {
		return nil
	}
	var edits []Edit
	steps := map[string]*Step{}
	for i := range plan.Steps {
		step := &plan.Steps[i]
		path := l.pathOf(step)
		old, next := l.records(plan, step)
		isEdit := next.Ours != old.Ours && next.Ours != path.Expected
		becomesOurs := old.Kind == baseline.Unreviewed && next.Kind == baseline.Local
		if (isEdit || becomesOurs) && !l.isNamed(step.Path, named) && path.HasOriginal() {
			edits, steps[step.Path] = append(edits, Edit{path.Source, old, next}), step
		}
	}
	if len(edits) == 0 {
		return nil
	}
	paths, err := l.history.Former(edits)
	former := map[cause.Plain][]*Step{}
	for _, path := range paths {
		why := cause.FormerFile
		if plan.Baseline.Record(path).Kind == baseline.Local {
			why = cause.FormerCopy
		}
		former[why] = append(former[why], steps[path])
	}
	for why, steps := range former {
		l.passOver(plan, steps, why)
	}
	return err
}

// isNamed reports whether a person has named a file, or a folder that is gone with it.
func (l *lossFinder) isNamed(path string, named map[string]bool) bool {
	for !named[path] {
		path = object.Parent(path)
		if folder, err := l.Downstream.Entry(path); path == "" || err != nil || folder.Exists() {
			return false
		}
	}
	return true
}

// passOver leaves some paths red, with the rows that they had.
func (l *lossFinder) passOver(plan *Plan, steps []*Step, why cause.Cause) {
	if len(steps) == 0 || plan.Baseline == nil {
		return
	}
	var unchanged []baseline.Record
	for _, step := range steps {
		*step = Step{Path: step.Path, Action: Leave, Open: true, Missing: step.Missing, Causes: []cause.Cause{cause.PassedOver{Cause: why}}}
		unchanged = append(unchanged, l.Baseline.Record(step.Path))
	}
	plan.Baseline, _ = plan.Baseline.WithRecords(unchanged...)
	if bytes.Equal(plan.Baseline.Bytes(), l.Baseline.Bytes()) {
		plan.Baseline = nil
	}
}

// pathOf returns how a step's path stood before the plan. A plain mirror is not listed, and gives the zero Path.
func (l *lossFinder) pathOf(step *Step) *drift.Path {
	at, found := slices.BinarySearchFunc(l.compared.Paths, step.Path, func(p drift.Path, name string) int { return strings.Compare(p.Name, name) })
	if !found {
		return &drift.Path{}
	}
	return &l.compared.Paths[at]
}

// addDeclined adds the notes that a plan's baseline does not have in some form, and says so.
func addDeclined(plan *Plan, notes []baseline.Declined) {
	all := plan.Baseline.Declined()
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
		plan.Baseline = plan.Baseline.WithDeclined(all)
		plan.Notes = append(plan.Notes, "What our copy lacks of these commits is kept as declined, and driftgate log --all lists it: "+quote.List(ids)+".")
	}
}
