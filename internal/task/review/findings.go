package review

import (
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
)

const newUnreviewed = "this change excuses it with an unreviewed row, and only an adoption may"

// amend makes the findings those that this change must answer for.
func amend(u *gate.Upstream, audit *Audit, head drift.Input) error {
	has := func(paths []string, path string) bool {
		_, found := slices.BinarySearch(paths, path)
		return found
	}
	red := map[string]bool{}
	for i := range u.Findings {
		f := &u.Findings[i]
		switch {
		case has(audit.Inherited, f.Path):
			f.Severity, f.Message = drift.Warning, f.Message+" (inherited from the base)"
		case f.Kind == drift.Unreviewed && !audit.Adoption && has(audit.Unreviewed, f.Path):
			f.Severity, f.Message = drift.Error, newUnreviewed
		}
		red[f.Path] = f.Severity == drift.Error
	}
	var added []gate.Finding
	for _, path := range audit.Unreviewed {
		if !audit.Adoption && !red[path] {
			added = append(added, gate.Finding{Path: path, Kind: drift.Unreviewed, Message: newUnreviewed})
		}
	}
	for _, change := range audit.Changes {
		if change.Outcome == Unexplained {
			added = append(added, gate.Finding{Path: change.Path, Kind: UnexplainedRow, Message: "the baseline says that it was updated, but neither our copy nor the reason changed"})
		}
	}
	for _, path := range audit.hiddenEdits(head) {
		added = append(added, gate.Finding{Path: path, Kind: drift.NoReason, Message: "its only reason is a picked or declined commit, and it has another edit too"})
	}
	for _, step := range audit.heldDeclined {
		if !slices.ContainsFunc(u.Findings, func(f gate.Finding) bool { return f.Path == step.Path && f.Cause == gate.Declined }) {
			added = append(added, gate.Finding{Path: step.Path, Kind: drift.PremiseFailed, Cause: gate.Declined, Message: step.Detail()})
		}
	}
	for _, path := range audit.Frozen {
		added = append(added, gate.Finding{Path: path, Kind: FrozenChanged, Message: "the base's config has it frozen"})
	}
	for _, f := range added {
		p, err := lookUp(head, f.Path)
		if err != nil {
			return err
		}
		f.Severity, f.State, f.UpstreamBlob, f.DownstreamBlob = drift.Error, p.State(), p.Upstream.Blob.String(), p.Downstream.Blob.String()
		u.Findings = append(u.Findings, f)
	}
	slices.SortStableFunc(u.Findings, func(a, b gate.Finding) int { return strings.Compare(a.Path, b.Path) })
	return nil
}

// lookUp returns how one path stands. A frozen one may be outside the scope.
func lookUp(in drift.Input, name string) (p drift.Path, err error) {
	in.Only, in.All = name, true
	result, err := drift.Compare(in)
	if err != nil {
		return p, err
	}
	if len(result.Paths) > 0 && result.Paths[0].InScope() {
		return result.Paths[0], nil
	}
	p.Downstream, err = in.Downstream.File(name)
	return p, err
}
