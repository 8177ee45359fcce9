package report

import (
	"cmp"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Imported prints what became of each entry of another tool's records.
func (p *Printer) Imported(result *adopt.ImportResult, dryRun bool) {
	var adopted []*adopt.Adopted
	failed := 0
	for i := range result.Entries {
		entry := &result.Entries[i]
		p.importedEntry(entry)
		if entry.Err != nil {
			failed++
		} else if entry.Adopted != nil {
			adopted = append(adopted, entry.Adopted)
		}
	}
	if result.Shallow {
		p.Linef("This clone is shallow, and may hide records of git subtree. Run git fetch --unshallow, and import again.")
	}
	switch upstreams := quote.Count(len(adopted), "upstream"); {
	case dryRun:
		p.Linef("This was a dry run: nothing was written. %s can be imported, and %d cannot.", upstreams, failed)
	case len(adopted) == 0:
		p.Linef("Nothing was written.")
	default:
		p.Linef("Wrote %s into %s, with the baselines in %s. Commit that, and run driftgate check in CI.", upstreams, drift.ConfigFile, adopt.BaselineFolder)
		p.next(stepsToGreen(adopted)...)
	}
	if failed > 0 && !dryRun {
		p.Linef("%d could not be imported. Once that is fixed, driftgate import takes only those.", failed)
	}
}

func (p *Printer) importedEntry(entry *adopt.Imported) {
	source := entry.Tool
	if location := cmp.Or(entry.Archive, entry.URL); location != "" {
		source += ", " + git.Redact(location)
	}
	if entry.Origin != "" {
		source += " at " + short(entry.Origin)
	}
	p.line(paint(bold, quote.LogPath(entry.To)), unpainted(" ("+source+")"))
	switch {
	case entry.Err != nil:
		p.line(paint(red, "Not imported: "), unpainted(Cause(entry.Err)))
	case entry.Adopted == nil:
		p.Linef("Skipped: %s.", entry.Skipped)
	default:
		if entry.Check != "" {
			p.Linef("%s", entry.Check)
		}
		p.origin(entry.Adopted)
		p.Linef("Files: %s.", describeKinds(countKinds(entry.Adopted.Baseline)))
		p.ownership(entry.Adopted)
		p.originCaveats(entry.Adopted)
		p.remarks(entry.Adopted)
		p.redAfterAdoption(entry.Adopted)
	}
	p.line()
}
