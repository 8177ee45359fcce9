// Package deferral reads what a deferred row remembers, and checks the date that ends a deferral or an acceptance.
package deferral

import (
	"fmt"
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Without returns a row as it was before any deferral.
func Without(row baseline.Row) baseline.Row {
	if row.Kind == baseline.Deferred {
		row.Upstream, row.Kind, row.Reason = row.Deferral.Base, row.Deferral.Was, row.Deferral.WasReason
		row.Deferral = baseline.DeferralCells{}
	}
	return row
}

// MergeBase returns the upstream file that a row last carried, whether it is deferred or not.
func MergeBase(row baseline.Row) baseline.File { return Without(row).Upstream }

// CheckUntil refuses a value of --until that is no date, or has passed. It accepts "".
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
