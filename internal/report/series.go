package report

import (
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// Series prints the patch files that were written, and how to put them in charge.
func (p *Printer) Series(result *upkeep.Series) {
	if len(result.Files) == 0 {
		p.Linef("No copy differs, so no patch was written.")
		return
	}
	for _, path := range result.Files {
		p.Linef("Wrote %s.", quote.LogPath(path))
	}
	if result.List != "" {
		p.Linef("Add each name to the end of %s.", quote.LogPath(result.List))
	} else if !result.IsConfigured {
		p.Linef("Add this to %s, as the last transform of %s:", drift.ConfigFile, result.Upstream)
		p.Linef("  [[upstream.transform]]")
		p.Linef("  patches = %s", tomlfile.String(object.Join(result.Folder, "*.patch")))
	}
	p.Linef("Then let the patches take the place of the rows' reasons: driftgate record --all --kind mirror")
}
