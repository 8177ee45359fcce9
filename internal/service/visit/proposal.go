package visit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/upkeep"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// proposal is the sync that the default branch needs now.
type proposal struct {
	upkeep.Sync
	findings []gate.Finding // Those that the default branch has.
	content  string         // A digest of upstream's files in scope.
	basis    string         // A digest of what the plan took from the default branch.
}

// propose returns nil where no sync is needed.
func propose(w *workspace.Workspace, judged *judgement) (p *proposal, err error) {
	if !judged.wantsSync() {
		return nil, nil //nolint:nilnil // Nothing to propose.
	}
	p = &proposal{findings: judged.Findings}
	p.Sync, err = upkeep.PlanSync(w, judged.side, false, mirror.Choices{})
	if errors.Is(err, upkeep.ErrRewind) {
		return nil, fmt.Errorf("upstream's history was rewritten, so a person must run driftgate sync: %w", err)
	} else if err != nil {
		return nil, err
	}
	if p.content, err = contentDigest(p.Input); err != nil {
		return nil, err
	}
	p.basis, err = basisDigest(w, &p.Sync)
	return p, err
}

// contentDigest ignores upstream's commit id, and all that is out of scope. A
// deferral that has run out counts, since it asks for the same content again.
func contentDigest(in drift.Input) (string, error) {
	in.All = true
	compared, err := drift.Compare(in)
	var parts []string
	for i := range compared.Paths {
		p := &compared.Paths[i]
		if p.InScope() && p.Upstream.Exists() {
			parts = append(parts, p.Source, fmt.Sprint(p.Upstream))
		}
		if row := p.Recorded(); in.Expired(&row) {
			parts = append(parts, p.Name, row.Deferral.Until)
		}
	}
	return digest(parts...), err
}

// basisDigest changes with the config, the baseline and the files that the plan
// concerns. Any other commit on the default branch merges with the sync as it is.
func basisDigest(w *workspace.Workspace, sync *upkeep.Sync) (string, error) {
	paths := append(w.OwnFiles(), sync.Scope.Baseline)
	var parts []string
	for i := range sync.Plan.Steps {
		step := &sync.Plan.Steps[i]
		parts, paths = append(parts, string(step.Action)), append(paths, step.Path, cmp.Or(step.From, step.Path))
	}
	for _, path := range paths {
		entry, err := w.Head.Entry(path)
		if err != nil {
			return "", err
		}
		parts = append(parts, path, fmt.Sprint(entry))
	}
	return digest(parts...), nil
}

// commit stores the sync on top of the default branch, once the gate has judged the planned tree.
func (p *proposal) commit(d *downstream) (object.ID, error) {
	planned, err := p.Plan.Outcome(p.Input)
	if err != nil {
		return object.ID{}, err
	}
	edits := p.Plan.Edits()
	if p.Plan.Baseline != nil {
		old, err := d.main.File(p.Scope.Baseline)
		if err != nil {
			return object.ID{}, err
		}
		rows := d.main.Put(p.Scope.Baseline, old.Mode, p.Plan.Baseline.Bytes())
		if planned.Downstream, err = planned.Downstream.With(rows); err != nil {
			return object.ID{}, err
		}
		edits = append(edits, rows)
	}
	verdict, _ := gate.Judge(planned)
	if verdict.Verdict == gate.NotRun {
		return object.ID{}, fmt.Errorf("the gate cannot judge the planned sync, so nothing was pushed: %w", verdict.Err)
	}
	carried, err := p.Carried(p.Baseline.Pin())
	if err != nil {
		return object.ID{}, err
	}
	if err := d.git().StoreSnapshot(planned.Downstream, edits); err != nil {
		return object.ID{}, err
	}
	commit := &gitrepo.NewCommit{
		Tree: planned.Downstream.Root, Parent: d.main.ID, Time: d.now, Message: upkeep.Message([]upkeep.Carried{carried}),
		Name: cmp.Or(d.self.Name, d.self.Login), Email: cmp.Or(d.self.Email, d.self.Login+"@driftgate.invalid"),
	}
	seal(commit, trailers{pin: carried.To, content: p.content, basis: p.basis, undecided: p.undecided(&verdict)})
	stored, err := d.git().StoreCommit(commit)
	return stored.ID, err
}

// undecided counts the open steps, and any other path that the sync itself turns red.
func (p *proposal) undecided(planned *gate.Upstream) int {
	paths := map[string]bool{}
	for _, step := range p.Plan.Open() {
		paths[step.Path] = true
	}
	redBefore := map[string]bool{}
	for _, finding := range p.findings {
		redBefore[finding.Path] = redBefore[finding.Path] || finding.Severity == drift.Error
	}
	for _, finding := range planned.Findings {
		if finding.Severity == drift.Error && (!redBefore[finding.Path] || awaitsSync(finding.Kind)) {
			paths[finding.Path] = true
		}
	}
	return len(paths)
}

// awaitsSync reports whether a finding is of the sort that a sync exists to end.
func awaitsSync(kind drift.Kind) bool {
	return slices.Contains([]drift.Kind{drift.UpstreamAdded, drift.UpstreamChanged, drift.UpstreamDeleted, drift.Expired}, kind)
}
