package references

import (
	"path"
	"slices"
	"strings"
)

// Tree is the paths of a repository's files.
type Tree struct {
	files    map[string]bool
	byName   map[string][]string // By their last name.
	packages map[string][]string // Go files but for tests, by their directory.
}

// NewTree indexes some paths.
func NewTree(paths []string) *Tree {
	t := &Tree{files: make(map[string]bool, len(paths)), byName: map[string][]string{}, packages: map[string][]string{}}
	for _, file := range paths {
		t.files[file] = true
		t.byName[path.Base(file)] = append(t.byName[path.Base(file)], file)
		if path.Ext(file) == ".go" && !isGoTest(file) {
			t.packages[path.Dir(file)] = append(t.packages[path.Dir(file)], file)
		}
	}
	return t
}

func isGoTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// Target is what a reference stands for.
type Target struct {
	Files []string
	// IsGuess says that only a search path, which nobody has read, could lead there. The
	// reference then means one of Files, of which the nearest is first, or something outside the tree.
	IsGuess bool
}

// Resolve finds the files behind a reference of the text at a path. There may be none, as for a system header.
func (t *Tree) Resolve(from string, r Reference) Target {
	switch r.lookup {
	case atRoot:
		return t.below(".", r)
	case outsidePackage:
		return t.fromAbove(from, r)
	case embedded:
		return Target{Files: t.matching(path.Join(path.Dir(from), r.Key()))}
	case packageSuffix:
		for name := r.Key(); name != ""; _, name, _ = strings.Cut(name, "/") {
			if files := t.packages[name]; files != nil {
				return Target{Files: files}
			}
		}
		return Target{}
	default:
	}
	if found := t.below(path.Dir(from), r); found.Files != nil || r.lookup == beside {
		return found
	}
	return t.search(from, r)
}

func (t *Tree) below(directory string, r Reference) Target {
	for _, name := range r.Names {
		if file := path.Join(directory, name); t.files[file] {
			return Target{Files: []string{file}}
		}
	}
	return Target{}
}

func (t *Tree) fromAbove(from string, r Reference) Target {
	for directory := from; directory != "."; {
		directory = path.Dir(directory)
		if found := t.below(directory, r); found.Files != nil && !t.files[path.Join(directory, pythonPackage)] {
			return found
		}
	}
	return Target{}
}

func (t *Tree) search(from string, r Reference) Target {
	found := Target{IsGuess: true}
	for _, name := range r.Names {
		ending := path.Clean("/" + name) // Without the ../ that leads out of a search directory.
		for _, file := range t.byName[path.Base(name)] {
			if strings.HasSuffix("/"+file, ending) {
				found.Files = append(found.Files, file)
			}
		}
	}
	slices.SortStableFunc(found.Files, func(a, b string) int { return sharedDirectories(from, b) - sharedDirectories(from, a) })
	return found
}

func sharedDirectories(a, b string) (count int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			count++
		}
	}
	return count
}

// matching returns the files that a pattern names, or that lie in a directory which it names.
func (t *Tree) matching(pattern string) (files []string) {
	for file := range t.files {
		for name := file; name != "."; name = path.Dir(name) {
			if matches, _ := path.Match(pattern, name); matches {
				files = append(files, file)
				break
			}
		}
	}
	slices.Sort(files)
	return files
}
