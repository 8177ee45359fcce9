package pairing

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
)

// scope works out a map's globs, which say what we meant to hold, and so which of upstream's new files arrive.
// A file's kind is its extension.
//
//	what we hold                                      include
//	a folder with all its subfolders, and all kinds   the folder
//	a folder with all its subfolders, some kinds      folder/**/*.{c,h}
//	most of a folder's files of a kind                folder/*.c
//	fewer, or among as many of our own                their names
//
// Then exclude takes out what those globs cover besides our copies: the files that we left out, and our own.
// All paths here are upstream's names below the map's from.
type scope struct {
	placement
	renaming *glob.Renaming
	states   map[string]state
	// own holds our own files, under each name that would take them into the map. The value is the name that excludes one.
	own  map[string]string
	root *folder
}

// state is what became of an upstream file.
type state int

const (
	held    state = iota + 1
	leftOut       // We do without it.
	ignored       // It stays out, but says nothing about its folder: another map has it, or it is a test among the code.
	awaited
	ourOwn
)

// tally counts files by their state.
type tally [ourOwn + 1]int

// isMeant reports whether we hold most of these files, and not among as many of our own.
func (t tally) isMeant() bool { return t[held] > t[leftOut] && t[held] > t[ourOwn] }

// folder is the files directly in one, and counts of all that is below it.
type folder struct {
	path     string
	children map[string]*folder
	held     []string
	kinds    map[string]tally // Of the files directly in it.
	below    map[string]tally // Of all files below it.
	all      tally
}

func newScope(g *group, renames map[string]string) *scope {
	s := &scope{placement: g.placement, states: map[string]state{}, own: map[string]string{}, root: newFolder("")}
	s.renaming, _ = glob.NewRenaming(renames) // Only a name with a wildcard in it fails, and the config then says so.
	for _, pair := range g.pairs {
		name, _ := g.names(pair)
		s.states[name] = held
		s.count(name, held)
	}
	return s
}

func newFolder(at string) *folder {
	return &folder{path: at, children: map[string]*folder{}, kinds: map[string]tally{}, below: map[string]tally{}}
}

// kindOf is "" for a file that only its name can stand for.
func kindOf(name string) string {
	if kind := path.Ext(name); !isChore(name) && kind == literal(kind) && !strings.Contains(kind, ",") {
		return strings.TrimPrefix(kind, ".")
	}
	return ""
}

func (s *scope) count(name string, is state) {
	add := func(tallies map[string]tally, kind string) {
		t := tallies[kind]
		t[is]++
		tallies[kind] = t
	}
	f, kind := s.root, kindOf(name)
	for parts := strings.Split(name, "/"); ; parts = parts[1:] {
		f.all[is]++
		add(f.below, kind)
		if len(parts) == 1 {
			break
		}
		if f.children[parts[0]] == nil {
			f.children[parts[0]] = newFolder(object.Join(f.path, parts[0]))
		}
		f = f.children[parts[0]]
	}
	if add(f.kinds, kind); is == held {
		f.held = append(f.held, name)
	}
}

// testNames are how tests and examples are named where they lie beside the code. The pattern
// of a group covers all its members, since a project that has one is likely to get the others.
var testNames = []struct {
	group   string
	members []string
}{
	{"*_test.go", []string{"*_test.go"}},
	{"*_{test,tests,unittest,benchmark,fuzzer}.*", []string{"*_test.*", "*_tests.*", "*_unittest.*", "*_benchmark.*", "*_fuzzer.*"}},
	{"*.{test,spec,stories}.*", []string{"*.test.*", "*.spec.*", "*.stories.*"}},
	{"{test_*,conftest}.py", []string{"test_*.py", "conftest.py"}},
	{"{test.*,test_*}", []string{"test.*", "test_*"}},
	{"*-test.*", []string{"*-test.*"}},
	{"example*.*", []string{"example*.*"}},
	{"{test,tests,__tests__,__mocks__,testdata}", []string{"test", "tests", "__tests__", "__mocks__", "testdata"}},
}

// testPatternsOf returns the patterns that make one name that of a test, the widest first.
func testPatternsOf(name string) (patterns []string) {
	for _, names := range testNames {
		for _, member := range names.members {
			if matches, _ := path.Match(member, name); matches {
				patterns = append(patterns, "**/"+names.group, "**/"+member)
			}
		}
	}
	return patterns
}

// testPatterns returns those that cover a file or one of its folders. A folder at upstream's top does not
// count: to leave that out shows that we did not want the whole repository.
func (s *scope) testPatterns(name string) (patterns []string) {
	for i, part := range strings.Split(name, "/") {
		if i > 0 || s.from != "" || part == name {
			patterns = append(patterns, testPatternsOf(part)...)
		}
	}
	return patterns
}

