package report

import (
	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Diffs prints the change to each path, under its row's kind and reason.
func (p *Printer) Diffs(diffs []inspect.FileDiff) {
	for i := range diffs {
		p.diff(&diffs[i].Path, diffs[i].Delta, diffs[i].Patches)
	}
}

func (p *Printer) diff(path *drift.Path, d threeway.Delta, patches []string) {
	switch row := path.Recorded(); {
	case row.Reason != "":
		p.Linef("# %s (%s): %s", quote.LogPath(path.Name), row.Kind, row.Reason)
	case row.Kind != baseline.Mirror:
		p.Linef("# %s (%s)", quote.LogPath(path.Name), row.Kind)
	default:
		p.Linef("# %s", quote.LogPath(path.Name))
	}
	for _, reason := range patches {
		p.Linef("# patched by %s", reason)
	}
	if d.Note != "" {
		p.Linef("# %s", d.Note)
	}
	if len(d.Hunks) > 0 {
		p.Linef("--- %s", quote.LogPath("a/"+path.Name))
		p.Linef("+++ %s", quote.LogPath("b/"+path.Name))
		p.delta("", threeway.Delta{Hunks: d.Hunks})
	}
}
