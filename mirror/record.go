package mirror

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/escape"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Request says what to record. What it leaves empty, a row keeps or its content decides.
type Request struct {
	Paths  []string // Files, and folders, of which the paths with findings are taken. The root is "".
	Kind   baseline.Kind
	Reason string
	Until  string // The last day of a deferral, as YYYY-MM-DD.
	Keeps  string
	Forget bool // Drop rows that are outside the scope.
}

func (r *Request) validate(today string) error {
	if r.Reason = strings.TrimSpace(r.Reason); r.Until != "" {
		r.Kind = cmp.Or(r.Kind, baseline.Deferred)
	}
	kinds := []baseline.Kind{"", baseline.Mirror, baseline.Patch, baseline.Header, baseline.Whitespace, baseline.Omitted, baseline.Local, baseline.Deferred}
	_, dateErr := time.Parse(time.DateOnly, r.Until)
	switch {
	case !slices.Contains(kinds, r.Kind):
		return fmt.Errorf("cannot record the kind %s; use patch, header, whitespace, omitted, local, deferred or mirror", quote.Always(string(r.Kind)))
	case r.Forget && string(r.Kind)+r.Reason+r.Keeps != "":
		return errors.New("--forget drops rows, so it takes no kind, reason, date or text to keep")
	case r.Until != "" && r.Kind != baseline.Deferred:
		return errors.New("--until goes only with --kind deferred")
	case r.Until != "" && dateErr != nil:
		return fmt.Errorf("--until %s is not a date; write it as YYYY-MM-DD", quote.Always(r.Until))
	case r.Until != "" && r.Until < today:
		return fmt.Errorf("--until %s has already passed; give a later date", r.Until)
	case r.Keeps != "" && r.Kind == baseline.Mirror:
		return errors.New("a mirror has no divergence to keep; leave out --keeps")
	}
	return nil
}

type recorder struct {
	drift.Input
	Request
}

// Record plans new or renewed divergences. The input's upstream must be the
// pin, so that no upstream change is accepted unseen. It refuses as a whole, with an error.
// The plan has a step for each path that the request names, if only one that changes nothing.
func Record(in drift.Input, request Request) (Plan, error) {
	if err := request.validate(in.Today); err != nil {
		return Plan{}, err
	}
	if in.Commit != in.Baseline.Pin() {
		return Plan{}, errors.New("a divergence is recorded against the pin, and no other commit")
	}
	in.All, in.Only = true, ""
	result, err := drift.Compare(in)
	if err != nil {
		return Plan{}, err
	}
	r := recorder{borrowing(in), request}
	named := map[string]bool{}
	for _, path := range request.Paths {
		named[path] = true
	}
	paths := slices.DeleteFunc(result.Paths, func(p drift.Path) bool {
		wanted := named[p.Name]
		for folder := p.Name; folder != "" && !wanted && r.wantsInBulk(&p); {
			folder = object.Parent(folder)
			wanted = named[folder]
		}
		return !wanted
	})
	if err := Prefetch(&in, paths); err != nil {
		return Plan{}, err
	}
	steps := make([]Step, len(paths))
	err = parallel.Each(len(paths), func(i int) (err error) {
		steps[i], err = r.record(&paths[i], named[paths[i].Name])
		return err
	})
	if err != nil {
		return Plan{}, err
	}
	return newPlan(in.Baseline, steps), nil
}

func (r *recorder) wantsInBulk(p *drift.Path) bool {
	switch {
	case r.Forget:
		return !p.InScope()
	case r.Kind == baseline.Deferred:
		return p.Finding != "" && p.Expected != p.Downstream && (p.Behind() || p.Recorded().Kind == baseline.Deferred)
	}
	return p.Finding != ""
}

// refuse stops the whole request for a path that was named, and passes over any other.
func refuse(p *drift.Path, named bool, why, next string) (Step, error) {
	if named {
		return Step{}, fmt.Errorf("%s: %s; %s", quote.Path(p.Name), why, next)
	}
	return Step{Path: p.Name, Action: Leave, Detail: "passed over: " + why, Open: true, Next: next}, nil
}

func (r *recorder) record(p *drift.Path, named bool) (Step, error) {
	old := undeferred(p.Recorded())
	step := Step{Path: p.Name, Action: UpdateRow}
	switch {
	case r.Forget && p.InScope():
		return refuse(p, named, "it is in the scope, so it needs a row", "exclude it in "+drift.ConfigFile+" first")
	case r.Forget:
		step.Detail, step.remove = "forgotten", []string{p.Name}
		return step, nil
	case !p.InScope():
		return refuse(p, named, "its row is outside the scope", "drop it with "+recordCommand(p.Name)+" --forget")
	case p.Expected != p.Downstream:
		return r.recordDivergence(p, named)
	case r.Kind != baseline.Mirror && old.Kind != baseline.Mirror:
		return refuse(p, named, "our copy equals upstream's, so its "+string(old.Kind)+" divergence is gone",
			"if you mean to take upstream's file, run "+recordCommand(p.Name)+" --kind mirror, and otherwise restore ours from git")
	case named && (r.Kind != "" && r.Kind != baseline.Mirror || r.Keeps != "" || r.Kind == "" && r.Reason != "" && p.Finding == ""):
		return refuse(p, named, "our copy equals upstream's, so there is no divergence to record", "edit the file first")
	}
	if step.Detail = string(baseline.Mirror); r.Kind == baseline.Mirror {
		old.Keeps = ""
	}
	step.setRow(mirrorRow(p, &old))
	return step, nil
}

