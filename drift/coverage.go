package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// coverage is the folders in which every file must have an owner. The config's first upstream answers for it.
type coverage struct {
	covers, ours     []string
	covered, excused glob.Set
	scopes           []*Scope
	place            tomlfile.Place
}

func newCoverage(config *configFile, top tomlfile.Place, scopes []*Scope) (c coverage, err error) {
	c = coverage{covers: config.Covers, ours: config.Ours, scopes: slices.Clone(scopes), place: top.Key("covers")}
	// As an escape, Windows's separator would leave the folder unwatched, and the gate green.
	if strings.Contains(strings.Join(c.covers, ""), `\`) {
		return c, c.place.Errorf(`covers has a backslash; write "/" between directories, also on Windows`)
	}
	if err := addGlobs(&c.covered, c.covers, top, "covers"); err != nil {
		return c, err
	}
	for _, own := range ownFiles(scopes) {
		if err := c.excused.Add(own); err != nil {
			return c, err
		}
	}
	err = addGlobs(&c.excused, c.ours, top, "ours")
	return c, err
}

// ParseCoverage returns the covers and ours of a config, which need have no upstream yet.
func ParseCoverage(content []byte) (covers, ours []string, err error) {
	config, top, err := tomlfile.Decode[configFile](ConfigFile, content)
	if err != nil {
		return nil, nil, err
	}
	c, err := newCoverage(config, top, nil)
	return c.covers, c.ours, err
}

// ownFiles returns globs of the files that the config itself names. They are no copies.
func ownFiles(scopes []*Scope) (globs []string) {
	for _, scope := range scopes {
		for _, m := range scope.Maps {
			for _, list := range m.IncludeFrom {
				globs = append(globs, glob.Literal(list))
			}
		}
		for _, t := range scope.Transforms {
			if t.Patches != "" {
				globs = append(globs, t.Patches)
			}
			// A series may have set some of its folder's patches aside. The root is no folder of its own.
			if folder := patch.Folder(t.Patches); patch.IsList(t.Patches) && folder != "" {
				globs = append(globs, glob.Literal(folder)+"/**/*.{patch,diff}")
			}
		}
	}
	return globs
}

// Coverage returns the config's covers and ours, if this is the upstream that answers for them.
func (s *Scope) Coverage() (covers, ours []string) { return s.coverage.covers, s.coverage.ours }

// IsUnowned reports whether a downstream file would be red because covers asks for an owner, and it has none.
func (s *Scope) IsUnowned(path string) bool {
	c := &s.coverage
	if !c.covered.Covers(path) || c.excused.Covers(path) || s.isReserved(path) {
		return false
	}
	return !slices.ContainsFunc(c.scopes, func(scope *Scope) bool {
		return scope.hasMap(path, func(m *compiledMap) bool { return m.matches(path) && !m.excludesOurName(path) })
	})
}

// unowned lists the downstream's files that lack an owner.
func (in *Input) unowned() (paths []string, err error) {
	c := &in.Scope.coverage
	if len(c.covers) == 0 {
		return nil, nil
	}
	files := object.Walk(in.Downstream, "", "", func(folder string) bool {
		return in.enters(folder) && c.covered.MayCoverBelow(folder) && !c.excused.Matches(folder)
	})
	for files.Next() {
		path := string(files.Path)
		if cmp.Or(in.Only, path) == path && in.Scope.IsUnowned(path) {
			paths = append(paths, path)
		}
	}
	if err := files.Err(); err != nil {
		return nil, fmt.Errorf("reading the downstream: %w", err)
	}
	return c.withoutListedPatches(paths, in.Downstream), nil
}

// withoutListedPatches drops what any upstream's quilt series names, since those files can have any name.
func (c *coverage) withoutListedPatches(paths []string, downstream Snapshot) []string {
	for _, scope := range c.scopes {
		for _, t := range scope.Transforms {
			if len(paths) > 0 && patch.IsList(t.Patches) {
				listed := patch.Listed(downstream, t.Patches)
				paths = slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(listed, path) })
			}
		}
	}
	return paths
}

// CheckGlobs fails where frozen or covers names a place that has gone, as after a folder has moved.
// The files would go on without their guard, and the gate would not know.
func (in *Input) CheckGlobs() error {
	for _, pattern := range in.Scope.Frozen {
		isInUse, err := in.freezesSomething(pattern)
		if err != nil {
			return err
		}
		if !isInUse {
			return in.Scope.place.Key("frozen").Errorf("frozen has %s, which matches no file; if that has moved, write its new path from the downstream's root, or else remove it", quote.Always(pattern))
		}
	}
	return in.Scope.coverage.refuseLeftBehind(in.Downstream)
}

// CheckMove fails if a copy has moved out of frozen or covers. Its row must not follow, since the row is the last sign of that.
func (s *Scope) CheckMove(from, to string) error {
	const words = "%s has moved to %s, which %s leaves out; add the new place to it, or else take out the old one"
	if s.IsFrozen(from) && !s.IsFrozen(to) {
		return s.place.Key("frozen").Errorf(words, quote.Path(from), quote.Path(to), "frozen")
	}
	if c := s.allCoverage; c != nil && c.covered.Covers(from) && !c.excused.Covers(from) && !c.covered.Covers(to) {
		return c.place.Errorf(words, quote.Path(from), quote.Path(to), "covers")
	}
	return nil
}

// freezesSomething reports whether a glob covers a file of ours or of upstream's, or has a wildcard in a folder of copies.
func (in *Input) freezesSomething(pattern string) (bool, error) {
	var set glob.Set
	if err := set.Add(pattern); err != nil {
		return false, err
	}
	ours, err := in.Downstream.Entry(glob.Root(pattern))
	if err != nil {
		return false, err
	}
	if ours.Exists() && slices.ContainsFunc(in.Scope.Copies(), set.MayCoverBelow) {
		return true, nil
	}
	if files, err := set.Files(in.Downstream); err != nil || len(files) > 0 {
		return true, err
	}
	whole := *in
	whole.All, whole.AllowEmpty = true, true
	result, err := Compare(whole)
	return slices.ContainsFunc(slices.Concat(result.Paths, result.Unlisted), func(p Path) bool { return p.InScope() && set.Covers(p.Name) }), err
}

// refuseLeftBehind lets covers name a folder that is yet to come, unless there are copies outside of it: then they have moved from there.
func (c *coverage) refuseLeftBehind(downstream Snapshot) error {
	for _, pattern := range c.covers {
		entry, err := downstream.Entry(glob.Root(pattern))
		if err != nil {
			return err
		}
		if entry.Exists() {
			continue
		}
		for _, scope := range c.scopes {
			for _, m := range scope.Maps {
				if m.To != "" && !c.covered.Covers(m.To) && !c.covered.MayCoverBelow(m.To) {
					return c.place.Errorf("covers has %s, where git holds no file, and leaves out the copies in %s; if the directory has moved, write its new path, or else add the copies", quote.Always(pattern), quote.Path(m.To))
				}
			}
		}
	}
	return nil
}
