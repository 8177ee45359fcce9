package gate

import (
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// nameRenames says where a deleted file seems to have gone. Under only_existing, no other finding would show its new name.
func nameRenames(in *drift.Input, result *drift.Result, findings []Finding) {
	if len(result.Unlisted) == 0 {
		return
	}
	var gone []rename.End
	var of []*Finding
	for i := range findings {
		if findings[i].Kind == drift.UpstreamDeleted {
			row, _ := in.Baseline.Row(findings[i].Path)
			gone, of = append(gone, rename.End{Name: row.Path, Source: row.Path, File: row.Upstream}), append(of, &findings[i])
		}
	}
	if len(gone) == 0 {
		return
	}
	unlisted := make([]rename.End, len(result.Unlisted))
	for i, p := range result.Unlisted {
		unlisted[i] = rename.End{Name: p.Name, Source: p.Source, File: p.Upstream}
	}
	unlisted = rename.Plausible(gone, unlisted)
	files := in.Upstream
	files.Store = object.Either(files.Store, in.Downstream.Store)
	pairs, _ := rename.Similar(files, gone, unlisted) // Only the wording depends on it.
	for i, j := range pairs {
		of[i].Message = "upstream seems to have renamed it to " + quote.Path(unlisted[j].Source)
	}
}
