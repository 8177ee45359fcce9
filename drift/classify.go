package drift

import (
	"errors"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// Classify returns, for each path, the narrowest kind that its content proves:
// mirror, omitted, local, generated, one of the given kinds (header, whitespace), or else patch.
// Space that has a meaning, as in a #! line, is a patch.
func (in *Input) Classify(paths []Path, kinds ...baseline.Kind) ([]baseline.Kind, error) {
	opaque, err := in.prefetchTexts(paths)
	if err != nil {
		return nil, err
	}
	narrowestFirst := append([]baseline.Kind{baseline.Mirror, baseline.Omitted, baseline.Local, baseline.Generated}, kinds...)
	withoutText := slices.DeleteFunc(slices.Clone(narrowestFirst), comparesText)
	found := make([]baseline.Kind, len(paths))
	err = parallel.Each(len(paths), func(i int) (err error) {
		candidates := narrowestFirst
		if opaque[i] {
			candidates = withoutText
		}
		found[i], err = in.firstProved(&paths[i], candidates)
		return err
	})
	return found, err
}

// prefetchTexts fetches what Classify will compare. It marks the paths whose upstream blob
// it has not fetched because our copy is binary or too large, and so looks like no text.
func (in *Input) prefetchTexts(paths []Path) (opaque []bool, err error) {
	var theirs []File
	ours := make([]File, 0, len(paths))
	for i := range paths {
		if mayLookAlike(&paths[i]) {
			ours = append(ours, paths[i].Downstream)
		}
	}
	if err := object.Prefetch(in.Downstream, ours); err != nil {
		return nil, err
	}
	opaque = make([]bool, len(paths))
	if object.NeverFetches(in.Upstream) {
		return opaque, nil
	}
	for i := range paths {
		p := &paths[i]
		if !mayLookAlike(p) || object.Holds(in.Upstream, p.Upstream) {
			continue
		}
		content, err := in.ourContent(p) // Any other error comes again when it is classified.
		opaque[i] = errors.Is(err, object.ErrTooLarge) || merge.IsBinary(content)
		if !opaque[i] {
			theirs = append(theirs, p.Upstream)
		}
	}
	return opaque, object.Prefetch(in.Upstream, theirs)
}

func mayLookAlike(p *Path) bool { return p.State() == Differs && haveOneRegularMode(p) }

func (in *Input) firstProved(p *Path, kinds []baseline.Kind) (baseline.Kind, error) {
	for _, kind := range kinds {
		switch holds, err := in.deserves(p, kind); {
		case errors.Is(err, object.ErrTooLarge):
			// What cannot be read proves nothing.
		case err != nil:
			return baseline.Patch, err
		case holds:
			return kind, nil
		}
	}
	return baseline.Patch, nil
}

// deserves reports whether a new row may get a kind. That is stricter than the kind's premise,
// which cannot be tightened without failing rows that are already committed.
func (in *Input) deserves(p *Path, kind baseline.Kind) (bool, error) {
	switch kind {
	case baseline.Whitespace:
		return in.looksAlike(p, lookalike.HarmlessWhitespace)
	case baseline.Header:
		if alike, err := in.differsInHeader(p); err != nil || !alike {
			return false, err
		}
		return in.Scope.DerivationOf(p.Name).admits(in, p, kind)
	default:
		return in.PremiseHolds(p, kind, "")
	}
}

// differsInHeader is looksAlike for headers, with a shortcut: if the longer file starts with code,
// it has no header that could account for the difference, and neither file is read any further.
func (in *Input) differsInHeader(p *Path) (bool, error) {
	if isAsStored := p.Expected == p.Upstream; isAsStored && haveOneRegularMode(p) && p.Upstream != p.Downstream {
		start, err := object.StartOfLonger(in.Upstream, p.Upstream, in.Downstream, p.Downstream)
		if err == nil && lookalike.StartsWithCode(start) {
			return false, nil
		}
	}
	return in.looksAlike(p, lookalike.HeaderOnly)
}
