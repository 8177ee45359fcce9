package source_test

import (
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

// failedBatch is a server that drops the one fetch for all the tags, and answers the next request.
type failedBatch struct{ source.Source }

func (failedBatch) DateTags([]string) map[string]history.Commit { return nil }

func TestAFailedFetchHidesNoSuccessor(t *testing.T) {
	t.Parallel()
	up := gittest.New(t)
	up.Feed("commit refs/tags/v1.2.0\nmark :1\ncommitter T <t@example.invalid> 1700000000 +0000\ndata 0\n"+
		"commit refs/tags/v1.2.0.1\ncommitter T <t@example.invalid> 1700000100 +0000\ndata 0\nfrom :1\n", "fast-import", "--quiet")
	scopes, err := drift.ParseConfig([]byte("[[upstream]]\nurl = 'up'\ntags = '^1'\n"), nil)
	if err != nil {
		t.Fatal(err)
	}
	src, err := source.Open(t.Context(), "file://"+up.Dir, source.Options{Access: git.Access{CacheDir: t.TempDir()}, Trees: &git.TreeCache{}})
	if err != nil {
		t.Fatal(err)
	}
	defer src.Close()
	for _, src := range []source.Source{src, failedBatch{src}} {
		if _, name, err := source.Tracked(src, scopes[0]); name != "v1.2.0.1" || err != nil {
			t.Errorf("%T follows %q: %v", src, name, err)
		}
	}
}
