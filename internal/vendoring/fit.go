package vendoring

import (
	"cmp"
	"path"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
)

// Fit returns the maps that take what the entry's tool takes. A record leaves
// some of that to the files: theirs is upstream as the tool saw it.
func (e *Entry) Fit(theirs, ours object.Snapshot) ([]drift.Map, error) {
	s := &sides{theirs: theirs, ours: ours}
	m := e.Map
	if e.BelowTop != nil && len(s.held(*e.BelowTop)) > len(s.held(m)) {
		m = *e.BelowTop
	}
	m.From = inTree(m.From)
	var maps []drift.Map
	switch e.Tool {
	case vendir:
		maps = s.vendirMaps(m, e.Legal)
	case dfetch:
		maps = s.dfetchMaps(m, e.Legal)
	default:
		maps = []drift.Map{s.pointedAtFile(m)}
	}
	return maps, s.err
}

// sides is the trees of both. It keeps the first error in reading them.
type sides struct {
	theirs, ours object.Snapshot
	err          error
}

// inTree spells a record's path as a snapshot does, whose root is "".
func inTree(name string) string { return path.Clean("/" + name)[1:] }

func (s *sides) entry(tree object.Snapshot, name string) object.File {
	entry, err := tree.Entry(inTree(name))
	s.err = cmp.Or(s.err, err)
	return entry
}

func (s *sides) isFile(tree object.Snapshot, name string) bool {
	entry := s.entry(tree, name)
	return entry.Exists() && entry.Mode != object.Folder
}

// names returns the files below a folder.
func (s *sides) names(tree object.Snapshot, folder string) (names []string) {
	walker := object.Walk(tree, inTree(folder), "", nil)
	for walker.Next() {
		if len(walker.Path) > 0 {
			names = append(names, string(walker.Path))
		}
	}
	s.err = cmp.Or(s.err, walker.Err())
	return names
}

// held returns the names below a map's folders at which both sides have a file.
func (s *sides) held(m drift.Map) []string {
	return where(s.names(s.ours, m.To), func(name string) bool { return s.isFile(s.theirs, path.Join(m.From, name)) })
}

// pointedAtFile points the map at our file, where a tool has put one file of upstream's into a folder.
func (s *sides) pointedAtFile(m drift.Map) drift.Map {
	if s.isFile(s.theirs, m.From) && s.entry(s.ours, m.To).Mode == object.Folder {
		m.To = path.Join(m.To, path.Base(m.From))
	}
	return m
}

// withSpared watches the copies that we hold against the filters, such as a licence that the tool
// spares. They need a map of their own, since within one map an exclusion wins.
func (s *sides) withSpared(maps []drift.Map, m drift.Map, legal []string) []drift.Map {
	spared := drift.Map{From: m.From, To: m.To}
	isLegal, isTaken := glob.SetOf(legal...).Matches, takenBy(maps...)
	left := where(s.held(m), func(name string) bool { return !isTaken(name) })
	if slices.ContainsFunc(left, isLegal) {
		spared.Include = slices.Clone(legal)
	}
	for _, name := range left {
		if !isLegal(name) {
			spared.Include = append(spared.Include, glob.Literal(name))
		}
	}
	if len(spared.Include) == 0 {
		return maps
	}
	return append(maps, spared)
}

// takenBy tells the names below From that some map's filters let through.
func takenBy(maps ...drift.Map) func(name string) bool {
	tests := make([]func(string) bool, len(maps))
	for i, m := range maps {
		include, exclude := glob.SetOf(m.Include...), glob.SetOf(m.Exclude...)
		tests[i] = func(name string) bool {
			isIncluded := len(m.Include) == 0 || include.Covers(name)
			return isIncluded && !exclude.Covers(name)
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(tests, func(takes func(string) bool) bool { return takes(name) })
	}
}

func where(names []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !keep(name) })
}
