package glob

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/driftgate/driftgate/internal/object"
)

func randomText(r *rand.Rand, pieces ...string) string {
	var text strings.Builder
	for range 1 + r.IntN(6) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

// leadsInto is the plain way to tell whether a pattern reaches below a folder.
func leadsInto(pattern, folder string) bool {
	for name := range strings.SplitSeq(folder, "/") {
		part, rest, more := strings.Cut(pattern, "/")
		if strings.Contains(part, "**") || !doublestar.ValidatePattern(part) {
			return true
		}
		if !more || !doublestar.MatchUnvalidated(part, name) {
			return false
		}
		pattern = rest
	}
	return true
}

func agreeOn(t *testing.T, set *Set, path string) {
	t.Helper()
	var patterns []string
	matches := func(path string) bool {
		return slices.ContainsFunc(patterns, func(p string) bool {
			globs := strings.ContainsAny(p, wildcardBytes) && doublestar.MatchUnvalidated(p, path)
			return globs || p == path
		})
	}
	for pattern := range set.names {
		patterns = append(patterns, pattern)
	}
	covers := false
	for above := path; above != ""; above = object.Parent(above) {
		covers = covers || matches(above)
	}
	if set.Matches(path) != matches(path) || set.Covers(path) != covers {
		t.Fatalf("%q on %q: Matches is %t and Covers is %t", patterns, path, set.Matches(path), set.Covers(path))
	}
	if slices.ContainsFunc(patterns, func(p string) bool { return strings.ContainsAny(p, wildcardBytes) && leadsInto(p, path) }) && !set.MayCoverBelow(path) {
		t.Fatalf("%q pass over %q", patterns, path)
	}
}

func TestIndexAgreesWithTryingEachPattern(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var set Set
		for range 1 + r.IntN(8) {
			_ = set.Add(randomText(r, "a", "b", "ab", "é", "/", "/", "*", "?", "**/", "/**", "{a,b}", "{a/b,}", "{", ",", "}", "[ab]", "[!a]", "[", "]", `\`, "\xff"))
		}
		for range 40 {
			if path := randomText(r, "a", "a", "b", "b", "é", "/", "/", "]", ",", "\xfe"); object.ValidPath(path) {
				agreeOn(t, &set, path)
			}
		}
	}
}

func TestATableAgreesWithAskingEachSet(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var table Table
		sets := make([]Set, 4)
		for range 8 {
			number, pattern := r.IntN(len(sets)), randomText(r, "a", "b", "/", "./", ".", "*", "**/", "{a,b}")
			if (table.Add(number, pattern) == nil) != (sets[number].Add(pattern) == nil) {
				t.Fatalf("only one takes %q", pattern)
			}
		}
		for range 20 {
			path, want := randomText(r, "a", "b", "a/b"), []int(nil)
			for number := range sets {
				if sets[number].Covers(path) {
					want = append(want, number)
				}
			}
			if got := table.Covering(path); !slices.Equal(got, want) {
				t.Fatalf("%v on %q: got %v, want %v", table.numbers, path, got, want)
			}
		}
	}
}

func FuzzAMatchHoldsEachLiteralText(f *testing.F) {
	for _, c := range cases {
		f.Add(c.pattern, c.path)
	}
	f.Fuzz(func(t *testing.T, pattern, path string) {
		if len(pattern) > 24 || !doublestar.ValidatePattern(pattern) || !doublestar.MatchUnvalidated(pattern, path) {
			return
		}
		for _, text := range literalTexts(pattern) {
			if !strings.Contains(path, text) {
				t.Errorf("%q matches %q, which lacks %q", pattern, path, text)
			}
		}
	})
}

func TestAPathMeetsFewOfManyPatterns(t *testing.T) {
	t.Parallel()
	for _, form := range []string{"d/n%d.{c,h}", "**/n%d.c", "long/folder/**/*_n%d.c", "**/n%d/**", "{src,include}/n%d.{c,h}", "**/*n%d*", "*/n%d.[ch]"} {
		var x index
		for n := range 1000 {
			x.add(fmt.Sprintf(form, n))
		}
		if met := slices.Collect(x.candidates("long/folder/d/n500/a_n500.c")); len(met) > 10 {
			t.Errorf("%s: the path meets %d patterns", form, len(met))
		}
	}
}
