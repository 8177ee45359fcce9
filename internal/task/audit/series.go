package audit

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/mod/module"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/version"
)

// release is one version of a package. Without a tag, its commit is zero.
type release struct {
	number, tag string
	commit      object.ID
}

func (r release) name() string { return cmp.Or(r.tag, r.number) }

// isFinished is false for semver's 2.0.0-0 too, which alone keeps a dash between its numbers.
func (r release) isFinished() bool {
	return !isPreReleaseTag(r.number) && version.Dotted(r.number) == r.number
}

// series is the releases of one package, and where our copy stands among them.
type series struct {
	order    osv.Order
	releases []release // Lowest first.
	// ours holds the indexes of the releases that the pin is. If it is none, this is the one that it follows, if that is known.
	ours    []int
	isExact bool
	// isClaimed says that only a manifest gives the number. Projects often write it there long before they release.
	isClaimed bool
	next      int // The lowest release that comes after an inexact pin, or len(releases).
	indexes   map[string]int
}

// index finds a release by its tag or its number. It is -1 if there is none.
func (v *series) index(text string) int {
	i, isKnown := v.indexes[text]
	if isKnown {
		return i
	}
	i = -1
	if v.order.Reads(text) {
		if at, found := slices.BinarySearchFunc(v.releases, text, v.compare); found {
			i = at
		}
	}
	v.indexes[text] = i
	return i
}

func (v *series) compare(r release, number string) int { return v.order.Compare(r.number, number) }

// highest is the index of our highest release, or -1.
func (v *series) highest() int {
	if len(v.ours) == 0 {
		return -1
	}
	return v.ours[len(v.ours)-1]
}

// seriesKey is one of our packages, or -1 for the upstream as a whole, and the ecosystem that orders its versions.
type seriesKey struct {
	manifest  int
	ecosystem string
}

func (s *audited) keyOf(named osv.Package) seriesKey {
	key := seriesKey{s.manifestOf(named), named.Ecosystem}
	if _, hasMain := s.Main(); key.manifest < 0 && hasMain {
		key.manifest = 0
	}
	if osv.OrderOf(key.ecosystem) == (osv.Order{}) {
		key.ecosystem = ""
	}
	return key
}

func (s *audited) seriesOf(key seriesKey) (*series, error) {
	if known := s.series[key]; known != nil {
		return known, nil
	}
	var m Manifest
	if key.manifest >= 0 {
		m = s.Packages[key.manifest]
	}
	v := &series{order: osv.OrderOf(key.ecosystem), indexes: map[string]int{}}
	v.releases = append(s.withoutBuilds(s.taggedReleases(m, v.order), key), s.releasesInRecords(key)...)
	slices.SortFunc(v.releases, func(a, b release) int { return cmp.Or(v.compare(a, b.number), cmp.Compare(a.tag, b.tag)) })
	v.releases = only(v.releases, func(r release) bool { return len(s.tagsOf[r.commit]) < 2 || !v.floats(r) })
	if err := s.placePin(v, m, key.ecosystem); err != nil {
		return nil, err
	}
	for i, r := range v.releases {
		v.indexes[r.name()] = i
	}
	s.series[key] = v
	return v, nil
}

// floats reports a tag such as v1, which moves on with each release of its line, and is none itself.
func (v *series) floats(r release) bool {
	line := only(v.releases, func(other release) bool { return strings.HasPrefix(other.number, r.number+".") })
	return slices.IndexFunc(line, func(other release) bool { return other.commit == r.commit }) > 0
}

// withoutBuilds drops the tags that are one bare number, such as a date, unless the records count the package's releases so.
func (s *audited) withoutBuilds(releases []release, key seriesKey) []release {
	numbered := only(releases, func(r release) bool { return version.PatternOf(r.tag) != "" })
	if len(numbered) > 0 {
		return numbered
	}
	isTagged := func(e osv.Event) bool {
		return !e.IsOpenEnd() && slices.ContainsFunc(releases, func(r release) bool { return r.number == e.At })
	}
	for _, record := range s.records {
		for _, r := range record.Ranges {
			if !r.Git && s.namesOurPackage(r) && s.keyOf(r.Package) == key && slices.ContainsFunc(r.Events, isTagged) {
				return releases
			}
		}
	}
	return nil
}

