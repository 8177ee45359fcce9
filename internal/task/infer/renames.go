package infer

import (
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/infer"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
)

// paths returns what the maps fit, and our files in their folders that no map fits.
func (s *Subject) paths() ([]drift.Path, error) {
	in := s.Input
	in.All = true
	result, err := drift.Compare(in)
	if err != nil {
		return nil, err
	}
	paths := slices.Concat(slices.DeleteFunc(result.Paths, func(p drift.Path) bool { return !p.InScope() }), result.Unlisted)
	seen := map[string]bool{drift.ConfigFile: true}
	for _, m := range s.Scope.Maps {
		files := object.Walk(s.Downstream, m.To, m.To, nil)
		for files.Next() {
			name := string(files.Path)
			isClaimed := slices.ContainsFunc(s.Scopes, func(scope *drift.Scope) bool { return scope.Baseline == name || scope.Matches(name) })
			if !isClaimed && !seen[name] {
				paths = append(paths, drift.Path{Name: name, Downstream: files.File})
				seen[name] = true
			}
		}
		if err := files.Err(); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// pairs finds, for upstream's files that we lack, those of our own that are copies of them.
func (s *Subject) pairs(paths []drift.Path) (pairs []infer.Pair, err error) {
	missing, own, err := s.oneSided(paths)
	if err != nil || len(missing.Files) == 0 || len(own.Files) == 0 {
		return nil, err
	}
	match, err := pairing.NewMatcher(own, "").With(missing)
	if err != nil {
		return nil, err
	}
	for _, name := range own.Paths() {
		pair, isPaired := match.Pairs[name]
		if isPaired && missing.Files[pair.Theirs].Exists() {
			pairs = append(pairs, infer.Pair{Old: pair.Theirs, New: name, Alone: !pair.ByPlace})
			delete(missing.Files, pair.Theirs) // A move has one end.
		}
	}
	slices.SortFunc(pairs, func(a, b infer.Pair) int { return strings.Compare(a.Old, b.Old) })
	return pairs, nil
}

// oneSided returns upstream's files that we lack, under the names that the maps give them, and our files that have no original.
func (s *Subject) oneSided(paths []drift.Path) (missing, own pairing.Tree, err error) {
	missing = pairing.Tree{Snapshot: s.Upstream, Files: map[string]object.File{}}
	own = pairing.Tree{Snapshot: s.Downstream, Files: map[string]object.File{}}
	for i := range paths {
		p := &paths[i]
		switch {
		case slices.Contains(s.Scope.Watch, p.Name), s.Scope.IsFrozen(p.Name):
			// The config names it, so it stays where it is.
		case p.Upstream.Exists() && !p.Downstream.Exists():
			missing.Files[p.Name] = p.Upstream
		case p.Upstream.Exists(), p.Recorded().Upstream.Exists(), !p.Downstream.Exists():
			// It has an original, or had one.
		default:
			if isTheirs, err := s.arrivesLater(p); err != nil {
				return missing, own, err
			} else if !isTheirs {
				own.Files[p.Name] = p.Downstream
			}
		}
	}
	return missing, own, nil
}

// arrivesLater reports whether upstream gets a file of that name after the pin. The rename is then its own, and a sync follows it.
func (s *Subject) arrivesLater(p *drift.Path) (bool, error) {
	if !p.InScope() {
		return false, nil
	}
	later, err := s.Tip.File(p.Source)
	return later.Exists(), err
}
