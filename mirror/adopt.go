package mirror

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
)

// provenReason returns the reason for a kind that the content alone proves, or "".
func provenReason(kind baseline.Kind) string {
	switch kind {
	case baseline.Header:
		return "Only the comments above the code differ."
	case baseline.Whitespace:
		return "Only line endings or trailing space differ."
	default:
		return ""
	}
}

// classified lists every path of the input with the kind that its content proves.
func classified(in drift.Input) ([]drift.Path, []baseline.Kind, error) {
	in.All, in.Only = true, ""
	result, err := drift.Compare(in)
	if err != nil {
		return nil, nil, err
	}
	kinds, err := in.Classify(result.Paths, baseline.Whitespace, baseline.Header)
	return result.Paths, kinds, err
}

// foundRow records a path as it stands. Without a reason, a difference that proves nothing is unreviewed.
func foundRow(p *drift.Path, kind baseline.Kind, reason string) baseline.Row {
	row := baseline.Row{Path: p.Name, Upstream: p.Upstream, Downstream: p.Downstream, Kind: kind, Reason: cmp.Or(reason, provenReason(kind))}
	if row.Reason == "" && kind != baseline.Mirror {
		row.Kind = baseline.Unreviewed
	}
	return row
}

// Adopt plans the first baseline for copies that were taken from the input's upstream commit.
// Where the downstream holds none of upstream's files, they get no rows, so that a sync imports them.
func Adopt(in drift.Input) (Plan, error) {
	in.Baseline = baseline.New(in.Commit).WithHead(in.Commit, in.Scope.Digest())
	paths, kinds, err := classified(in)
	if err != nil {
		return Plan{}, err
	}
	holdsAny := slices.ContainsFunc(paths, func(p drift.Path) bool { return p.Upstream.Exists() && p.Downstream.Exists() })
	var rows []baseline.Row
	for i := range paths {
		if holdsAny || paths[i].Downstream.Exists() {
			rows = append(rows, foundRow(&paths[i], kinds[i], ""))
		}
	}
	return Plan{Baseline: in.Baseline.With(rows, nil)}, nil
}

// Upgrade plans the conversion of a two-column baseline, pinned to the input's
// upstream commit. Comments and reasons stay, and so does every red row.
func Upgrade(in drift.Input) (Plan, error) {
	paths, kinds, err := classified(in)
	if err != nil {
		return Plan{}, err
	}
	var set []baseline.Row
	var remove []string
	for i := range paths {
		p, old := &paths[i], paths[i].Recorded()
		switch {
		case !p.InScope(), p.Row == nil && p.Severity == drift.Error:
		case p.State() == drift.Absent:
			remove = append(remove, p.Name)
		case p.Severity == drift.Error || p.Finding == drift.UpstreamDeleted:
			set = append(set, behindRow(p, old))
		default:
			set = append(set, foundRow(p, kinds[i], old.Reason))
		}
	}
	return Plan{Baseline: in.Baseline.With(set, remove).WithHead(in.Commit, in.Scope.Digest())}, nil
}

// behindRow keeps the old upstream blob, as the merge base of the change that is not carried yet.
func behindRow(p *drift.Path, row baseline.Row) baseline.Row {
	if row.Upstream.Exists() {
		row.Upstream.Mode = cmp.Or(p.Downstream.Mode, p.Upstream.Mode)
	}
	row.Downstream = p.Downstream
	switch {
	case row.Downstream == row.Upstream:
	case row.Reason == "":
		row.Kind = baseline.Unreviewed
	case !row.Downstream.Exists():
		row.Kind = baseline.Omitted
	default:
		row.Kind = baseline.Patch
	}
	return row
}
