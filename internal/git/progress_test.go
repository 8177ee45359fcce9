package git

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func TestAFetchShowsOneLineOfProgress(t *testing.T) {
	up := gittest.New(t)
	up.Commit(gittest.Files{"a": "a\n"})
	var shown strings.Builder
	remote, err := OpenRemote(t.Context(), "file://"+up.Dir, Access{CacheDir: t.TempDir(), Progress: &shown}, false, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer remote.Close()
	if _, err := remote.Resolve("main"); err != nil {
		t.Fatal(err)
	}
	if text := shown.String(); !strings.Contains(text, "\rFetching file://"+up.Dir+": 100%") || strings.Contains(text, "\n") || strings.Contains(text, "refs/driftgate") {
		t.Errorf("progress was %q", text)
	}
}
