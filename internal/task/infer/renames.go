package infer

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/infer"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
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
				paths, seen[name] = append(paths, drift.Path{Name: name, Downstream: files.File}), true
			}
		}
		if err := files.Err(); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// pairs finds, for upstream's files that we lack, those of our own that are like them.
func (s *Subject) pairs(paths []drift.Path) ([]infer.Pair, error) {
	missing, own, err := s.oneSided(paths)
	if err != nil {
		return nil, err
	}
	missing = rename.Plausible(own, missing)
	own = rename.Plausible(missing, own)
	files := s.Downstream
	files.Store = object.Either(s.Upstream.Store, files.Store)
	found, err := rename.Similar(files, missing, own)
	if err != nil {
		return nil, err
	}
	pairRewritten(files, missing, own, found)
	var pairs []infer.Pair
	for _, i := range slices.Sorted(maps.Keys(found)) {
		theirs, ours := missing[i], own[found[i]]
		pairs = append(pairs, infer.Pair{Old: theirs.Name, New: ours.Name, Alone: isConvincing(files, theirs, ours)})
	}
	return pairs, nil
}

// isConvincing asks more than likeness of a short file, since short files are alike by chance.
func isConvincing(files drift.Snapshot, theirs, ours rename.End) bool {
	content, _ := files.Content(ours.File) // What cannot be read convinces nobody.
	if infer.IsDistinctive(ours.Name, content) {
		return true
	}
	keepsHalfItsName := stemOf(theirs.Name) == stemOf(ours.Name) || path.Dir(theirs.Name) == path.Dir(ours.Name)
	hasBody, _ := rename.HasBody(files, ours)
	return keepsHalfItsName && hasBody
}

func stemOf(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

func (s *Subject) oneSided(paths []drift.Path) (missing, own []rename.End, err error) {
	for i := range paths {
		p := &paths[i]
		switch {
		case slices.Contains(s.Scope.Watch, p.Name), s.Scope.IsFrozen(p.Name):
			// The config names it, so it stays where it is.
		case p.Upstream.Exists() && !p.Downstream.Exists():
			missing = append(missing, rename.End{Name: p.Name, Source: p.Source, File: p.Upstream})
		case p.Upstream.Exists(), p.Recorded().Upstream.Exists(), !p.Downstream.Exists():
			// It has an original, or had one.
		default:
			if isTheirs, err := s.arrivesLater(p); err != nil {
				return nil, nil, err
			} else if !isTheirs {
				own = append(own, rename.End{Name: p.Name, Source: p.Name, File: p.Downstream})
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

// pairRewritten adds the files in which few lines are equal, and which keep their name but for its extension.
func pairRewritten(files drift.Snapshot, missing, own []rename.End, found rename.Pairs) {
	taken := map[int]bool{}
	for _, j := range found {
		taken[j] = true
	}
	theirs := byStem(missing, func(i int) bool { _, isPaired := found[i]; return isPaired })
	for stem, ours := range byStem(own, func(j int) bool { return taken[j] }) {
		const mostCompared = 16
		if len(ours)*len(theirs[stem]) > mostCompared {
			continue
		}
		for _, i := range theirs[stem] {
			original, _ := files.Content(missing[i].File) // What cannot be read is no copy.
			at := slices.IndexFunc(ours, func(j int) bool {
				content, _ := files.Content(own[j].File)
				return !taken[j] && infer.IsCopy(own[j].Name, original, content)
			})
			if at >= 0 {
				found[i], taken[ours[at]] = ours[at], true
			}
		}
	}
}

func byStem(ends []rename.End, skip func(int) bool) map[string][]int {
	stems := map[string][]int{}
	for i, end := range ends {
		if stem := stemOf(end.Name); !skip(i) {
			stems[stem] = append(stems[stem], i)
		}
	}
	return stems
}
