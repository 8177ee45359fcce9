package glob

import (
	"testing"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/driftgate/driftgate/internal/object"
)

var cases = []struct {
	pattern, path string
	covers        bool
}{
	{"*.c", "a.c", true}, {"*.c", "d/a.c", false}, {"**/*.c", "a.c", true}, {"**/*.c", "d/e/.a.c", true}, {"**/*.c", "a.cc", false},
	{"docs", "docs/a/b", true}, {"docs", "docs2/a", false}, {"./docs/", "docs/a", true}, {".", "a/b", true},
	{"**/testdata", "a/testdata/b", true}, {"*.{c,h}", "a.h", true}, {"{a/b,c}/*", "a/b/x", true}, {"a/*/c", "a/b/c/d", true},
	{"app/[id].tsx", "app/[id].tsx", true}, {`\!a`, "!a", true}, {"*.C", "a.c", false},
}

func TestCovers(t *testing.T) {
	t.Parallel()
	for _, c := range cases {
		var set Set
		if err := set.Add(c.pattern); err != nil || set.Covers(c.path) != c.covers {
			t.Errorf("%+v: %v", c, err)
		}
	}
	for _, pattern := range []string{"", "[a", "{a", "!a", "../a", "a//b"} {
		if new(Set).Add(pattern) == nil {
			t.Errorf("accepted %q", pattern)
		}
	}
}

// A folder that is wrongly passed over hides its files from the gate.
func FuzzNoFolderIsWronglyPassedOver(f *testing.F) {
	for _, c := range cases {
		f.Add(c.pattern, c.path)
	}
	f.Fuzz(func(t *testing.T, pattern, path string) {
		var set Set
		if len(pattern) > 24 || !utf8.ValidString(pattern) || set.Add(pattern) != nil || !object.ValidPath(path) {
			return
		}
		if set.names[pattern] && doublestar.MatchUnvalidated(pattern, path) && !set.Covers(path) {
			t.Errorf("%q does not cover %q", pattern, path)
		}
		for folder := object.Parent(path); set.Covers(path) && folder != ""; folder = object.Parent(folder) {
			if !set.MayCoverBelow(folder) {
				t.Errorf("%q covers %q, but passes over %q", pattern, path, folder)
			}
		}
	})
}
