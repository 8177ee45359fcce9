package drift

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// Scope is one upstream's part of the config, ready for use: which downstream
// paths it governs, and what they should hold.
type Scope struct {
	Upstream

	mounts   []*mount // Its own.
	claims   []*mount // Its own and those that can take a path from them, innermost first.
	reserved []string // The config and the baselines.
	frozen   glob.Set
	steps    []step
}

// mount is a compiled map.
type mount struct {
	*Map
	scope            *Scope
	place            tomlfile.Place
	include, exclude glob.Set
	includesAll      bool
}

func compile(upstream *Upstream, at tomlfile.Place, read func(string) ([]byte, error)) (*Scope, error) {
	scope := &Scope{Upstream: *upstream}
	if err := addGlobs(&scope.frozen, scope.Frozen, at, "frozen"); err != nil {
		return nil, err
	}
	for i := range scope.Maps {
		m := &mount{Map: &scope.Maps[i], scope: scope, place: at.Item("map", i)}
		if err := m.compile(read); err != nil {
			return nil, err
		}
		scope.mounts = append(scope.mounts, m)
	}
	for i, transform := range scope.Transforms {
		compiled, err := transform.compile(at.Item("transform", i))
		if err != nil {
			return nil, err
		}
		scope.steps = append(scope.steps, compiled)
	}
	return scope, nil
}

func (m *mount) compile(read func(string) ([]byte, error)) (err error) {
	if m.From, err = folderPath(m.From); err != nil {
		return m.place.Key("from").Errorf("from: %w", err)
	}
	if m.To, err = folderPath(cmp.Or(m.To, m.From)); err != nil {
		return m.place.Key("to").Errorf("to: %w", err)
	}
	m.includesAll = len(m.Include)+len(m.IncludeFrom) == 0
	if err := cmp.Or(addGlobs(&m.include, m.Include, m.place, "include"), addGlobs(&m.exclude, m.Exclude, m.place, "exclude")); err != nil {
		return err
	}
	if err := filePaths(m.IncludeFrom); err != nil {
		return m.place.Key("include_from").Errorf("include_from: %w", err)
	}
	for _, list := range m.IncludeFrom {
		content, err := read(list)
		if err != nil {
			return m.place.Key("include_from").Errorf("include_from: %w; add the file, or take it off the list", err)
		}
		if err := m.includeLines(list, content); err != nil {
			return err
		}
	}
	return nil
}

func (m *mount) includeLines(name string, content []byte) error {
	text, _, err := encoding.Decode(content)
	if err != nil {
		return fmt.Errorf("%s:1: %w", quote.Path(name), err)
	}
	for i, line := range strings.Split(string(text), strings.Replace(encoding.Newline(text), "\r\n", "\n", 1)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		patterns := []string{line}
		if unquoted, ok := quote.Undo(line); ok {
			patterns = []string{unquoted}
		} else if hash := strings.IndexByte(line, '#'); hash > 0 && strings.TrimSpace(line[:hash]) != line[:hash] {
			// Either a comment follows, or the name holds " #". Both readings stay in scope.
			patterns = append(patterns, strings.TrimSpace(line[:hash]))
		}
		for _, pattern := range patterns {
			err = m.include.Add(pattern)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", quote.Path(name), i+1, err)
		}
	}
	return nil
}

// link tells each scope of the others, because a file's owner is decided across all upstreams.
func link(scopes []*Scope) {
	reserved := []string{ConfigFile}
	var all []*mount
	for _, scope := range scopes {
		reserved = append(reserved, scope.Baseline)
		all = append(all, scope.mounts...)
	}
	slices.SortStableFunc(all, func(a, b *mount) int { return len(b.To) - len(a.To) })
	for _, scope := range scopes {
		scope.reserved = slices.Clone(reserved)
		for _, m := range all {
			if slices.ContainsFunc(scope.mounts, func(own *mount) bool { return object.Within(m.To, own.To) }) {
				scope.claims = append(scope.claims, m)
			}
		}
	}
}

// UseBaseline names another downstream file as the baseline, which takes it out of the scope.
func (s *Scope) UseBaseline(path string) { s.Baseline, s.reserved = path, append(s.reserved, path) }

// Rivals returns the other upstreams whose baselines can decide who owns one of
// this scope's paths, and among them those whose trees can too.
func (s *Scope) Rivals() (baselines, trees []string) {
	for _, m := range s.claims {
		if m.scope == s {
			continue
		}
		if s.ties(m) {
			trees = append(trees, m.scope.Name)
		}
		if s.ties(m) || m.OnlyExisting {
			baselines = append(baselines, m.scope.Name)
		}
	}
	slices.Sort(baselines)
	slices.Sort(trees)
	return slices.Compact(baselines), slices.Compact(trees)
}

func (s *Scope) ties(m *mount) bool {
	return slices.ContainsFunc(s.mounts, func(own *mount) bool { return own.To == m.To })
}

// Matches reports whether one of this upstream's maps fits a downstream path.
// Another upstream may still own it, and only_existing may leave it out.
func (s *Scope) Matches(path string) bool {
	return slices.ContainsFunc(s.mounts, func(m *mount) bool { return m.matches(path) })
}

// Admits reports whether a file that upstream adds at source comes into scope
// at a downstream path that is vacant.
func (s *Scope) Admits(path, source string) bool {
	var innermost *mount
	for _, m := range s.claims {
		if m.OnlyExisting || !m.matches(path) {
			continue
		}
		if innermost = cmp.Or(innermost, m); m.To == innermost.To && m.scope == s && m.source(path) == source {
			return true
		}
	}
	return false
}

// IsFrozen reports whether a sync must not write a downstream path.
func (s *Scope) IsFrozen(path string) bool { return s.frozen.Covers(path) }

func (s *Scope) reaches(folder string) bool {
	return slices.ContainsFunc(s.mounts, func(m *mount) bool { return m.reaches(folder) })
}

// matches reports whether a downstream path fits the map's place and globs.
func (m *mount) matches(downstream string) bool {
	rest, ok := object.Below(downstream, m.To)
	if !ok {
		return false
	}
	if rest == "" {
		rest = path.Base(m.From) // The map of one file.
	}
	return (m.includesAll || m.include.Covers(rest)) && !m.exclude.Covers(rest)
}

// reaches reports whether a downstream folder can hold a path that matches,
// given that the folders above it can.
func (m *mount) reaches(folder string) bool {
	rest, ok := object.Below(folder, m.To)
	if !ok {
		return object.Within(m.To, folder)
	}
	return (m.includesAll || m.include.MayCoverBelow(rest)) && !m.exclude.Matches(rest)
}

// source returns the upstream path behind a downstream path that matches.
func (m *mount) source(downstream string) string {
	rest, _ := object.Below(downstream, m.To)
	return object.Join(m.From, rest)
}

func (m *mount) String() string {
	return fmt.Sprintf("the map of %q from %s to %s", m.scope.Name, quote.Always(cmp.Or(m.From, ".")), quote.Always(cmp.Or(m.To, ".")))
}
