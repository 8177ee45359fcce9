package audit

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/version"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Published returns the package that stands for a copy, and then those in its other directories.
// Each has the version of the side's commit, or none if that is no release of it. Only a Go module between tags needs history.
func Published(side *workspace.Side, paths []drift.Path, addresses []string) ([]Manifest, error) {
	id, err := identify(side.Scope, paths, addresses, side.Upstream)
	id.Packages = only(id.Packages, func(m Manifest) bool { return !m.IsPrivate })
	main, hasMain := id.Main()
	if err != nil || !hasMain {
		return nil, err
	}
	s := &audited{Side: side, graph: newGraph(side), pin: side.Commit}
	for _, address := range addresses {
		s.repositories = append(s.repositories, osv.RepositoryName(address))
	}
	packages := append([]Manifest{main}, only(id.Packages, func(m Manifest) bool { return id.IsWhole && m.Dir != main.Dir })...)
	sources := heldSources(paths)
	for i, m := range packages {
		if packages[i].Version, err = s.publishedVersion(m, sources); err != nil {
			return nil, err
		}
	}
	return packages, nil
}

func (s *audited) publishedVersion(m Manifest, sources []string) (string, error) {
	order, ofAny := osv.OrderOf(m.Ecosystem), s.Releases.Of(s.Commit)
	number, hasOwnTags := strings.TrimPrefix(s.Archive.Version, "v"), false
	if number == "" {
		tags, _ := s.Source.Tags() // Without them, the commit names the copy.
		family := version.Series{Patterns: s.tagPatterns(m, tags)}
		hasOwnTags = slices.ContainsFunc(tags, func(tag string) bool { return isNamedInTag(m, tag) && family.Reads(tag) })
		if tag := s.tagIn(family, ofAny, sources); tag != "" {
			number = order.Number(family.Text(tag))
		}
		if m.Ecosystem == osv.Go && (number == "" || isOfOtherModule(m, number)) {
			return s.untaggedModule(m)
		}
	}
	// A package in a directory may have numbers of its own, and no tags.
	if m.Dir != "" && m.Version != "" && !hasOwnTags && cmp.Or(number, ofAny.Version) != "" {
		number = m.Version
	}
	if !order.Reads(number) || (number == m.Version && strings.HasPrefix(number, "0.0.0")) {
		return "", nil
	}
	return number, nil
}

// tagIn returns the tag of a family that has our files as the commit has them, or "". The likely release is tried first.
func (s *audited) tagIn(family version.Series, likely source.Release, sources []string) string {
	switch {
	case len(family.Patterns) == 0:
		return ""
	case family.Reads(likely.Tag):
		return likely.Tag
	}
	scope := *s.Scope
	scope.TagPattern = family.Patterns
	isHeld := func(path string) bool {
		_, found := slices.BinarySearch(sources, path)
		return found || len(sources) == 0
	}
	return source.NewReleases(s.Source, &scope, isHeld).Of(s.Commit).Tag
}

// untaggedModule returns the version that the go command gives the commit, or "" if the history is not there.
func (s *audited) untaggedModule(m Manifest) (string, error) {
	if s.Source.Reach(s.Commit) != nil || s.Source.IsShallow() {
		return "", nil //nolint:nilerr // The commit then names the copy.
	}
	s.tips = []object.ID{s.Commit}
	if err := s.read(); err != nil {
		return "", err
	}
	order := osv.OrderOf(osv.Go)
	_, major, _ := module.SplitPathVersion(m.Name)
	earlier := only(s.taggedReleases(m, order), func(r release) bool {
		name := "v" + r.number
		return strings.HasSuffix(r.tag, name) && semver.Canonical(name) == name && module.CheckPathMajor(name, major) == nil && s.contains(s.pin, r.commit)
	})
	slices.SortFunc(earlier, func(a, b release) int { return order.Compare(a.number, b.number) })
	if last := len(earlier) - 1; last >= 0 && earlier[last].commit == s.pin {
		return earlier[last].number, nil // A pre-release.
	}
	return s.pseudoVersion(m, earlier), nil
}
