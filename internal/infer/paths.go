package infer

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/transform"
)

// mostPatterns keeps a rule's paths readable. What lies beyond them stays a patch.
const mostPatterns = 10

// pattern is a glob in two parts, so that those for one place can share braces.
type pattern struct{ place, extension string }

// coverage is where a rule applies, and how many differences it explains there. Without paths, it applies to all files.
type coverage struct {
	paths, exclude []string
	explained      int
}

func (r coverage) patterns() int { return len(r.paths) + len(r.exclude) }

// limit returns a transform that applies only there.
func (r coverage) limit(t drift.Transform) drift.Transform {
	t.Paths, t.Exclude = r.paths, r.exclude
	return t
}

func (r coverage) matcher() func(path string) bool {
	paths, excluded := glob.SetOf(r.paths...), glob.SetOf(r.exclude...)
	return func(path string) bool {
		isNamed := len(r.paths) == 0 || paths.Covers(path)
		return isNamed && !excluded.Covers(path)
	}
}

// narrow returns the widest coverage that holds no file that must be excluded. It names the files
// that a rule is for, unless it is simpler or explains more to name the others.
func (s *search) narrow(effects []effect) coverage {
	const few = 3
	all, _ := total(effects)
	if !slices.ContainsFunc(effects, effect.mustExclude) {
		return coverage{explained: all}
	}
	named := cover(effects, s.patternsFor)
	rest, ok := s.allBut(effects)
	switch {
	case !ok:
		return named
	case rest.explained > named.explained, named.patterns() > max(few, rest.patterns()):
		return rest
	}
	return named
}

// allBut excludes the files that must be excluded, if a few patterns can.
func (s *search) allBut(effects []effect) (found coverage, ok bool) {
	barred, reversed := 0, make([]effect, len(effects))
	for i, e := range effects {
		if e.mustExclude() {
			reversed[i], barred = effect{text: e.text, explained: 1}, barred+1
		} else {
			reversed[i], found.explained = effect{text: e.text, broken: 1}, found.explained+e.explained
		}
	}
	excluded := cover(reversed, func(name string) []pattern {
		narrowestFirst := s.patternsFor(name)
		slices.Reverse(narrowestFirst)
		return narrowestFirst
	})
	found.exclude = excluded.paths
	return found, excluded.explained == barred
}

// cover picks, again and again, the pattern that explains the most and holds no file that must be excluded.
func cover(effects []effect, patternsFor func(path string) []pattern) (found coverage) {
	open := openPatterns(effects, patternsFor)
	var chosen []pattern
	for len(chosen) < mostPatterns {
		best, explained := bestPattern(open)
		if explained == 0 {
			break
		}
		chosen = append(chosen, best)
		found.explained += explained
		open = slices.DeleteFunc(open, func(o options) bool { return slices.Contains(o.patterns, best) })
	}
	found.paths = globs(chosen)
	return found
}

// options is the patterns that may cover one file.
type options struct {
	patterns  []pattern
	explained int
}

func openPatterns(effects []effect, patternsFor func(path string) []pattern) (open []options) {
	barred := map[pattern]bool{}
	for _, e := range effects {
		if e.mustExclude() {
			for _, p := range patternsFor(e.Path) {
				barred[p] = true
			}
		}
	}
	for _, e := range effects {
		if !e.mustExclude() && utf8.ValidString(e.Path) {
			open = append(open, options{slices.DeleteFunc(patternsFor(e.Path), func(p pattern) bool { return barred[p] }), e.explained})
		}
	}
	return open
}

// bestPattern returns the pattern that explains the most. Of equals, it takes the first.
func bestPattern(open []options) (best pattern, explained int) {
	sums := map[pattern]int{}
	for _, o := range open {
		for _, p := range o.patterns {
			sums[p] += o.explained
		}
	}
	for _, o := range open {
		for _, p := range o.patterns {
			if sums[p] > explained {
				best, explained = p, sums[p]
			}
		}
	}
	return best, explained
}

// patternsFor returns the patterns that cover a file, with the widest first.
func (s *search) patternsFor(name string) (patterns []pattern) {
	extension := strings.TrimPrefix(path.Ext(name), ".")
	hasType := transform.IsWord(extension)
	patterns = append(patterns, pattern{place: glob.Literal(name)})
	if hasType {
		patterns = append(patterns, pattern{object.Join(glob.Literal(object.Parent(name)), "*."), extension})
	}
	for folder := name; folder != s.root; {
		folder = object.Parent(folder)
		if hasType {
			patterns = append(patterns, pattern{object.Join(glob.Literal(folder), "**/*."), extension})
		}
		if folder != s.root {
			patterns = append(patterns, pattern{place: glob.Literal(folder) + "/"})
		}
	}
	slices.Reverse(patterns)
	return patterns
}

// patternsOfType leaves out whole folders, to which upstream may add a file with another comment syntax.
func (s *search) patternsOfType(name string) []pattern {
	return slices.DeleteFunc(s.patternsFor(name), func(p pattern) bool { return strings.HasSuffix(p.place, "/") })
}

func globs(patterns []pattern) (written []string) {
	extensions := map[string][]string{}
	for _, p := range patterns {
		extensions[p.place] = append(extensions[p.place], p.extension)
	}
	for place, list := range extensions {
		slices.Sort(list)
		if len(list) == 1 {
			written = append(written, place+list[0])
		} else {
			written = append(written, place+"{"+strings.Join(list, ",")+"}")
		}
	}
	slices.Sort(written)
	return written
}
