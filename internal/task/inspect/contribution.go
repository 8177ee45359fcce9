package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Contribution is our change to a file, as upstream would make it.
type Contribution struct {
	Source        string // The path in the upstream.
	Reason        string
	Before, After drift.File
	Old, New      []byte
}

// Contribute restates our local patch against upstream's own bytes, free of our transforms.
// Before equals After where there is nothing to offer.
func Contribute(in *drift.Input, p *drift.Path) (c Contribution, err error) {
	shared, record := in.Pooled(), p.Record()
	c = Contribution{Source: p.Source, Reason: cmp.Or(record.Reasons.String(), subjectsOfPatches(p)), Before: record.Base, After: p.Downstream}
	if c.Old, err = shared.Upstream.Content(c.Before); err == nil {
		c.New, err = shared.Downstream.Content(c.After)
	}
	if err != nil {
		return c, fmt.Errorf("%s: %w", quote.Path(p.Name), err)
	}
	if slices.Contains(in.Unmerged, p.Name) || merge.Markers(c.New) > merge.Markers(c.Old) {
		return c, cause.SettleFirst(p.Name)
	}
	if !c.After.IsRegular() || merge.IsBinary(c.New) {
		return c, nil
	}
	c.New = in.Scope.Untransform(p.Name, c.New)
	if c.Before.IsRegular() && !merge.IsBinary(c.Old) {
		// What cannot be undone, such as a regex, shows as upstream's side of this merge.
		base := in.Scope.Untransform(p.Name, in.Scope.Transform(p.Name, c.Old))
		// Undoing eol is a guess, and upstream's own file knows better.
		base, c.New = threeway.MatchEndings(base, c.New, c.Old)
		var conflicts int
		if c.New, conflicts, err = merge.Merge(base, c.New, c.Old, merge.Labels{}); err != nil {
			return c, fmt.Errorf("%s: %w", quote.Path(p.Name), err)
		} else if conflicts > 0 {
			return c, fmt.Errorf("%s: our patch touches lines that a transform rewrites and cannot undo; export the other paths, and port this one from driftgate diff", quote.Path(p.Name))
		}
	}
	c.After.Blob = in.Upstream.Format.Sum("blob", c.New)
	return c, nil
}

func subjectsOfPatches(p *drift.Path) string {
	var subjects []string
	for _, file := range p.Patches() {
		subjects = append(subjects, cmp.Or(file.Subject, file.Path))
	}
	return strings.Join(subjects, "; ")
}
