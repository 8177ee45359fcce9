// Package glob matches paths against doublestar patterns, where a pattern that
// names a folder covers all that is in it. Start with [Set].
package glob

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Set is a list of patterns. The zero Set matches nothing.
type Set struct {
	// Every pattern also matches its own text, so a list of real names such as
	// [id].tsx works, and a long list costs one look-up.
	names     map[string]bool
	folders   map[string]bool // Those above the names.
	globs     index
	ancestors index // Patterns of the folders on the way to what the globs match.
}

func cleaned(pattern string) string {
	clean := strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
	onlySlashes := clean == "" && pattern != ""
	if clean == "." || onlySlashes {
		return "**"
	}
	return clean
}

// Add adds a pattern.
func (s *Set) Add(pattern string) error {
	clean := cleaned(pattern)
	switch {
	case !doublestar.ValidatePattern(clean):
		return fmt.Errorf(`%s is not a valid glob; close each [ and {, or escape it with \`, quote.Always(pattern))
	case strings.HasPrefix(clean, "!"):
		return fmt.Errorf(`%s starts with "!", which does not negate here; use exclude, or write \! for the character`, quote.Always(pattern))
	case strings.Contains("/"+clean+"/", "/../") || strings.Contains("/"+clean+"/", "//") || strings.Contains("/"+clean+"/", "/./"):
		return fmt.Errorf(`%s can match no path; write it without empty, "." or ".." parts`, quote.Always(pattern))
	}
	if s.names == nil {
		s.names, s.folders = map[string]bool{}, map[string]bool{}
	}
	s.names[clean] = true
	for folder := object.Parent(clean); folder != ""; folder = object.Parent(folder) {
		s.folders[folder] = true
	}
	if strings.ContainsAny(clean, wildcardBytes) {
		s.globs.add(clean)
		s.addAncestors(clean)
	}
	return nil
}

const wildcardBytes = `*?[{\`

func (s *Set) addAncestors(pattern string) {
	ancestor := ""
	for part := range strings.SplitSeq(pattern, "/") {
		if ancestor != "" {
			s.ancestors.add(ancestor)
		}
		// A part that is not valid alone was cut at a slash within braces or brackets.
		if strings.Contains(part, "**") || !doublestar.ValidatePattern(part) {
			s.ancestors.add(object.Join(ancestor, "**"))
			return
		}
		ancestor = object.Join(ancestor, part)
	}
}

// Covers reports whether a pattern matches path or a folder above it.
func (s *Set) Covers(path string) bool {
	if s.names == nil {
		return false
	}
	for range s.covering(path) {
		return true
	}
	return false
}

// covering yields the patterns that cover a path, some more than once.
func (s *Set) covering(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for above := path; above != ""; above = object.Parent(above) {
			if s.names[above] && !yield(above) {
				return
			}
		}
		for m := range s.globs.candidates(path) {
			if m.covers(path) && !yield(m.pattern) {
				return
			}
		}
	}
}

// Matches reports whether a pattern matches path itself.
func (s *Set) Matches(path string) bool {
	if path == "" {
		return false
	}
	return s.names[path] || s.globs.matches(path)
}

// MayCoverBelow reports whether a path in folder can be covered. It errs towards yes.
func (s *Set) MayCoverBelow(folder string) bool {
	return folder == "" || s.folders[folder] || s.ancestors.matches(folder) || s.Covers(folder)
}

var metacharacters = regexp.MustCompile(`[*?\[\]{}\\]|^!`)

// Literal returns the pattern that matches just one path.
func Literal(path string) string { return metacharacters.ReplaceAllString(path, `\$0`) }

// Root returns the path that a pattern starts with, up to its first wildcard. All that it covers lies there.
func Root(pattern string) string {
	clean := cleaned(pattern)
	if wildcard := strings.IndexAny(clean, wildcardBytes); wildcard >= 0 {
		return object.Parent(clean[:wildcard])
	}
	return clean
}

// Files returns the files of a snapshot that the set covers, in order.
func (s *Set) Files(snapshot object.Snapshot) (files []object.Edit, err error) {
	walker := object.Walk(snapshot, "", "", s.MayCoverBelow)
	for walker.Next() {
		if path := string(walker.Path); s.Covers(path) {
			files = append(files, object.Edit{Path: path, File: walker.File})
		}
	}
	return files, walker.Err()
}

// Table is many numbered sets, for asking all of them at once. The zero Table is empty.
type Table struct {
	all     Set
	numbers map[string][]int // By pattern.
}

// Add adds a pattern to the set of a number.
func (t *Table) Add(number int, pattern string) error {
	if err := t.all.Add(pattern); err != nil {
		return err
	}
	if t.numbers == nil {
		t.numbers = map[string][]int{}
	}
	t.numbers[cleaned(pattern)] = append(t.numbers[cleaned(pattern)], number)
	return nil
}

// Covering returns the numbers of the sets that cover a path, in order.
func (t *Table) Covering(path string) (numbers []int) {
	for pattern := range t.all.covering(path) {
		numbers = append(numbers, t.numbers[pattern]...)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// SetOf returns the set of some patterns. It passes over a bad one, which the config refuses in its own words.
func SetOf(patterns ...string) *Set {
	var set Set
	for _, pattern := range patterns {
		_ = set.Add(pattern)
	}
	return &set
}
