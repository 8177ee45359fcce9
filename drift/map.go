package drift

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// compiledMap is a map whose globs are ready for use.
type compiledMap struct {
	*Map
	scope            *Scope
	place            tomlfile.Place
	include, exclude glob.Set
	includesAll      bool
	renaming         *glob.Renaming // Nil if names stay.
	generator        *Generator     // Set if the map stands for one of its outputs.
	link             *followedLink  // Set if the map stands for a symlink in another.
}

func (m *compiledMap) compile(read func(string) ([]byte, error)) (err error) {
	if m.From, err = folderPath(m.From); err != nil {
		return m.place.Key("from").Errorf("from: %w", err)
	}
	if m.To, err = folderPath(cmp.Or(m.To, m.From)); err != nil {
		return m.place.Key("to").Errorf("to: %w", err)
	}
	if m.scope.SameRepository && m.From == m.To {
		return m.place.Key("to").Errorf("from and to are the same place, so each file would be compared with itself; let to name the copies")
	}
	if err := m.renameAlso(nil); err != nil {
		return err
	}
	m.includesAll = len(m.Include)+len(m.IncludeFrom) == 0
	if err := addGlobs(&m.include, m.Include, m.place, "include"); err != nil {
		return err
	}
	if err := addGlobs(&m.exclude, m.Exclude, m.place, "exclude"); err != nil {
		return err
	}
	if copies, isNested := object.Below(m.To, m.From); isNested && m.scope.SameRepository {
		// Otherwise each copy would be an original in turn.
		if err := m.exclude.Add(glob.Literal(copies)); err != nil {
			return m.place.Key("to").Errorf("to: %w", err)
		}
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

func (m *compiledMap) includeLines(name string, content []byte) error {
	text, _, err := encoding.Decode(content)
	if err != nil {
		return fmt.Errorf("%s:1: %w", quote.Path(name), err)
	}
	for i, line := range strings.Split(string(text), strings.Replace(encoding.Newline(text), "\r\n", "\n", 1)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		// Only the last reading must be a valid glob, since the first may hold a comment.
		for _, pattern := range readings(line) {
			err = m.include.Add(pattern)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", quote.Path(name), i+1, err)
		}
	}
	return nil
}

// readings returns the globs that a line of an include_from file can mean.
func readings(line string) []string {
	if unquoted, ok := quote.Undo(line); ok {
		return []string{unquoted}
	}
	before, _, hasHash := strings.Cut(line, "#")
	if trimmed := strings.TrimSpace(before); hasHash && trimmed != before {
		// Either a comment follows, or the name holds " #". Both readings stay in scope.
		return []string{line, trimmed}
	}
	return []string{line}
}

// matches reports whether a downstream path fits the map's place and globs.
func (m *compiledMap) matches(downstream string) bool {
	switch rest, below := object.Below(downstream, m.To); {
	case !below:
		return false
	case rest == "":
		return m.takes(path.Base(m.From)) // The map of one file.
	case m.renaming != nil:
		return m.takesRenamed(rest)
	default:
		return m.takes(rest)
	}
}

// reaches reports whether a downstream folder can hold a path that matches,
// given that the folders above it can.
func (m *compiledMap) reaches(folder string) bool {
	rest, ok := object.Below(folder, m.To)
	if !ok {
		return object.Within(m.To, folder)
	}
	return m.renaming != nil || m.mayTakeBelow(rest)
}

func (m *compiledMap) mayTakeBelow(rest string) bool {
	if m.link != nil {
		return m.link.within.mayTakeBelow(object.Join(m.link.rest, rest))
	}
	included := m.includesAll || m.include.MayCoverBelow(rest)
	return included && !m.exclude.Matches(rest)
}

// source returns the upstream path behind a downstream path that matches. Under a rename, it is the likeliest.
func (m *compiledMap) source(downstream string) string {
	rest, _ := object.Below(downstream, m.To)
	if m.renaming != nil {
		origins, _ := m.renaming.Origins(rest)
		if i := slices.IndexFunc(origins, m.takes); i >= 0 {
			rest = origins[i]
		}
	}
	return object.Join(m.From, rest)
}

// sameSource reports whether two maps start at the same place of the same upstream.
func (m *compiledMap) sameSource(other *compiledMap) bool {
	return m.scope == other.scope && m.From == other.From && maps.Equal(m.Rename, other.Rename)
}

func (m *compiledMap) String() string {
	if m.generator != nil {
		return fmt.Sprintf("a generate table of %q", m.scope.Name)
	}
	return fmt.Sprintf("the map of %q from %s to %s", m.scope.Name, quote.Always(cmp.Or(m.From, ".")), quote.Always(cmp.Or(m.To, ".")))
}
