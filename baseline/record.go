package baseline

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// Record is what a [Row] means, apart from how the file spells it. Whether or not a change
// is deferred, the fields other than Deferred describe the copy as it was last brought up to date.
//
// The gate reads rows. Everything that plans a change reads and writes records.
type Record struct {
	Path     string
	Base     File // Upstream's file when its changes were last carried: the merge base.
	Ours     File
	Kind     Kind // Never Deferred.
	Reasons  Reasons
	Keeps    string
	Deferred *Deferral // Nil unless an upstream change is put off. It is never changed in place.
}

// Deferral puts off the change from a record's Base to a later file of upstream's.
type Deferral struct {
	Upstream File
	Until    string // The last green day, as YYYY-MM-DD.
	Reasons  Reasons
	Hold     Hold // If set, nothing of upstream's is put off: the row waits for a person.
}

// Hold is a doubt about a copy that only a person can settle. Its row is red, under either
// policy, and no sync writes the file until a person runs driftgate record on it by name.
type Hold string

// The holds. Each is also the reason that the file shows.
const (
	HoldTransforms Hold = "The transforms changed, and our copy may lack that."
	HoldOrigin     Hold = "Our copy may lack a change that upstream made before the pin."
	HoldOutput     Hold = "Its generator does not make this file from the inputs that its row names."
	HoldMoved      Hold = "Upstream has moved lines into this file that we had deleted from another."
	HoldReverted   Hold = "Our copy has a commit that upstream has reverted."
	HoldUndone     Hold = "Upstream has made a change that our copy has too, and has undone it."
	HoldNeeded     Hold = "Our copies have come to need this file of upstream's, and the scope leaves it out."
	HoldOldBranch  Hold = "The release that we came from had a change here that the pinned one lacks."
)

// A hold is spelled as a deferral of nothing that has long run out, so it needs no cell of its own.
const holdUntil = "2000-01-01"

func parseHold(reason string) Hold {
	if hold := Hold(reason); slices.Contains([]Hold{HoldTransforms, HoldOrigin, HoldOutput, HoldMoved, HoldReverted, HoldUndone, HoldNeeded, HoldOldBranch}, hold) {
		return hold
	}
	return ""
}

// Record decodes the row.
func (r *Row) Record() Record {
	record := Record{Path: r.Path, Base: r.Upstream, Ours: r.Downstream, Kind: r.Kind, Reasons: ParseReasons(r.Reason), Keeps: r.Keeps}
	if r.Kind == Deferred {
		record.Deferred = &Deferral{Upstream: r.Upstream, Until: r.Deferral.Until, Reasons: record.Reasons, Hold: parseHold(r.Reason)}
		record.Base, record.Kind, record.Reasons = r.Deferral.Base, r.Deferral.Was, ParseReasons(r.Deferral.WasReason)
	}
	return record
}

// Row encodes the record.
func (r Record) Row() Row {
	row := Row{Path: r.Path, Upstream: r.Base, Downstream: r.Ours, Kind: r.Kind, Reason: r.Reasons.String(), Keeps: r.Keeps}
	if d := r.Deferred; d != nil {
		row.Deferral = DeferralCells{Until: d.Until, Base: row.Upstream, Was: row.Kind, WasReason: row.Reason}
		row.Upstream, row.Kind, row.Reason = d.Upstream, Deferred, d.Reasons.String()
	}
	return row
}

// NoRecord returns what the lack of a row means: a mirror of two absent files.
func NoRecord(path string) Record { return Record{Path: path, Kind: Mirror} }

// Record returns the record of a path, or [NoRecord].
func (b *Baseline) Record(path string) Record {
	if row, listed := b.Row(path); listed {
		return row.Record()
	}
	return NoRecord(path)
}

// Records yields the record of each row, in the byte order of their paths.
func (b *Baseline) Records() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for row := range b.Rows("") {
			if !yield(row.Record()) {
				return
			}
		}
	}
}

// WithRecords returns the baseline with some records in place of those that it has, and whether that changes it.
// One that is [NoRecord] removes its row, unless another gives that path a new one.
func (b *Baseline) WithRecords(records ...Record) (next *Baseline, changed bool) {
	var set []Row
	var remove []string
	for _, record := range records {
		old, listed := b.Row(record.Path)
		row := record.Row()
		needsNoRow := record.IsVacant() && record.Deferred == nil
		switch {
		case needsNoRow && listed:
			remove = append(remove, record.Path)
		case !needsNoRow && row != old:
			set = append(set, row)
		}
	}
	if len(set)+len(remove) == 0 {
		return b, false
	}
	return b.With(set, remove), true
}

// Upstream returns upstream's file that the record accounts for, be its change carried or deferred.
func (r Record) Upstream() File {
	if r.Deferred != nil {
		return r.Deferred.Upstream
	}
	return r.Base
}

// Why returns the reasons why the two sides differ. What stands above a mirror is only a remark.
func (r Record) Why() Reasons {
	if r.Kind == Mirror {
		return nil
	}
	return r.Reasons
}

// AllReasons returns all that the row says, with the reasons for its deferral.
func (r Record) AllReasons() Reasons {
	if r.Deferred == nil {
		return r.Reasons
	}
	return r.Deferred.Reasons.With(r.Reasons...)
}

// IsVacant reports whether the record knows of no file, as with no row at all, or a deferred addition.
func (r Record) IsVacant() bool { return r.Kind == Mirror && !r.Base.Exists() && !r.Ours.Exists() }

// IsOmission reports whether the record says that we do not hold the file.
func (r Record) IsOmission() bool {
	saysSo := r.Kind == Omitted || r.Kind == Unreviewed
	return saysSo && !r.Ours.Exists()
}

// IsUnwanted reports an omission for which a person has given a reason.
func (r Record) IsUnwanted() bool {
	return r.Kind == Omitted && !r.Ours.Exists() && len(r.Reasons.Own()) > 0
}

// Hold returns why the row waits for a person, or "".
func (r Record) Hold() Hold {
	if r.Deferred == nil {
		return ""
	}
	return r.Deferred.Hold
}

// Held returns the record of a copy that waits for a person.
func (r Record) Held(hold Hold) Record {
	r.Deferred = &Deferral{Upstream: r.Base, Until: holdUntil, Reasons: ParseReasons(string(hold)), Hold: hold}
	return r
}

// Undeferred returns the record without its deferral.
func (r Record) Undeferred() Record {
	r.Deferred = nil
	return r
}

// CheckUntil refuses an end of a deferral or an acceptance that is no date, or has passed. It accepts "".
func CheckUntil(until, today string) error {
	if until == "" {
		return nil
	}
	if _, err := time.Parse(time.DateOnly, until); err != nil {
		return fmt.Errorf("--until %s is not a date; write it as YYYY-MM-DD", quote.Always(until))
	}
	if until < today {
		return fmt.Errorf("--until %s has already passed; give a later date", until)
	}
	return nil
}
