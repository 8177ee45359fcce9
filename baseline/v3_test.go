package baseline_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
)

// Users have such files in their history, so neither the file nor these values may ever change.
// Its rows and notes are those of versions 1 and 2, whose tests spell them out.
func TestVersion3OpensWhole(t *testing.T) {
	t.Parallel()
	open := func(version string) (*baseline.Baseline, string) {
		content, err := os.ReadFile("../testdata/" + version + "/drift-baseline.tsv")
		if err != nil {
			t.Fatal(err)
		}
		return parse(t, string(content)), string(content)
	}
	first, _ := open("v1")
	second, _ := open("v2")
	read, content := open("v3")

	release := baseline.Archive{Version: "1.3.1", Tag: "v1.3.1", SHA256: releaseHash, Location: "https://example.invalid/2024/zlib-{version}.tar.gz"}
	release.Files = release.FilesOf(id("e0"))
	rows := slices.Concat(rowsOf(first), rowsOf(second))
	slices.SortFunc(rows, func(a, b baseline.Row) int { return strings.Compare(a.Path, b.Path) })
	if !slices.Equal(rowsOf(read), rows) || read.Archive() != release || read.Transforms() != second.Transforms() {
		t.Errorf("read %+v, %s, %+v", read.Archive(), read.Transforms(), rowsOf(read))
	}
	if !slices.Equal(read.Declined(), second.Declined()) || !slices.Equal(read.Accepted(), second.Accepted()) {
		t.Errorf("read %+v and %+v", read.Declined(), read.Accepted())
	}
	written := baseline.New(releaseHash).WithHead(releaseHash, second.Transforms()).WithArchive(release).With(rows, nil).WithDeclined(second.Declined()).WithAccepted(second.Accepted())
	if string(written.Bytes()) != content {
		t.Errorf("the same is now written as:\n%s", written.Bytes())
	}
}
