package report

import (
	"strings"
	"testing"
)

func TestALongSharedDirectoryIsNamedOnce(t *testing.T) {
	long := strings.Repeat("vendor/", 12)
	for want, paths := range map[string][]string{
		"":                      nil,
		long + "a.c":            {long + "a.c"},
		"lib/a.c, lib/b.c":      {"lib/a.c", "lib/b.c"},
		long + "a.c, b.c":       {long + "a.c", "b.c"},
		long + "{a.c, sub/b.c}": {long + "a.c", long + "sub/b.c"},
	} {
		if got := shortList(paths); got != want {
			t.Errorf("shortList(%q) = %q, want %q", paths, got, want)
		}
	}
}
