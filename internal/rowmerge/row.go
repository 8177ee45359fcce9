package rowmerge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/text/quote"
)

type merger struct {
	files  Files
	result *Result

	oursSyncedFirst, theirsSyncedFirst bool // Both have moved the pin, and this one less far.
}

func (m *merger) row(base, ours, theirs baseline.Row) baseline.Row {
	if row, agreed := either(base, ours, theirs); agreed {
		return row
	}
	if row, agreed := sameState(base, ours, theirs); agreed {
		return m.withWords(row, base, ours, theirs)
	}
	// A deferral that only one branch can speak for ends, which leaves its row behind.
	base, ours, theirs = undeferred(base), undeferred(ours), undeferred(theirs)
	row, proved := m.state(base, ours, theirs)
	if !proved {
		m.result.Disputed = append(m.result.Disputed, base.Path)
	}
	ofState := row.Record().Reasons.OfCommits()
	row = m.withWords(row, base, ours, theirs)
	if ours.Upstream != theirs.Upstream {
		// The row stays behind a branch's sync. Reasons that name commits steer the next merge, so it keeps its
		// own, and takes no decline from that sync: it would seem past that commit, which would then come in.
		row.Reason = row.Record().Reasons.NotAbout(baseline.AboutDecline).With(ofState...).String()
	}
	if row.Kind == baseline.Mirror && row.Reason != "" && isDivergence(ours, theirs) {
		row.Kind = baseline.Patch // As a mirror's remark, the reason would go with the next record.
	}
	return row
}

func undeferred(row baseline.Row) baseline.Row { return row.Record().Undeferred().Row() }

// declinesMore reports whether a branch's sync has left out a commit that the other's may have brought in.
func declinesMore(base, row, other baseline.Row) bool {
	onlyHere := row.Record().Reasons.About(baseline.AboutDecline).NewSince(other.Record().Reasons).NewSince(base.Record().Reasons)
	return row.Upstream != base.Upstream && len(onlyHere) > 0
}

func isDivergence(rows ...baseline.Row) bool {
	return slices.ContainsFunc(rows, func(row baseline.Row) bool { return row.Kind.NeedsReason() })
}

// sameState merges rows of which at most one has changed more than its words.
func sameState(base, ours, theirs baseline.Row) (baseline.Row, bool) {
	bare := func(row baseline.Row) baseline.Row {
		row.Reason, row.Keeps, row.Deferral.WasReason = "", "", ""
		return row
	}
	row, agreed := either(bare(base), bare(ours), bare(theirs))
	deferred := func(row baseline.Row) bool { return row.Kind == baseline.Deferred }
	return row, agreed && deferred(ours) == deferred(theirs) && deferred(base) == deferred(ours)
}

// state returns the blobs and the kind for a file that both branches have changed, and whether they are proved.
func (m *merger) state(base, ours, theirs baseline.Row) (row baseline.Row, proved bool) {
	if row, agreed := sameState(base, ours, theirs); agreed {
		return row, true
	}
	switch {
	case ours.Upstream != theirs.Upstream:
		return m.behind(base, ours, theirs), false
	case declinesMore(base, ours, theirs):
		return ours, false // Git's merge of the copies has that commit, and must be red.
	case declinesMore(base, theirs, ours):
		return theirs, false
	}
	row = ours
	if row.Kind, proved = either(base.Kind, ours.Kind, theirs.Kind); !proved {
		row.Kind = widerKind(ours, theirs)
	}
	if ours.Downstream == theirs.Downstream {
		return row, true
	}
	if row.Downstream, proved = m.files(base.Downstream, ours.Downstream, theirs.Downstream); !proved {
		row.Upstream, row.Downstream = base.Upstream, base.Downstream // No resolution is that file, so each needs a record.
	}
	return row, proved
}

// behind returns the row from which a refresh must prove that the merged file has the rest.
//
// Of two syncs, that is the earlier one's. Git's merge keeps what it brought, even if upstream has
// taken that back before the later one, and against the base's row this would pass for an edit of ours.
func (m *merger) behind(base, ours, theirs baseline.Row) baseline.Row {
	switch {
	case ours.Upstream == base.Upstream:
		return ours
	case theirs.Upstream == base.Upstream:
		return theirs
	case m.oursSyncedFirst && !declinesMore(base, theirs, ours):
		return ours
	case m.theirsSyncedFirst && !declinesMore(base, ours, theirs):
		return theirs
	}
	return base
}

// widerKind claims no more than either branch does.
func widerKind(ours, theirs baseline.Row) baseline.Kind {
	switch {
	case ours.Kind == baseline.Unreviewed, theirs.Kind == baseline.Unreviewed:
		return baseline.Unreviewed
	case ours.Kind == baseline.Mirror:
		return theirs.Kind
	case theirs.Kind == baseline.Mirror:
		return ours.Kind
	}
	return baseline.Patch
}

// withWords gives a row the reasons of both branches, and the text to keep.
func (m *merger) withWords(row, base, ours, theirs baseline.Row) baseline.Row {
	row.Reason = bothReasons(base.Reason, ours.Reason, theirs.Reason)
	row.Deferral.WasReason = bothReasons(base.Deferral.WasReason, ours.Deferral.WasReason, theirs.Deferral.WasReason)
	keeps, agreed := either(base.Keeps, ours.Keeps, theirs.Keeps)
	row.Keeps = cmp.Or(keeps, theirs.Keeps)
	switch {
	case agreed:
		row.Keeps = keeps
	case ours.Keeps != "" && theirs.Keeps != "":
		row.Reason = baseline.ParseReasons(row.Reason).With(baseline.ParseReasons("It must also contain " + quote.Always(theirs.Keeps) + ".")...).String()
		m.result.Notes = append(m.result.Notes, fmt.Sprintf("A row keeps one text, and %s had one on each branch. It keeps %s, and its reason names %s.",
			quote.Path(row.Path), quote.Always(ours.Keeps), quote.Always(theirs.Keeps)))
	}
	return row
}

func bothReasons(base, ours, theirs string) string {
	return baseline.Reasons{}.With(union(baseline.ParseReasons(base), baseline.ParseReasons(ours), baseline.ParseReasons(theirs))...).String()
}
