package version_test

import (
	"testing"

	"github.com/driftgate/driftgate/internal/version"
)

func TestOnlyMarksRelease(t *testing.T) {
	for _, c := range []struct {
		removed, added string
		want           bool
	}{
		{"#define LIB_VERSION \"1.3.0-dev\"\n#define LIB_VER_PATCH 0\n", "#define LIB_VERSION \"1.2.9\"\n#define LIB_VER_PATCH 9\n", true},
		{" * lib 1.2.0, March 3, 2020\n", " * lib 1.2.1, April 14, 2021\n", true},
		{"", "v1.2.1 - 2021-04-14\n  - Fix a crash.\n", true},
		{"#define MAX_DEPTH 1000\n", "#define MAX_DEPTH 100\n", false},
		{"if (version < 2)\n", "if (version < 2 || !name)\n", false},
		{"if (version < 2) return;\n", "if (version < 3) return;\n", false},
		{"", "/* 1.2.1: a length can be negative */\nif (n < 0) return;\n", false},
		{"free(p);\n", "", false},
	} {
		if got := version.OnlyMarksRelease(c.removed, c.added); got != c.want {
			t.Errorf("%q to %q: got %v", c.removed, c.added, got)
		}
	}
}

func TestIsNotes(t *testing.T) {
	for file, want := range map[string]bool{
		"ChangeLog": true, "doc/RELEASE-NOTES.md": true, "changelog.d/12.txt": true, "VERSION": true,
		"history.c": false, "src/version.py": false, "CMakeLists.txt": false,
	} {
		if got := version.IsNotes(file); got != want {
			t.Errorf("%s: got %v", file, got)
		}
	}
}