// addUpstream takes the originals of all maps.
func (s *scope) addUpstream(theirs Tree, originals map[string]bool, options Options) {
	wanted := map[string]bool{}
	for name := range s.states {
		markPatternsOf(name, wanted)
	}
	isUnwanted := func(pattern string) bool { return !wanted[pattern] }
	for source := range theirs.Files {
		name, isBelow := object.Below(source, s.from)
		if !isBelow || name == "" || s.states[name] == held {
			continue
		}
		is := leftOut
		switch {
		case originals[source]:
			is = ignored
		case options.OnlyExisting, slices.Contains(options.Awaited, source):
			is = awaited
		case slices.ContainsFunc(s.testPatterns(name), isUnwanted):
			is = ignored
		}
		s.states[name] = is
		s.count(name, is)
	}
}

func (s *scope) addOwn(files []string) {
	for _, file := range files {
		name, isBelow := object.Below(file, s.to)
		if !isBelow {
			continue
		}
		origins, _ := s.renaming.Origins(name)
		if len(origins) == 0 {
			origins = []string{name}
		}
		s.count(origins[0], ourOwn)
		for _, origin := range origins {
			if s.states[origin] == awaited {
				s.states[origin] = leftOut // Ours shares only its name.
			}
			s.own[origin] = name
		}
	}
}

func (s *scope) globs() (include, exclude []string) {
	include = s.include(s.root)
	var covered glob.Set
	for _, pattern := range include {
		_ = covered.Add(pattern) // They are valid, since each name in them is escaped.
	}
	if slices.Equal(include, []string{"**"}) {
		include = nil
	}
	return withBraces(include), withBraces(s.exclude(&covered))
}

// substance counts the code below a folder, and the files of the other kinds that we hold there.
func (f *folder) substance() (sum tally) {
	for kind, t := range f.below {
		if isHeldKind := kind != "" && t[held] > 0; isHeldKind || IsCode("file."+kind) {
			for is, count := range t {
				sum[is] += count
			}
		}
	}
	return sum
}

// telling counts the files that show whether we meant to hold a folder: its substance, or else all.
func (f *folder) telling() tally {
	if t := f.substance(); t[held]+t[leftOut] > 0 {
		return t
	}
	return f.all
}

// isWhole reports whether we hold a folder with each of its subfolders. Files of our own count against the
// folder as a whole, and not against one subfolder, which a tool such as autoreconf may have filled.
func (f *folder) isWhole() bool { return f.telling().isMeant() && f.hasEachSubfolder() }

// hasEachSubfolder passes over what a copy drops without a thought: hidden folders such as .github, and those with only chores.
func (f *folder) hasEachSubfolder() bool {
	for name, child := range f.children {
		isDropped := child.all[held] == 0 && (strings.HasPrefix(name, ".") || child.all[leftOut] == child.below[""][leftOut])
		if t := child.telling(); !isDropped && (t[held] <= t[leftOut] || !child.hasEachSubfolder()) {
			return false
		}
	}
	return true
}

func (s *scope) include(f *folder) (patterns []string) {
	const heldPerLeftOut = 9
	if f.all[held] == 0 {
		return nil
	}
	// A map that took all of our own root would claim whatever we add to the project.
	isOurRoot := s.to == "" && f.path == "" && f.all[ourOwn] > 0
	isWhole := f.isWhole() && !isOurRoot
	switch isTop := s.from == "" && f.path == ""; {
	case f.path == "" && f.substance()[held] == 0:
		return f.heldBelowBut(nil)
	case isTop && f.substance()[held] == 1 && f.all[leftOut]+f.all[ignored] > 0:
		return f.heldBelowBut(nil) // One file is the whole library. What joins it are tests and tools.
	case isTop && f.substance()[leftOut] > 0 && len(f.children) == 0:
		// We chose among its code, and it has no subfolder yet to show that we would want one.
	case isWhole && f.all[held] >= heldPerLeftOut*f.all[leftOut]:
		if f.path == "" {
			return []string{"**"}
		}
		return []string{literal(f.path)}
	case isWhole && !isTop: // What a project adds at its top are tests, examples and tools.
		kinds := meantKinds(f.below)
		return append(kindPatterns(object.Join(literal(f.path), "**"), kinds), f.heldBelowBut(kinds)...)
	}
	kinds := meantKinds(f.kinds)
	patterns = append(kindPatterns(literal(f.path), kinds), f.heldBut(kinds)...)
	for _, name := range slices.Sorted(maps.Keys(f.children)) {
		patterns = append(patterns, s.include(f.children[name])...)
	}
	return patterns
}

func meantKinds(tallies map[string]tally) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(tallies)), func(kind string) bool { return kind == "" || !tallies[kind].isMeant() })
}

