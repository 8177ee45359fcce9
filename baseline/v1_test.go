package baseline_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
)

// Users have such files in their history, so neither the file nor these rows may ever change.
func TestVersion1OpensWhole(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile("../testdata/v1/drift-baseline.tsv")
	if err != nil {
		t.Fatal(err)
	}
	with := func(digits string, mode object.Mode) baseline.File {
		return baseline.File{Blob: id(digits), Mode: mode}
	}
	want := []baseline.Row{
		mirror("#odd\tname\xe9.c", regular("01")),
		mirror("deps/zlib/adler32.c", regular("02")),
		mirror("deps/zlib/configure", with("03", object.Executable)),
		mirror("deps/zlib/contrib", with("04", object.Submodule)),
		{Path: "deps/zlib/crc32.c", Upstream: regular("05"), Downstream: regular("06"), Kind: "deferred", Reason: "The rewrite waits for our release.", Keeps: "our_crc",
			Deferral: baseline.DeferralCells{Until: "2031-01-31", Base: with("07", object.Executable), Was: "patch", WasReason: "Ours uses the hardware."}},
		{Path: "deps/zlib/gzopen.c", Upstream: regular("08"), Kind: "deferred", Reason: "Nobody has read the new file yet.", Deferral: baseline.DeferralCells{Until: "2031-02-28", Was: "mirror"}},
		{Path: "deps/zlib/inflate.c", Upstream: regular("09"), Downstream: with("10", object.Executable), Kind: "patch", Reason: "Our allocator needs it.", Keeps: " our_alloc\t"},
		mirror("deps/zlib/link.h", with("11", object.Symlink)),
		{Path: "deps/zlib/minigzip.c", Upstream: regular("12"), Kind: "omitted", Reason: "We have no use for it."},
		{Path: "deps/zlib/rules.mk", Downstream: regular("13"), Kind: "local", Reason: "Our build file."},
		{Path: "deps/zlib/trees.c", Upstream: regular("14"), Downstream: regular("15"), Kind: "unreviewed"},
		{Path: "deps/zlib/win32.txt", Upstream: regular("16"), Downstream: regular("17"), Kind: "whitespace", Reason: "Saved with CRLF."},
		{Path: "deps/zlib/zconf.h", Upstream: regular("18"), Downstream: regular("19"), Kind: "header", Reason: "Our licence header."},
		{Path: "deps/zlib/zlib.h", Upstream: regular("20"), Downstream: regular("21"), Kind: "mirror"},
	}
	read := parse(t, string(content))
	if !slices.Equal(rowsOf(read), want) || read.Pin() != id("c0") || read.Transforms() != "0123456789abcdef" {
		t.Errorf("read %s, %s, %+v", read.Pin(), read.Transforms(), rowsOf(read))
	}
	lines := strings.SplitAfter(string(content), "\n")
	written := baseline.New(read.Pin()).WithHead(read.Pin(), read.Transforms()).With(want, nil).Bytes()
	if withoutNote := strings.Join(slices.Delete(lines, 3, 5), ""); string(written) != withoutNote {
		t.Errorf("the same rows are now written as:\n%s", written)
	}
}
