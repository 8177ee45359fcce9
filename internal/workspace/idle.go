package workspace

import (
	"slices"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/text/escape"
)

// warnOfIdleGlobs tells of a glob that can match nothing in any map, as when it
// is written like an include, which starts below the map and not at the root.
func (w *Workspace) warnOfIdleGlobs(scope *drift.Scope) {
	warn := func(key string, patterns []string) {
		for _, pattern := range patterns {
			var set glob.Set
			if set.Add(pattern) == nil && !slices.ContainsFunc(scope.Maps, func(m drift.Map) bool { return set.MayCoverBelow(m.To) }) {
				zerolog.Ctx(w.ctx).Warn().Str("upstream", scope.Name).Str(key, escape.Line(pattern)).
					Msg("this glob can match no file in the scope; write it from the downstream's root")
			}
		}
	}
	warn("frozen", scope.Frozen)
	for _, transform := range scope.Transforms {
		warn("paths", transform.Paths)
	}
}
