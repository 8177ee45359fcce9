package source_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

// Each minor version gets fixes long after the next has come out, and there are too many tags to read them all.
func TestEachReleaseIsNamedAmongMaintenanceBranches(t *testing.T) {
	up := gittest.New(t)
	var stream strings.Builder
	for minor := range 40 {
		for fix := range 8 {
			tag := fmt.Sprintf("v1.%d.%d", minor, fix)
			fmt.Fprintf(&stream, "commit refs/tags/%s\ncommitter T <t@example.invalid> %d +0000\ndata 0\n", tag, 1_700_000_000+100*minor+131*fix)
			fmt.Fprintf(&stream, "M 100644 inline src/a.c\ndata %d\n%s\n", len(tag), tag)
		}
	}
	up.Feed(stream.String(), "fast-import", "--quiet")
	scopes, err := drift.ParseConfig([]byte("[[upstream]]\nurl = \"up\"\n[[upstream.map]]\nfrom = \"src\"\nto = \"lib\"\n"), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, location := range []string{up.Dir, "file://" + up.Dir} {
		src, err := source.Open(t.Context(), location, source.Options{Access: git.Access{CacheDir: t.TempDir()}, Trees: &git.TreeCache{}})
		if err != nil {
			t.Fatal(err)
		}
		defer src.Close()
		for _, tag := range []string{"v1.0.0", "v1.3.7", "v1.12.0", "v1.16.0", "v1.17.4", "v1.21.6", "v1.25.0", "v1.33.1", "v1.39.7"} {
			commit, err := src.Resolve(tag)
			if err != nil {
				t.Fatal(err)
			}
			if named := source.NewReleases(src, scopes[0], func(string) bool { return true }).Of(commit.ID); named.Tag != tag {
				t.Errorf("from %s, %s is named %q", location, tag, named.Tag)
			}
		}
	}
}
