package drift_test

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/lookalike"
)

// This file is the rule as the manual's baseline.md and config.md state it, with no thought for speed.

func covered(patterns []string, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }) {
			return true
		}
	}
	return false
}

func (p *project) expected(name string, theirs file) file {
	if p.transform && covered([]string{"**/*.c"}, name) && theirs.state().IsRegular() && !strings.Contains(theirs.text, "\x00") {
		theirs.text = strings.ReplaceAll(theirs.text, "old", "new")
	}
	return theirs
}

type bid struct {
	*project
	to, source string
	listed     bool
	unread     bool // It lies further out than the maps of the upstream that is judged, which reads only its rows.
}

func (b bid) holds() bool { return !b.unread && b.files[b.source].mode != 0 }

// reaches reports whether one of a project's maps lies at a place, or around it.
func (p *project) reaches(place string) bool {
	return slices.ContainsFunc(p.maps, func(m drift.Map) bool { return object.Within(place, m.To) })
}

// hasOriginal reports whether a map holds a path or, unless another of its upstream's does, has a row that names an original.
func (b bid) hasOriginal(name string, all []bid) bool {
	named := b.rows[name].Upstream.Exists() || b.rows[name].Deferral.Base.Exists()
	return b.holds() || (named && !slices.ContainsFunc(all, func(other bid) bool { return other.project == b.project && other.holds() }))
}

// bids returns the maps that cover a path, have an original if any has, and then have the innermost to.
func (w *world) bids(judged *project, name string) (bids []bid) {
	for _, p := range w.projects {
		for _, m := range p.maps {
			rest, below := object.Below(name, m.To)
			source := object.Join(m.From, rest)
			if rest == "" {
				rest = path.Base(m.From)
			}
			_, listed := p.rows[name]
			if below && name != drift.ConfigFile && (m.Include == nil || covered(m.Include, rest)) && !covered(m.Exclude, rest) &&
				(!m.OnlyExisting || listed || w.ours[name].mode != 0) {
				bids = append(bids, bid{p, m.To, source, listed, !judged.reaches(m.To)})
			}
		}
	}
	if originals := slices.DeleteFunc(slices.Clone(bids), func(b bid) bool { return !b.hasOriginal(name, bids) }); len(originals) > 0 {
		bids = originals
	}
	return slices.DeleteFunc(slices.Clone(bids), func(b bid) bool {
		return slices.ContainsFunc(bids, func(other bid) bool { return len(other.to) > len(b.to) })
	})
}

func (w *world) allPaths() (paths []string) {
	for name := range w.ours {
		paths = append(paths, name)
	}
	for _, p := range w.projects {
		for name := range p.rows {
			paths = append(paths, name)
		}
		for _, m := range p.maps {
			for source := range p.files {
				if rest, below := object.Below(source, m.From); below {
					paths = append(paths, object.Join(m.To, rest))
				}
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// findings returns "severity kind", or "", for each path of a project, and
// whether two maps tie for a file that both hold.
func (w *world) findings(p *project) (findings map[string]string, disputed bool) {
	findings = map[string]string{}
	for _, name := range w.allPaths() {
		bids := w.bids(p, name)
		holders := slices.DeleteFunc(slices.Clone(bids), func(b bid) bool { return !b.holds() })
		disputed = disputed || len(slices.Compact(slices.Clone(holders))) > 1
		ranked := slices.Concat(holders, slices.DeleteFunc(slices.Clone(bids), func(b bid) bool { return !b.listed }), bids)
		row, listed := p.rows[name]
		switch {
		case len(ranked) > 0 && ranked[0].project == p:
			theirs := p.files[ranked[0].source]
			if !listed {
				row.Kind = baseline.Mirror
			}
			if theirs.mode != 0 || w.ours[name].mode != 0 || listed {
				findings[name] = p.rule(situation{name, theirs, p.expected(name, theirs), w.ours[name], row, listed})
			}
		case listed && len(ranked) > 0 && ranked[0].hasOriginal(name, bids) && !row.Upstream.Exists() && !row.Deferral.Base.Exists() && row.Keeps == "":
			findings[name] = "warning stale-row"
		case listed && p.twoColumn:
			findings[name] = "warning stale-row"
		case listed:
			findings[name] = "error stale-row"
		}
	}
	return findings, disputed
}

type situation struct {
	name                   string
	theirs, expected, ours file
	row                    baseline.Row
	listed                 bool
}

func moved(side string, from drift.File, to file) string {
	switch {
	case !from.Exists():
		return "error " + side + "-added"
	case to.mode == 0:
		return "error " + side + "-deleted"
	}
	return "error " + side + "-changed"
}

func (p *project) rule(s situation) string {
	row, equal := s.row, s.expected == s.ours
	upstreamMoved, downstreamMoved := s.theirs.state() != row.Upstream, s.ours.state() != row.Downstream
	lostText := row.Keeps != "" && (s.ours.mode == object.Submodule || !strings.Contains(s.ours.text, row.Keeps))
	expired := row.Kind == baseline.Deferred && row.Deferral.Until < today
	switch {
	case p.twoColumn:
		return s.twoColumns()
	case p.allow && lostText:
		return "error premise-failed"
	case p.allow && expired:
		return "error expired"
	case equal && row.Kind != baseline.Mirror && !p.allow:
		return "error stale-row"
	case equal && (row.Kind != baseline.Mirror || upstreamMoved || downstreamMoved || s.ours.mode == 0):
		return "warning outdated-row"
	case equal:
		return ""
	case upstreamMoved:
		return moved("upstream", row.Upstream, s.theirs)
	case row.Kind == baseline.Unreviewed && (p.allow || !downstreamMoved):
		return "warning unreviewed"
	case p.allow:
		return ""
	case downstreamMoved:
		return moved("downstream", row.Downstream, s.ours)
	case row.Reason == "" && row.Kind != baseline.Mirror:
		return "error no-reason"
	case lostText || !s.premise():
		return "error premise-failed"
	case expired:
		return "error expired"
	}
	return ""
}

func (s situation) premise() bool {
	alike := s.ours.state().IsRegular() && s.expected.mode == s.ours.mode
	return map[baseline.Kind]bool{
		baseline.Patch:      s.theirs.mode != 0 && s.ours.mode != 0,
		baseline.Header:     alike && lookalike.HeaderOnly(s.name, []byte(s.expected.text), []byte(s.ours.text)),
		baseline.Whitespace: alike && lookalike.WhitespaceOnly([]byte(s.expected.text), []byte(s.ours.text)),
		baseline.Omitted:    s.ours.mode == 0,
		baseline.Local:      s.theirs.mode == 0,
		baseline.Deferred:   true,
	}[s.row.Kind]
}

func (s situation) twoColumns() string {
	held, rowFits := s.theirs.mode != 0, s.theirs.state().Blob == s.row.Upstream.Blob
	switch {
	case held && s.expected.text != s.ours.text && !rowFits:
		return moved("upstream", s.row.Upstream, s.theirs)
	case !held && !rowFits:
		return "warning upstream-deleted"
	case held && s.ours.mode != 0 && s.ours.mode != s.theirs.mode:
		return "warning upstream-changed"
	case s.listed && !rowFits:
		return "warning outdated-row"
	}
	return ""
}