// releasesInRecords stands in for the tags of an archive that has no repository.
func (s *audited) releasesInRecords(key seriesKey) (releases []release) {
	if s.HasHistory() {
		return nil
	}
	for _, record := range s.records {
		for _, r := range record.Ranges {
			for _, e := range r.Events {
				isNew := !slices.Contains(releases, release{number: e.At})
				if e.Kind == osv.Fixed && !r.Git && isNew && s.namesOurPackage(r) && s.keyOf(r.Package) == key {
					releases = append(releases, release{number: e.At})
				}
			}
		}
	}
	return releases
}

// taggedReleases returns the tags of a package's family.
func (s *audited) taggedReleases(m Manifest, order osv.Order) (releases []release) {
	family := version.Series{Patterns: s.tagPatterns(m, slices.Collect(maps.Keys(s.tags)))}
	if len(family.Patterns) == 0 {
		return nil
	}
	for tag, commit := range s.tags {
		number := order.Number(family.Text(tag))
		if number != "" && !isOfOtherModule(m, number) {
			releases = append(releases, release{number, tag, commit})
		}
	}
	return releases
}

// isOfOtherModule reports a version that a Go module such as core/v2 cannot have.
func isOfOtherModule(m Manifest, number string) bool {
	_, major, _ := module.SplitPathVersion(m.Name)
	return m.Ecosystem == osv.Go && major != "" && module.CheckPathMajor("v"+number, major) != nil
}

var isPlainPrefix = pattern(`^(v|r|rel|release|releases|ver|version|tag|stable)?v?$`)

// tagPatterns tells our package's tags from those of the others in its repository.
func (s *audited) tagPatterns(m Manifest, tags []string) []string {
	families := version.ByPattern(tags)
	patterns := slices.Sorted(maps.Keys(families))
	calledAfter := func(names ...string) []string {
		return only(patterns, func(pattern string) bool {
			prefix := prefixOf(pattern)
			return slices.ContainsFunc(names, func(name string) bool {
				name = lettersOf(name)
				return name != "" && slices.Contains([]string{name, name + "v", "lib" + name, strings.TrimPrefix(name, "lib")}, prefix)
			})
		})
	}
	own := calledAfter(m.Name, path.Base(m.Name), m.Dir, path.Base(m.Dir))
	if m.Dir != "" && len(own) > 0 {
		return own
	}
	for _, name := range s.repositories {
		own = append(own, calledAfter(path.Base(name))...)
	}
	plain := only(patterns, func(pattern string) bool { return isPlainPrefix(prefixOf(pattern)) })
	likely := sortedSet(slices.Concat(own, plain))
	isLikely := func(pattern string) bool { return slices.Contains(likely, pattern) }
	switch {
	case len(s.Scope.TagPattern) > 0 && m.Dir == "" && all(s.Scope.TagPattern, isLikely):
		return likely
	case len(s.Scope.TagPattern) > 0:
		return s.Scope.TagPattern
	case m.Dir != "" && m.Ecosystem == osv.Go && !isMajorDirectory(m.Dir):
		return nil // Its tags would start with its directory.
	case len(likely) > 0:
		return likely
	case len(patterns) > 0:
		return []string{slices.MaxFunc(patterns, func(a, b string) int { return len(families[a]) - len(families[b]) })}
	}
	return nil
}

var isMajorDirectory = pattern(`^v\d+$`)

func prefixOf(pattern string) string {
	prefix, _, _ := strings.Cut(pattern, version.Placeholder)
	return lettersOf(prefix)
}

func lettersOf(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
}

