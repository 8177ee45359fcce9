package gate

import (
	"fmt"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Judge is [Check] for one upstream whose snapshots the caller already has,
// such as a tree that is only planned. It also returns the comparison behind the verdict.
func Judge(in drift.Input) (Upstream, drift.Result) { return judge(drift.Compare, in, false) }

// Unjudged returns the entry for an upstream that could not be compared.
func Unjudged(scope *drift.Scope, cause error) Upstream {
	if scope == nil {
		return Upstream{Verdict: NotRun, Err: cause}
	}
	return Upstream{Name: scope.Name, URL: gitrepo.Redact(scope.URL), Baseline: scope.Baseline, Verdict: NotRun, Err: cause}
}

func judge(compare controls.Comparator, in drift.Input, exhaustive bool) (Upstream, drift.Result) {
	in.Only, in.AllowEmpty = "", false // A verdict covers the whole scope.
	u := Unjudged(in.Scope, nil)
	u.Ref, u.Commit = in.Ref, in.Commit.String()
	u.TwoColumn = in.Baseline != nil && in.Baseline.TwoColumn()
	result, err := compare(in)
	if err == nil {
		u.HeaderOnly, err = countHeaderOnly(&in, result.Paths)
	}
	if err == nil {
		u.Controls, err = controls.Run(compare, in, result)
	}
	if err == nil && exhaustive {
		var everyPath []controls.Control
		everyPath, err = controls.Exhaustive(compare, in)
		u.Controls = append(u.Controls, everyPath...)
	}
	if u.Err = err; err == nil {
		u.Counts = result.Counts
		for i := range result.Paths {
			if p := &result.Paths[i]; p.Finding != "" {
				u.Findings = append(u.Findings, findingOf(p))
			}
		}
	}
	u.conclude()
	return u, result
}

func findingOf(p *drift.Path) Finding {
	f := Finding{
		Path: p.Name, Kind: p.Finding, Severity: p.Severity, State: p.State(),
		UpstreamBlob: p.Upstream.Blob.String(), DownstreamBlob: p.Downstream.Blob.String(), Message: explain(p),
	}
	if !p.InScope() {
		f.Cause = OutsideScope
	}
	return f
}

func countHeaderOnly(in *drift.Input, paths []drift.Path) (count int, err error) {
	kinds, err := in.Classify(paths, baseline.Header)
	for _, kind := range kinds {
		if kind == baseline.Header {
			count++
		}
	}
	return count, err
}

func explain(p *drift.Path) string {
	row := p.Recorded()
	switch p.Finding {
	case drift.UpstreamAdded:
		return "upstream added it"
	case drift.UpstreamDeleted:
		return "upstream deleted it"
	case drift.UpstreamChanged:
		if p.Severity == drift.Warning {
			return fmt.Sprintf("its mode is %s upstream and %s here", p.Upstream.Mode, p.Downstream.Mode)
		}
		return "upstream changed " + whatChanged(row.Upstream, p.Upstream)
	case drift.DownstreamAdded:
		return "we added it, and no row says why"
	case drift.DownstreamDeleted:
		return "we deleted it, and no row says why"
	case drift.DownstreamChanged:
		return "we changed " + whatChanged(row.Downstream, p.Downstream) + " since it was recorded"
	case drift.StaleRow:
		if !p.InScope() {
			return "its row is outside the scope"
		}
		return fmt.Sprintf("its row says %s, but the two sides are equal: the divergence was overwritten, or is no longer needed", row.Kind)
	case drift.NoReason:
		return fmt.Sprintf("its %s row has no reason", row.Kind)
	case drift.PremiseFailed:
		if row.Keeps != "" {
			return fmt.Sprintf("its row says %s and keeps %s, which is not true of our copy", row.Kind, quote.Always(row.Keeps))
		}
		return fmt.Sprintf("its row says %s, which is not true of our copy", row.Kind)
	case drift.Expired:
		return "upstream's change was deferred until " + row.Deferral.Until
	case drift.OutdatedRow:
		return "the two sides are equal, but its row is missing or out of date"
	case drift.Unreviewed:
		return "it differs, and nobody has said why"
	}
	return string(p.Finding)
}

func whatChanged(before, after drift.File) string {
	if before.Blob == after.Blob {
		return fmt.Sprintf("its mode from %s to %s", before.Mode, after.Mode)
	}
	return "it"
}
