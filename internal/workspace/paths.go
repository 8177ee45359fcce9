package workspace

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// absolute resolves a path that the user typed.
func (w *Workspace) absolute(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.options.Dir, path)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// Path turns a path that the user typed into a downstream path, which is "" for the root.
func (w *Workspace) Path(typed string) (string, error) {
	base, err := filepath.EvalSymlinks(w.absolute("."))
	if err != nil {
		return "", err
	}
	root := cmp.Or(w.Repo.Root, base)
	candidates := []string{filepath.Join(base, typed)}
	if filepath.IsAbs(typed) {
		folder, _ := filepath.EvalSymlinks(filepath.Dir(typed))
		candidates = []string{typed, filepath.Join(folder, filepath.Base(typed))}
	}
	for _, candidate := range candidates {
		path, err := filepath.Rel(root, candidate)
		if err != nil {
			continue
		}
		switch path := filepath.ToSlash(path); {
		case path == ".":
			return "", nil
		case object.ValidPath(path):
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is outside the repository %s; give a path within it", quote.Path(typed), w.Repo)
}

// Paths is Path for several.
func (w *Workspace) Paths(typed []string) (paths []string, err error) {
	paths = make([]string, len(typed))
	for i := range typed {
		if typed[i] == "" {
			return nil, fmt.Errorf("path %d is empty; write . for the current directory", i+1)
		}
		if paths[i], err = w.Path(typed[i]); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// Selection is what some paths that the user typed stand for.
type Selection struct {
	Sides []*Side
	Named []string       // The same paths, from the downstream's root.
	Paths [][]drift.Path // For each side.
}

// Select loads every side, and finds the paths that the user typed in each.
func (w *Workspace) Select(typed []string) (s Selection, err error) {
	if s.Sides, err = w.LoadAll(); err != nil {
		return s, err
	}
	if s.Named, err = w.Paths(typed); err != nil {
		return s, err
	}
	s.Paths, err = pathsWithin(s.Sides, s.Named)
	return s, err
}

// pathsWithin returns, for each side, its paths at or below those given; with none given, all but the plain mirrors.
// A path that matches nothing is an error, so that a typo does not read as "no difference".
func pathsWithin(sides []*Side, wanted []string) ([][]drift.Path, error) {
	selected, matched := make([][]drift.Path, len(sides)), map[string]bool{}
	for i, side := range sides {
		in := side.Input
		in.All = len(wanted) > 0
		result, err := drift.Compare(in)
		if err != nil {
			return nil, err
		}
		selected[i] = slices.DeleteFunc(result.Paths, func(p drift.Path) bool {
			keep := len(wanted) == 0
			for _, path := range wanted {
				if object.Within(p.Name, path) {
					keep, matched[path] = true, true
				}
			}
			return !keep
		})
	}
	for _, path := range wanted {
		if !matched[path] {
			return nil, fmt.Errorf("%s is neither in the scope nor in a baseline; check the path, which starts at the current directory, and the maps in %s", quote.Path(path), drift.ConfigFile)
		}
	}
	return selected, nil
}
