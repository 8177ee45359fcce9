package html

import (
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// The bounds keep the page quick to write and to open, however far the two sides have grown apart.
const (
	longestLine  = 2 << 10
	longestDiff  = 48 << 10
	roomForDiffs = 4 << 20
	mostDiffed   = 2000 // Files.
)

type diff struct {
	Title    string `json:"title"`
	Note     string `json:"note,omitempty"`
	Text     string `json:"text,omitempty"`
	CutLines int    `json:"cutLines,omitempty"`
}

func hasIncoming(p *drift.Path) bool { return p.Behind() || p.Recorded().Kind == baseline.Deferred }

// The patch of a file that we do not hold would be all of upstream's file.
func (f *file) hasPatch() bool { return f.compared.Downstream.Exists() && f.differs() }

func (f *file) differs() bool { return f.isPatched || f.compared.State() != drift.Same }

// addDiffs adds diffs until the page's limits are reached, the reddest files first.
func (l *listing) addDiffs(copies []*task.Judged) error {
	wanted := slices.DeleteFunc(slices.Clone(l.Files), func(f *file) bool {
		p := f.compared
		hasDiff := hasIncoming(p) || f.hasPatch()
		return !p.InScope() || !f.differs() || !hasDiff
	})
	slices.SortStableFunc(wanted, func(a, b *file) int { return int(a.Status - b.Status) })
	batches := make([][]drift.Path, len(copies))
	for _, f := range wanted[:min(len(wanted), mostDiffed)] {
		batches[f.Upstream] = append(batches[f.Upstream], *f.compared)
	}
	for i, batch := range batches {
		if err := copies[i].Side.PrefetchMerges(batch); err != nil {
			return err
		}
	}
	room := roomForDiffs
	for i, f := range wanted {
		if i >= mostDiffed || room <= 0 {
			f.Cut = true
			l.CutFiles++
			continue
		}
		if err := f.addDiffs(&copies[f.Upstream].Side.Input); err != nil {
			return err
		}
		for _, d := range f.Diffs {
			room -= len(d.Text)
		}
	}
	return nil
}

func (f *file) addDiffs(in *drift.Input) error {
	add := func(title string, compute func(*drift.Input, *drift.Path) (threeway.Delta, error)) error {
		delta, err := compute(in, f.compared)
		if err == nil && !delta.Empty() {
			f.Diffs = append(f.Diffs, bounded(title, delta))
		}
		return err
	}
	if hasIncoming(f.compared) {
		if err := add("What upstream changed", inspect.Incoming); err != nil {
			return err
		}
	}
	if f.hasPatch() {
		return add("What we changed", inspect.LocalPatch)
	}
	return nil
}

func bounded(title string, delta threeway.Delta) diff {
	d := diff{Title: title, Note: quote.LogLine(delta.Note)}
	var shown strings.Builder
	for _, hunk := range delta.Hunks {
		for line := range strings.Lines(hunk) {
			if shown.Len() >= longestDiff {
				d.CutLines++
			} else {
				shown.WriteString(quote.Block(quote.Clip(strings.TrimSuffix(line, "\n"), longestLine)) + "\n")
			}
		}
	}
	d.Text = strings.TrimSuffix(shown.String(), "\n")
	return d
}
