package listing

import (
	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/text/escape"
	"github.com/driftgate/driftgate/mirror"
)

// Diff prints the change to one path under its row's kind and reason, and nothing if there is no change.
func (p *Printer) Diff(path *drift.Path, d mirror.Delta) {
	if d.Empty() {
		return
	}
	switch row := path.Recorded(); {
	case row.Reason != "":
		p.Linef("# %s (%s): %s", escape.Path(path.Name), row.Kind, row.Reason)
	case row.Kind != baseline.Mirror:
		p.Linef("# %s (%s)", escape.Path(path.Name), row.Kind)
	default:
		p.Linef("# %s", escape.Path(path.Name))
	}
	if d.Note != "" {
		p.Linef("# %s", d.Note)
	}
	if len(d.Hunks) > 0 {
		p.Linef("--- %s", escape.Path("a/"+path.Name))
		p.Linef("+++ %s", escape.Path("b/"+path.Name))
		p.hunks(mirror.Delta{Hunks: d.Hunks})
	}
}