// placePin finds our version: the archive's, a tag at the pin, a release with our files, or else the last release before the pin.
func (s *audited) placePin(v *series, m Manifest, ecosystem string) (err error) {
	if !s.HasHistory() {
		v.claim(s.archiveNumber(v.order, m))
		v.isExact = true
		return nil
	}
	base := len(v.releases) - 1
	for base >= 0 && !s.follows(v.releases[base].commit) {
		base--
	}
	// A package in a directory may have numbers of its own, and no tags.
	isOfPackage := func(r release) bool {
		return v.compare(r, m.Version) == 0 || len(s.Scope.TagPattern) > 0 || isNamedInTag(m, r.tag)
	}
	hasOwnNumbers := m.Dir != "" && v.order.Reads(m.Version) && (base < 0 || !isOfPackage(v.releases[base]))
	if hasOwnNumbers {
		v.releases, base = nil, -1
	}
	for i, r := range v.releases {
		if r.commit == s.pin {
			v.ours = append(v.ours, i)
		}
	}
	if len(v.ours) == 0 {
		if v.ours, err = s.releasesWithOurFiles(v, base); err != nil {
			return err
		}
	}
	if len(v.ours) > 0 {
		v.isExact = true
		return nil
	}
	isAhead := func(r release) bool { return !r.commit.IsZero() && s.descends(r.commit, s.pin) }
	switch {
	case ecosystem == osv.Go:
		v.claim(s.pseudoVersion(m, v.releases[:base+1]))
	case base >= 0:
		v.ours = []int{base}
	case slices.ContainsFunc(v.releases, isAhead):
		v.claim("0")
	case v.order.Reads(m.Version):
		v.claim(m.Version)
		v.isClaimed = true
	}
	for v.next = v.highest() + 1; v.next < len(v.releases) && !isAhead(v.releases[v.next]); {
		v.next++
	}
	return nil
}

func isNamedInTag(m Manifest, tag string) bool {
	return strings.Contains(lettersOf(tag), lettersOf(path.Base(m.Dir))) || strings.Contains(lettersOf(tag), lettersOf(path.Base(m.Name)))
}

func (s *audited) archiveNumber(order osv.Order, m Manifest) string {
	for _, number := range []string{s.Baseline.Archive().Version, m.Version} {
		if order.Reads(number) {
			return strings.TrimPrefix(number, "v")
		}
	}
	return ""
}

// claim makes a version without a tag ours.
func (v *series) claim(number string) {
	if number == "" {
		return
	}
	i, found := slices.BinarySearchFunc(v.releases, number, v.compare)
	if !found {
		v.releases = slices.Insert(v.releases, i, release{number: number})
	}
	v.ours = []int{i}
}

// follows reports whether the pin is, or comes after, a release. Some projects make each release in a commit beside the branch.
func (s *audited) follows(commit object.ID) bool {
	if s.contains(s.pin, commit) {
		return true
	}
	if !s.has(commit.String()) || s.contains(s.Commit, commit) {
		return false
	}
	entry := s.entry(commit)
	return len(entry.Parents) == 1 && s.contains(s.pin, entry.Parents[0]) && isReleaseSubject(entry.Subject) && entry.Date.Before(s.entry(s.pin).Date)
}

// releasesWithOurFiles finds those near the pin in which every file that we hold is as it is at the pin.
func (s *audited) releasesWithOurFiles(v *series, base int) (indexes []int, err error) {
	const mostTried = 30
	for i := max(base, 0); i < min(base+mostTried, len(v.releases)); i++ {
		if !s.has(v.releases[i].commit.String()) {
			continue
		}
		same, err := s.hasOurFiles(v.releases[i].commit)
		if err != nil {
			return nil, err
		}
		if same {
			indexes = append(indexes, i)
		}
	}
	return indexes, nil
}

// hasOurFiles reports whether every file that we hold is in a commit as it is at the pin.
func (s *audited) hasOurFiles(commit object.ID) (bool, error) {
	isHeld := func(original string) bool { return len(s.copy.copiesOf(original)) > 0 }
	return source.HaveSameFiles(s.Scope, s.copy.atPin.Upstream, s.entry(commit).Snapshot, isHeld)
}

// pseudoVersion is what the go command calls a commit without a tag. The releases before it come lowest first.
func (s *audited) pseudoVersion(m Manifest, earlier []release) string {
	const digits = 12
	older := ""
	if len(earlier) > 0 {
		older = "v" + earlier[len(earlier)-1].number
	}
	_, major, _ := module.SplitPathVersion(m.Name)
	return strings.TrimPrefix(module.PseudoVersion(module.PathMajorPrefix(major), older, s.entry(s.pin).Date, s.pin.String()[:digits]), "v")
}

// commitOf returns the commit of a version or a Go pseudo-version, or the zero ID.
func (s *audited) commitOf(v *series, number string) object.ID {
	if revision, err := module.PseudoVersionRev("v" + strings.TrimPrefix(number, "v")); err == nil {
		return s.startingWith(revision)
	}
	if i := v.index(number); i >= 0 {
		return v.releases[i].commit
	}
	return object.ID{}
}
