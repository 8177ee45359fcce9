package review

import (
	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/needs"
)

// leftOut finds what the changes that were carried need, and we do not hold.
// A file that gets a row as omitted counts too, since its row says nothing of the need.
func (r *reviewer) leftOut(changed []pair) ([]needs.Need, error) {
	if !r.atOldPin || r.Adoption {
		return nil, nil
	}
	var carried []needs.Change
	var newOmissions []baseline.Record
	for i, c := range changed {
		isCarried := c.now.Downstream != c.then.Downstream && r.Changes[i].Outcome != Behind
		switch {
		case !c.now.Downstream.Exists() && c.then.Row == nil:
			newOmissions = append(newOmissions, baseline.NoRecord(c.now.Name))
		case isCarried && !isOutput(c.now):
			carried = append(carried, needs.Change{Path: c.now.Name, OldSource: c.then.Source, Source: c.now.Source, Before: r.oldBase(c), After: c.now.Upstream})
		}
	}
	in := r.head
	in.Baseline, _ = in.Baseline.WithRecords(newOmissions...)
	return needs.Find(&in, r.base.Upstream, carried, func(string) bool { return false })
}
