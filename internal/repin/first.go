package repin

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/mirror"
)

// classification is a comparison, with a kind for each of its paths.
type classification struct {
	drift.Result
	kinds []baseline.Kind
}

// classify lists every path of the input with the kind that its content proves.
// A path that has an older version is compared with that one.
func classify(in drift.Input, older map[string]drift.File) (*classification, error) {
	in.All, in.Only = true, ""
	result, err := drift.Compare(in)
	if err != nil {
		return nil, err
	}
	for i := range result.Paths {
		p := &result.Paths[i]
		if version, isOlder := older[p.Name]; isOlder && p.InScope() {
			expected, err := in.Expected(p.Name, version)
			if err != nil {
				return nil, err
			}
			p.Upstream, p.Expected = version, expected.File
		}
	}
	kinds, err := in.Classify(result.Paths, baseline.Whitespace, baseline.Header)
	return &classification{result, kinds}, err
}

// asFound records a path as it stands. Without a person's reason, only a harmless difference is excused.
func asFound(p *drift.Path, kind baseline.Kind, reasons baseline.Reasons) baseline.Record {
	record := baseline.Record{Path: p.Name, Base: p.Upstream, Ours: p.Downstream, Kind: kind, Reasons: reasons}
	switch {
	case len(reasons) > 0, !kind.NeedsReason():
	case baseline.ProvenReasons(kind) != nil:
		record.Reasons = baseline.ProvenReasons(kind)
	case p.DiffersOnlyInMode():
		// A script that cannot run is not harmless, so somebody must still look.
		record.Kind, record.Reasons = baseline.Unreviewed, baseline.Reasons{baseline.ModeReason(p.Expected.Mode, p.Downstream.Mode)}
	default:
		record.Kind = baseline.Unreviewed
	}
	return record
}

// firstPlan writes every path down as it stands, but for the copies that we seem to have renamed.
// Where the downstream holds none of upstream's files, they get no rows, so that a sync imports them.
func firstPlan(in drift.Input, found *classification) (mirror.Plan, error) {
	holdsAny := slices.ContainsFunc(found.Paths, func(p drift.Path) bool { return p.Upstream.Exists() && p.Downstream.Exists() })
	var records []baseline.Record
	for i := range found.Paths {
		p, kind := &found.Paths[i], found.kinds[i]
		if p.Patches() != nil && p.Downstream == p.Upstream {
			kind = baseline.Mirror // It holds nothing of ours. It is red until a sync applies the patches.
		}
		isLeftOut := holdsAny && p.Upstream.Exists() && p.HasOriginal()
		if isLeftOut || p.Downstream.Exists() {
			records = append(records, asFound(p, kind, nil))
		}
	}
	in.Baseline, _ = in.Baseline.WithRecords(records...)
	steps, err := leaveRenamed(in.Pooled(), &found.Result)
	plan := mirror.NewPlan(in.Baseline, steps)
	plan.Baseline = cmp.Or(plan.Baseline, in.Baseline)
	return plan, err
}

// leaveRenamed leaves a renamed copy red, just as if we had renamed it afterwards.
func leaveRenamed(in drift.Input, result *drift.Result) (steps []mirror.Step, err error) {
	pairs, err := mirror.RenamedCopies(&in, result)
	if err != nil {
		return nil, err
	}
	for _, p := range slices.Concat(result.Paths, result.Unlisted) {
		pair := pairs[p.Name]
		if pair.Old != p.Name {
			continue
		}
		expected, err := in.Expected(p.Name, p.Upstream)
		if err != nil {
			return nil, err
		}
		pair.FirstBaseline = in.Scope.Baseline
		step := left(&drift.Path{Name: pair.New}, pair)
		old := baseline.Record{Path: p.Name, Base: p.Upstream, Ours: expected.File, Kind: baseline.Mirror}
		if in.Scope.AllowsEdits() {
			old = old.Held(baseline.HoldOrigin) // A missing file alone would pass.
		}
		step.Records = []baseline.Record{baseline.NoRecord(pair.New), old}
		steps = append(steps, step)
	}
	return steps, nil
}

// Upgrade plans the conversion of a two-column baseline, pinned to the input's
// upstream commit. Comments and reasons stay, and so does every red row.
func Upgrade(in drift.Input) (mirror.Plan, error) {
	found, err := classify(in, nil)
	if err != nil {
		return mirror.Plan{}, err
	}
	var records []baseline.Record
	for i := range found.Paths {
		p := &found.Paths[i]
		isRed := p.Severity == drift.Error
		switch {
		case !p.InScope():
			// Its row stays as it is, for a person to forget.
		case isRed && p.Row == nil:
			// Without a row, it stays red.
		case p.State() == drift.Absent:
			records = append(records, baseline.NoRecord(p.Name))
		case isRed, p.Finding == drift.UpstreamDeleted:
			records = append(records, leftBehind(p))
		default:
			records = append(records, asFound(p, found.kinds[i], p.Record().Reasons))
		}
	}
	rows, _ := in.Baseline.WithRecords(records...)
	return mirror.Plan{Baseline: in.Pin(rows, in.Scope.Digest())}, nil
}

// leftBehind keeps the old upstream blob, as the merge base of the change that is not carried yet.
func leftBehind(p *drift.Path) baseline.Record {
	record := p.Record()
	if record.Base.Exists() {
		record.Base.Mode = cmp.Or(p.Downstream.Mode, p.Upstream.Mode)
	}
	record.Ours = p.Downstream
	switch {
	case record.Ours == record.Base:
		// It stays a mirror, of the older version.
	case len(record.Reasons) == 0:
		record.Kind = baseline.Unreviewed
	case !record.Ours.Exists():
		record.Kind = baseline.Omitted
	default:
		record.Kind = baseline.Patch
	}
	return record
}
