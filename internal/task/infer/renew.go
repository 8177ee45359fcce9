package infer

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/repin"
)

// Reason is a row's reason that is no longer needed under the new config.
type Reason struct {
	Path, Text string
	Dropped    bool // It left the baseline with its row. Otherwise it stays as a remark.
}

// renewal is the rows, on their way to the new config.
type renewal struct {
	drift.Input // Under the new config, with the old rows.
	set         []baseline.Row
	remove      []string
	explained   []string // The copies that now equal upstream's.
	reasons     []Reason
}

// renew returns the baseline for the new config. No row gets another base, and none a copy that nobody recorded.
func (p *Proposal) renew(in drift.Input) (*baseline.Baseline, []Reason, error) {
	r := &renewal{Input: in}
	for _, c := range p.copies {
		if slices.Contains(p.Namesakes, c.name) {
			r.drop(c)
		} else if err := r.carry(c); err != nil {
			return nil, nil, err
		}
	}
	in.Baseline = in.Baseline.With(r.set, r.remove).WithHead(in.Baseline.Pin(), in.Scope.Digest())
	// A redo knows which reasons are a person's, and keeps those as remarks.
	redone, err := repin.Plan(in, nil)
	if err != nil {
		return nil, nil, err
	}
	var mirrors []baseline.Row
	for _, name := range r.explained {
		old, _ := in.Baseline.Row(name)
		row, _ := redone.Baseline.Row(name)
		mirrors = append(mirrors, row)
		if old.Kind != baseline.Mirror && row.Reason != "" {
			r.reasons = append(r.reasons, Reason{Path: name, Text: row.Reason})
		}
	}
	return in.Baseline.With(mirrors, nil), r.reasons, nil
}

func (r *renewal) drop(c *copied) {
	for _, name := range slices.Compact([]string{c.Name, c.name}) {
		if row, _ := r.Baseline.Row(name); row.Reason != "" {
			r.reasons = append(r.reasons, Reason{Path: name, Text: row.Reason, Dropped: true})
		}
		r.remove = append(r.remove, name)
	}
}

func (r *renewal) carry(c *copied) error {
	row, hasRow := c.Recorded(), c.Row != nil
	if c.isMoved() {
		row, hasRow = r.move(c)
	}
	if !hasRow {
		return nil
	}
	expected, err := r.Expected(c.name, row.Upstream)
	if object.IsUnreadable(err) {
		expected = drift.Blob{} // No new rule covers it.
	} else if err != nil {
		return err
	}
	isRecorded := row.Downstream == c.ours || r.Scope.AllowsEdits()
	isDue := row.Upstream != c.Upstream || row.Kind == baseline.Deferred
	isNewlyEqual := c.ours.Exists() && expected.File == c.ours && !c.isMirror()
	switch {
	case row.Kind == baseline.Mirror && !c.isMirror() && !expected.IsUnknown():
		row.Downstream = cmp.Or(expected.File, row.Downstream)
	case isNewlyEqual && isRecorded && !isDue:
		row.Downstream = c.ours
		r.explained = append(r.explained, c.name)
	}
	r.set = append(r.set, row)
	return nil
}

// move returns a row under its new name, with what the row that stood there had to say.
func (r *renewal) move(c *copied) (row baseline.Row, hasRow bool) {
	row = c.Recorded()
	own, _ := r.Baseline.Row(c.name)
	isAwaited := c.Row == nil && c.Severity == drift.Error
	switch {
	case isAwaited, c.Row == nil && !c.ours.Exists():
		return row, false
	case c.Row != nil:
		r.remove = append(r.remove, c.Name)
	default:
		row.Upstream, row.Downstream = c.Upstream, drift.File{}
	}
	row.Path, row.Keeps = c.name, cmp.Or(row.Keeps, own.Keeps)
	neverHeld := !row.Downstream.Exists() && row.Kind != baseline.Deferred
	if neverHeld && c.ours.Exists() {
		// Nothing says which of upstream's changes reached this copy. As a mirror, it is red unless it has them all.
		row.Kind, row.Downstream = baseline.Mirror, row.Upstream
		row.Reason = baseline.ParseReasons(row.Reason).With(baseline.ParseReasons(own.Reason)...).String()
		if row.Reason != "" {
			r.reasons = append(r.reasons, Reason{Path: c.name, Text: row.Reason})
		}
	} else if own.Reason != "" {
		r.reasons = append(r.reasons, Reason{Path: c.name, Text: own.Reason, Dropped: true})
	}
	return row, true
}

// flipped returns the copies that keep their place and would change between red and green, at the pin or at the tracked ref.
func (p *Proposal) flipped(before, after *state) (names []string, err error) {
	comparisons := [][2]drift.Input{{before.Input, after.Input}}
	if before.tip.Commit != before.Commit {
		comparisons = append(comparisons, [2]drift.Input{before.tip, after.tip})
	}
	for _, inputs := range comparisons {
		was, hadBadPatch, err := redPaths(inputs[0])
		if err != nil {
			return nil, err
		}
		is, _, err := redPaths(inputs[1])
		if err != nil {
			return nil, err
		}
		for _, c := range p.copies {
			// A file was red for want of the rule itself if its patch is written for the rule's result.
			if !c.isMoved() && !hadBadPatch[c.name] && was[c.name] != is[c.name] {
				names = append(names, c.name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// redPaths returns the paths that fail the gate, and those to which a patch file does not apply.
func redPaths(in drift.Input) (red, badPatch map[string]bool, err error) {
	result, err := drift.Compare(in)
	red, badPatch = map[string]bool{}, map[string]bool{}
	for _, p := range result.Paths {
		red[p.Name] = p.Severity == drift.Error && p.Due != drift.HiddenChange && p.Due != drift.StoppedTransform // A hidden change does not count, so a rule that would hide one flips the file.
		if p.BadPatch != "" {
			badPatch[p.Name] = true
		}
	}
	return red, badPatch, err
}
