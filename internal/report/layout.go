package report

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// maps says where init found the copy's originals.
func (p *Printer) maps(a *adopt.Adopted) {
	if !a.Layout.IsWorkedOut {
		return
	}
	for i, m := range a.Scope.Maps {
		if i == aFew {
			p.Linef("  and %s", quote.Count(len(a.Scope.Maps)-i, "more map"))
			return
		}
		p.Linef("  %s comes from upstream's %s", quote.Path(cmp.Or(m.To, "the root")), quote.Path(cmp.Or(m.From, "root")))
	}
}

// untracked says what the gate does not see of the files at the copy's place.
func (p *Printer) untracked(a *adopt.Adopted) {
	layout := &a.Layout
	if newer := layout.Newer; newer.Path != "" {
		p.Linef("The copy seems newer than all that this upstream has: %s says %s, and upstream's newest says %s. If the project has moved, use its new URL; otherwise what it added since counts as our patches.",
			quote.Path(newer.Path), quote.Always(newer.Ours), quote.Always(newer.Theirs))
	}
	for _, name := range layout.Amalgamations {
		p.Linef("%s is an amalgamation of several of upstream's files, so no map brings it all their fixes. To gate it whole, add an [[upstream.generate]] table that builds it.", quote.Path(name))
	}
	if len(layout.Minified) > 0 {
		p.Linef("Minified, and not gated: %s. If that is built from this upstream, add an [[upstream.generate]] table that builds it.", few(layout.Minified))
	}
	if len(layout.Restored) > 0 {
		p.Linef("Upstream had deleted these before the pin, so they are ours now: %s.", few(layout.Restored))
	}
	named := slices.Concat(layout.Amalgamations, layout.Minified, layout.Restored)
	if own := slices.DeleteFunc(slices.Clone(layout.Own), func(name string) bool { return slices.Contains(named, name) }); len(own) > 0 {
		p.Linef("Not gated, since no original was found: %s. If one is vendored, give it a map in %s.", few(own), drift.ConfigFile)
	}
	var strays []string
	for _, pair := range layout.Strays {
		strays = append(strays, pair.Ours+" (from "+pair.Theirs+")")
	}
	switch {
	case len(strays) == 0:
	case layout.IsWorkedOut:
		p.Linef("These seem to be copies too, in other places, and are not gated: %s. If they are part of this copy, undo what init wrote and give a PATH that holds them all. Otherwise adopt each place with its PATH and a --name.", few(strays))
	default:
		p.Linef("These come from elsewhere in upstream, and no fix would reach them: %s. Give them a map, or undo what init wrote and run it without --from.", few(strays))
	}
}
