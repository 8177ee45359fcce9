package upkeep

import (
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Versions are the releases between which a sync goes. Either may be none.
type Versions struct{ From, To source.Release }

// String returns "1.6.55 to 1.6.58", or as much of that as is known. It is "" if the target is no release.
func (v Versions) String() string {
	switch {
	case v.To.Version == "":
		return ""
	case v.From.Version == "", v.From.Version == v.To.Version:
		return "to " + quote.Line(v.To.Version)
	}
	return quote.Line(v.From.Version) + " to " + quote.Line(v.To.Version)
}

// versionsBetween names the old pin only where the new one has a name, which spares a sync along a branch the search.
func (p *Planned) versionsBetween(from, to object.ID) (v Versions) {
	if v.To = p.Releases.Of(to); v.To.Version != "" {
		v.From = p.Releases.Of(from)
	}
	return v
}
