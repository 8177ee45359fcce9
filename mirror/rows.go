package mirror

import (
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/deferral"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/text/reasons"
)

// mirrorRow is the row of a path whose copy is, or is to be, upstream's.
// A kept text outlives its patch, and an old mirror's remark stays.
func mirrorRow(p *drift.Path, old *baseline.Row) baseline.Row {
	row := baseline.Row{Path: p.Name, Upstream: p.Upstream, Downstream: p.Expected, Kind: baseline.Mirror, Keeps: old.Keeps}
	if old.Kind == baseline.Mirror {
		row.Reason = old.Reason
	}
	return row
}

// undeferred returns a row as it was before any deferral, so that its Upstream is the merge base.
func undeferred(row baseline.Row) baseline.Row { return deferral.Without(row) }

// deferredLike puts an undeferred row back under the deferral of an earlier one, if that had any.
func deferredLike(earlier, row baseline.Row) baseline.Row {
	if earlier.Kind != baseline.Deferred {
		return row
	}
	row.Deferral = baseline.DeferralCells{Until: earlier.Deferral.Until, Base: row.Upstream, Was: row.Kind, WasReason: row.Reason}
	row.Upstream, row.Kind, row.Reason = earlier.Upstream, baseline.Deferred, earlier.Reason
	return row
}

// isVacant reports whether an undeferred row knows of no file, as with no row at all, or a deferred addition.
func isVacant(row baseline.Row) bool {
	return row.Kind == baseline.Mirror && !row.Upstream.Exists() && !row.Downstream.Exists()
}

// isOmission reports whether a row records that we do not hold the file.
func isOmission(row baseline.Row) bool {
	if row.Downstream.Exists() {
		return false
	}
	return row.Kind == baseline.Omitted || row.Kind == baseline.Unreviewed
}

// reasonsOf returns why a row's sides differ. What stands above a mirror is only a remark.
func reasonsOf(row baseline.Row) string {
	if row.Kind == baseline.Mirror {
		return ""
	}
	return row.Reason
}

// widestKind returns the kind that claims no more than which sides hold the file.
func widestKind(row baseline.Row) baseline.Kind {
	switch {
	case !row.Downstream.Exists():
		return baseline.Omitted
	case !row.Upstream.Exists():
		return baseline.Local
	}
	return baseline.Patch
}

// widened returns a row after an upstream commit has changed how its sides differ. That reviews nothing.
func widened(row baseline.Row) baseline.Row {
	if row.Kind != baseline.Unreviewed {
		row.Kind = widestKind(row)
	}
	return row
}

// lostReasons returns the reasons for our own edits that one row has, and a later one does not.
func lostReasons(old, row baseline.Row) string {
	return reasons.Without(reasons.Own(reasonsOf(undeferred(old))), func(reason string) bool {
		return strings.Contains(undeferred(row).Reason, reason)
	})
}

// replaced returns the words that show a reason which a new row no longer has, or "".
func replaced(old, row baseline.Row) string {
	lost := lostReasons(old, row)
	if lost == "" {
		return ""
	}
	return "; this replaces the reason " + quote.Always(lost)
}