func (r *recorder) recordDivergence(p *drift.Path, named bool) (Step, error) {
	old := p.Recorded()
	due, edited := p.Behind() || r.Expired(&old), p.Downstream != old.Downstream
	// A deferral is renewed, unless our copy has moved to meet the change, as after a conflict.
	defers := r.Kind == baseline.Deferred || r.Kind == "" && old.Kind == baseline.Deferred && (!due || !edited)
	dropsChange := !defers && (due || old.Kind == baseline.Deferred)
	if !named && (dropsChange || due && r.Kind != baseline.Deferred) {
		return refuse(p, false, "upstream's change is not carried, and none is let go in bulk", "driftgate sync, or name it: "+recordCommand(p.Name)+" --reason \"why not\"")
	}
	if edited || dropsChange {
		if unresolved, err := hasNewMarkers(&r.Input, p, p.Downstream); err != nil && !errors.Is(err, object.ErrTooLarge) {
			return Step{}, err
		} else if unresolved {
			return refuse(p, true, "it holds conflict markers", "resolve the conflict first")
		}
	}
	step := Step{Path: p.Name, Action: UpdateRow}
	row, err := r.deferredRow(p)
	if !defers {
		row, err = r.divergentRow(p)
	}
	if err != nil {
		return Step{}, err
	}
	if dropsChange {
		if step.Missing, err = lacks(&r.Input, p.Name, undeferred(old).Upstream, p, p.Downstream); err != nil {
			return Step{}, err
		}
	}
	holds, err := r.PremiseHolds(p, row.Kind, row.Keeps)
	switch {
	case err != nil:
		return Step{}, err
	case !holds && row.Kind == baseline.Mirror:
		return refuse(p, true, falsePremise(&row), "take upstream's file with driftgate sync --theirs "+escape.Argument(p.Name))
	case !holds:
		return refuse(p, true, falsePremise(&row), "give the --kind or --keeps that is true, or mend the file")
	case (dropsChange || p.Behind() && r.Kind == "") && !edited && r.Reason == "":
		return refuse(p, true, "upstream changed it and our copy has not changed", "carry the change with driftgate sync, or say with --reason why it is not wanted")
	case row.Reason == "" && (!r.Scope.AllowsEdits() || defers || !step.Missing.Empty()):
		return refuse(p, true, "a "+string(row.Kind)+" row needs a reason", "add --reason \"why it differs\"")
	}
	if dropsChange && !edited && !isNewReason(row, old) && !leftOut(&row) {
		step.Next = "this is the reason that it had, so review will call upstream's change unexplained; record one that says why this change is not wanted"
	}
	step.Detail = string(row.Kind)
	step.setRow(row)
	return step, nil
}

func (r *recorder) divergentRow(p *drift.Path) (baseline.Row, error) {
	old := undeferred(p.Recorded())
	row := baseline.Row{Path: p.Name, Upstream: p.Upstream, Downstream: p.Downstream, Kind: r.Kind, Reason: r.Reason, Keeps: cmp.Or(r.Keeps, old.Keeps)}
	if !p.Downstream.Exists() && r.Reason != "" || r.Kind == baseline.Mirror {
		row.Keeps = r.Keeps
	}
	if old.Kind != baseline.Mirror {
		row.Reason = cmp.Or(row.Reason, old.Reason)
	}
	if row.Kind != "" {
		return row, nil
	}
	if old.Kind.NeedsReason() {
		// The old reason was given for the old kind, so another kind needs a new one.
		if holds, err := r.PremiseHolds(p, old.Kind, ""); err != nil || holds || r.Reason == "" {
			row.Kind = old.Kind
			return row, err
		}
	}
	kinds, err := r.Classify([]drift.Path{*p}, baseline.Whitespace, baseline.Header)
	if err == nil {
		row.Kind = kinds[0]
	}
	return row, err
}

func (r *recorder) deferredRow(p *drift.Path) (baseline.Row, error) {
	old := p.Recorded()
	before := undeferred(old)
	row := baseline.Row{Path: p.Name, Upstream: p.Upstream, Downstream: p.Downstream, Kind: baseline.Deferred, Reason: r.Reason, Keeps: cmp.Or(r.Keeps, old.Keeps),
		Deferral: baseline.Deferral{Until: cmp.Or(r.Until, old.Deferral.Until), Base: before.Upstream, Was: before.Kind, WasReason: before.Reason}}
	if old.Kind == baseline.Deferred {
		row.Reason = cmp.Or(row.Reason, old.Reason)
	}
	var err error
	switch {
	case before.Upstream == p.Upstream:
		_, err = refuse(p, true, "the pin has no upstream change to defer", "if upstream has moved, run driftgate refresh first")
	case row.Deferral.Until == "" || r.Expired(&row):
		_, err = refuse(p, true, "a deferral needs an end that has not passed", "add --until YYYY-MM-DD")
	}
	return row, err
}

func falsePremise(row *baseline.Row) string {
	claim := map[baseline.Kind]string{
		baseline.Mirror:     "our copy equals upstream's",
		baseline.Patch:      "both sides hold the file",
		baseline.Header:     "only the comments above the code differ",
		baseline.Whitespace: "only line endings and trailing space differ",
		baseline.Omitted:    "we do not hold the file",
		baseline.Local:      "upstream does not hold the file",
		baseline.Deferred:   "a change is waiting",
	}[row.Kind]
	if row.Keeps != "" {
		claim += " and our copy contains " + quote.Always(row.Keeps)
	}
	return fmt.Sprintf("the premise of %s is false: it says that %s", row.Kind, claim)
}
