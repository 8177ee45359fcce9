package adopt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
)

// table is a file whose first rows have been revised, one by each commit.
func table(revised int) string {
	var text strings.Builder
	for row := range 400 {
		state := "first"
		if row < revised {
			state = "revised"
		}
		fmt.Fprintf(&text, "int row_%d = %s(%[1]d);\n", row, state)
	}
	return text.String()
}

func TestALongHistoryIsSearchedWithoutReadingItAll(t *testing.T) {
	const commits, origin = 300, 117
	up, down := gittest.New(t), gittest.New(t)
	var stream strings.Builder
	for i := range commits {
		// The dates run backwards, and must not matter.
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter T <t@example.invalid> %d +0000\ndata 0\nM 100644 inline t.c\ndata %d\n%s\n", 1700000000-i, len(table(i)), table(i))
	}
	up.Feed(stream.String(), "fast-import", "--quiet")
	up.Git("config", "uploadpack.allowFilter", "true")
	up.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	partial := gittest.New(t)
	partial.Git("remote", "add", "origin", "file://"+up.Dir)
	partial.Git("fetch", "--quiet", "--filter=blob:none", "origin")
	down.Commit(gittest.Files{"t.c": table(origin) + "int ours;\n"})

	checkout, err := task.Lock(t.Context(), down.Dir, false)
	if err != nil {
		t.Fatal(err)
	}
	defer checkout.Close()
	result, err := adopt.Init(checkout, adopt.Request{Options: workspace.Options{Dir: down.Dir, Upstream: partial.Dir, Ref: "origin/main"}})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := result.Upstreams[0].Commit.String(), up.Git("rev-parse", fmt.Sprintf("main~%d", commits-1-origin)); got != want {
		t.Errorf("the pin is %s, want %s", got, want)
	}
	// The versions up to the origin are all read, since a patched copy may lack any of their changes.
	if read := strings.Count(partial.Git("cat-file", "--batch-all-objects", "--batch-check"), " blob "); read == 0 || read > origin+commits/8 {
		t.Errorf("%d of %d versions were fetched", read, commits)
	}
}
