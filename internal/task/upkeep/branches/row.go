package branches

import (
	"cmp"
	"fmt"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/text/quote"
)

type merger struct {
	files  fileMerger
	result *Result

	oursSyncedFirst, theirsSyncedFirst bool // Both have moved the pin, and this one less far.
}

// record merges the three records of one path.
func (m *merger) record(base, ours, theirs baseline.Record) baseline.Record {
	if row, agreed := either(base.Row(), ours.Row(), theirs.Row()); agreed {
		return row.Record()
	}
	if record, agreed := sameState(base, ours, theirs); agreed {
		return m.withWords(record, base, ours, theirs)
	}
	// A deferral that only one branch can speak for ends, which leaves its row behind. A hold would leave nothing red, so it stays.
	hold, _ := either(base.Hold(), ours.Hold(), theirs.Hold())
	base, ours, theirs = base.Undeferred(), ours.Undeferred(), theirs.Undeferred()
	record, proved := m.state(base, ours, theirs)
	if !proved {
		m.result.Disputed = append(m.result.Disputed, base.Path)
	}
	ofState := record.Reasons.OfCommits()
	record = m.withWords(record, base, ours, theirs)
	if ours.Base != theirs.Base {
		// The row stays behind a branch's sync. Reasons that name commits steer the next merge, so it keeps its
		// own, and takes no decline from that sync: it would seem past that commit, which would then come in.
		record.Reasons = record.Reasons.NotAbout(baseline.AboutDecline).With(ofState...)
	}
	isDivergence := ours.Kind.NeedsReason() || theirs.Kind.NeedsReason()
	if record.Kind == baseline.Mirror && len(record.Reasons) > 0 && isDivergence {
		record.Kind = baseline.Patch // As a mirror's remark, the reason would go with the next record.
	}
	if hold != "" {
		return record.Held(hold)
	}
	return record
}

// declinesMore reports whether a branch's sync has left out a commit that the other's may have brought in.
func declinesMore(base, record, other baseline.Record) bool {
	onlyHere := record.Reasons.About(baseline.AboutDecline).NewSince(other.Reasons).NewSince(base.Reasons)
	return record.Base != base.Base && len(onlyHere) > 0
}

// sameState merges records of which at most one has changed more than its words.
func sameState(base, ours, theirs baseline.Record) (baseline.Record, bool) {
	bare := func(record baseline.Record) baseline.Row {
		record.Reasons, record.Keeps = nil, ""
		if record.Deferred != nil {
			record.Deferred = &baseline.Deferral{Upstream: record.Deferred.Upstream, Until: record.Deferred.Until}
		}
		return record.Row()
	}
	row, agreed := either(bare(base), bare(ours), bare(theirs))
	deferAlike := func(a, b baseline.Record) bool {
		return (a.Deferred == nil) == (b.Deferred == nil) && a.Hold() == b.Hold()
	}
	return row.Record(), agreed && deferAlike(base, ours) && deferAlike(base, theirs)
}

// state returns the blobs and the kind for a file that both branches have changed, and whether they are proved.
func (m *merger) state(base, ours, theirs baseline.Record) (record baseline.Record, proved bool) {
	if record, agreed := sameState(base, ours, theirs); agreed {
		return record, true
	}
	switch {
	case ours.Base != theirs.Base:
		return m.behind(base, ours, theirs), false
	case declinesMore(base, ours, theirs):
		return ours, false // Git's merge of the copies has that commit, and must be red.
	case declinesMore(base, theirs, ours):
		return theirs, false
	}
	record = ours
	if record.Kind, proved = either(base.Kind, ours.Kind, theirs.Kind); !proved {
		record.Kind = widerKind(ours.Kind, theirs.Kind)
	}
	if ours.Ours == theirs.Ours {
		return record, true
	}
	if record.Ours, proved = m.files(base.Ours, ours.Ours, theirs.Ours); !proved {
		record.Base, record.Ours = base.Base, base.Ours // No resolution is that file, so each needs a record.
	}
	return record, proved
}

// behind returns the record from which a refresh must prove that the merged file has the rest.
//
// Of two syncs, that is the earlier one's. Git's merge keeps what it brought, even if upstream has
// taken that back before the later one, and against the base's row this would pass for an edit of ours.
func (m *merger) behind(base, ours, theirs baseline.Record) baseline.Record {
	switch {
	case ours.Base == base.Base:
		return ours
	case theirs.Base == base.Base:
		return theirs
	case m.oursSyncedFirst && !declinesMore(base, theirs, ours):
		return ours
	case m.theirsSyncedFirst && !declinesMore(base, ours, theirs):
		return theirs
	}
	return base
}

// widerKind claims no more than either branch does.
func widerKind(ours, theirs baseline.Kind) baseline.Kind {
	switch {
	case ours == baseline.Unreviewed, theirs == baseline.Unreviewed:
		return baseline.Unreviewed
	case ours == baseline.Mirror:
		return theirs
	case theirs == baseline.Mirror:
		return ours
	}
	return baseline.Patch
}

// withWords gives a record the reasons of both branches, and the text to keep. If it is deferred, so are the three.
func (m *merger) withWords(record, base, ours, theirs baseline.Record) baseline.Record {
	record.Reasons = union(base.Reasons, ours.Reasons, theirs.Reasons)
	if record.Deferred != nil {
		deferral := *record.Deferred
		deferral.Reasons = union(base.Deferred.Reasons, ours.Deferred.Reasons, theirs.Deferred.Reasons)
		record.Deferred = &deferral
	}
	keeps, agreed := either(base.Keeps, ours.Keeps, theirs.Keeps)
	record.Keeps = cmp.Or(keeps, theirs.Keeps)
	switch {
	case agreed:
		record.Keeps = keeps
	case ours.Keeps != "" && theirs.Keeps != "":
		record.Reasons = record.Reasons.With(baseline.ParseReasons("It must also contain " + quote.Always(theirs.Keeps) + ".")...)
		m.result.Notes = append(m.result.Notes, fmt.Sprintf("A row keeps one text, and %s had one on each branch. It keeps %s, and its reason names %s.",
			quote.Path(record.Path), quote.Always(ours.Keeps), quote.Always(theirs.Keeps)))
	}
	return record
}