func kindPatterns(folder string, kinds []string) []string {
	switch len(kinds) {
	case 0:
		return nil
	case 1:
		return []string{object.Join(folder, "*."+kinds[0])}
	}
	return []string{object.Join(folder, "*.{"+strings.Join(kinds, ",")+"}")}
}

// heldBut names the copies directly in a folder that are of none of some kinds.
func (f *folder) heldBut(kinds []string) (names []string) {
	for _, name := range f.held {
		if !slices.Contains(kinds, strings.TrimPrefix(path.Ext(name), ".")) {
			names = append(names, literal(name))
		}
	}
	return names
}

func (f *folder) heldBelowBut(kinds []string) []string {
	names := f.heldBut(kinds)
	for _, name := range slices.Sorted(maps.Keys(f.children)) {
		names = append(names, f.children[name].heldBelowBut(kinds)...)
	}
	return names
}

// exclude takes each unwanted file out by the widest pattern that covers no wanted one.
func (s *scope) exclude(covered *glob.Set) (patterns []string) {
	wanted := map[string]bool{}
	for name, is := range s.states {
		if is == held || is == awaited {
			markPatternsOf(name, wanted)
		}
	}
	for name, is := range s.states {
		if is == held || is == awaited || !covered.Covers(name) {
			continue
		}
		choices := append(s.widerPatterns(name), literal(name))
		patterns = append(patterns, choices[slices.IndexFunc(choices, func(pattern string) bool { return !wanted[pattern] })])
	}
	for origin, name := range s.own {
		// One that upstream has too is out already. Our own never keeps a whole kind of upstream's out.
		if (s.states[origin] != 0 && s.states[origin] != held) || !covered.Covers(origin) {
			continue
		}
		choices := append(foldersAbove(name), literal(name))
		if i := slices.IndexFunc(choices, func(pattern string) bool { return !wanted[pattern] }); i >= 0 {
			patterns = append(patterns, choices[i])
		}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// markPatternsOf marks each pattern, of the forms that exclude uses, that covers a file.
func markPatternsOf(name string, marks map[string]bool) {
	for ; name != ""; name = object.Parent(name) {
		marks[literal(name)], marks["**/"+literal(path.Base(name))] = true, true
		marks[object.Join(literal(object.Parent(name)), "*"+path.Ext(name))] = true
		for _, pattern := range testPatternsOf(path.Base(name)) {
			marks[pattern] = true
		}
	}
}

// widerPatterns returns the patterns that cover a file and others like it, the widest first.
func (s *scope) widerPatterns(name string) []string {
	patterns := slices.Concat(s.testPatterns(object.Parent(name)+"/"), foldersAbove(name), s.testPatterns(name))
	if extension := path.Ext(name); extension != "" && kindOf(name) != "" {
		return append(patterns, object.Join(literal(object.Parent(name)), "*"+extension))
	}
	if strings.Contains(name, "/") {
		patterns = append(patterns, "**/"+literal(path.Base(name)))
	}
	return patterns
}

// foldersAbove returns the outermost first.
func foldersAbove(name string) (folders []string) {
	for folder := object.Parent(name); folder != ""; folder = object.Parent(folder) {
		folders = append(folders, literal(folder))
	}
	slices.Reverse(folders)
	return folders
}

// literal is the pattern for one path. A config cannot hold bytes that are not UTF-8.
func literal(name string) string { return strings.ToValidUTF8(glob.Literal(name), "*") }

// withBraces shortens a list: several plain names of one folder and kind become src/{a,b,c}.c, in pieces that fit a line.
func withBraces(patterns []string) (short []string) {
	const fewest, width = 4, 90
	type family struct{ folder, extension string }
	stems := map[family][]string{}
	familyOf := func(pattern string) (family, bool) {
		f := family{object.Parent(pattern), path.Ext(pattern)}
		return f, !strings.ContainsAny(pattern, `*{\,`) && path.Base(pattern) != f.extension
	}
	for _, pattern := range patterns {
		if f, isPlain := familyOf(pattern); isPlain {
			stems[f] = append(stems[f], strings.TrimSuffix(path.Base(pattern), f.extension))
		}
	}
	done := map[family]bool{}
	for _, pattern := range patterns {
		f, isPlain := familyOf(pattern)
		if !isPlain || len(stems[f]) < fewest {
			short = append(short, pattern)
			continue
		}
		for rest := stems[f]; len(rest) > 0 && !done[f]; {
			n := 1
			for n < len(rest) && len(f.folder)+len(strings.Join(rest[:n+1], ",")) < width {
				n++
			}
			piece := rest[0]
			if n > 1 {
				piece = "{" + strings.Join(rest[:n], ",") + "}"
			}
			short, rest = append(short, object.Join(f.folder, piece+f.extension)), rest[n:]
		}
		done[f] = true
	}
	return short
}
