package baseline_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
)

var (
	releaseHash = object.SHA256.Sum("blob", nil)
	archiveHead = "# driftgate-baseline: 2\n# upstream-archive: 1.0\tsha256=" + releaseHash.String() + "\n"
)

func TestAnArchiveTakesThePlaceOfTheCommit(t *testing.T) {
	t.Parallel()
	rest := "# A note.\na.c\t" + idA + "\n"
	release := baseline.Archive{Version: "1.0", SHA256: releaseHash}
	if got := string(parse(t, head+rest).WithArchive(release).Bytes()); got != archiveHead+rest {
		t.Errorf("wrote %q", got)
	}
	if got := string(baseline.New(releaseHash).WithArchive(release).Bytes()); got != archiveHead {
		t.Errorf("a new file is %q", got)
	}
	read := parse(t, strings.ReplaceAll(archiveHead+rest, "\n", "\r\n"))
	if read.Archive() != release || read.Pin() != releaseHash || read.TwoColumn() {
		t.Errorf("read %+v at %s", read.Archive(), read.Pin())
	}
	back := parse(t, string(read.WithHead(id("dd"), "").Bytes()))
	if back.Archive() != (baseline.Archive{}) || back.Pin() != id("dd") {
		t.Errorf("pinned to a commit again, it has %+v at %s", back.Archive(), back.Pin())
	}
}

func TestOnlyWhatVersion1LacksMakesAVersion2(t *testing.T) {
	t.Parallel()
	row := func(kind baseline.Kind, deferral baseline.DeferralCells) baseline.Row {
		row := baseline.Row{Path: "g.c", Upstream: regular("01"), Downstream: regular("02"), Kind: kind, Deferral: deferral}
		if kind == baseline.Generated {
			row.Upstream.Mode = object.Submodule // The id of the inputs has no content.
		}
		return row
	}
	for _, c := range []struct {
		row     baseline.Row
		version string
	}{
		{row(baseline.Generated, baseline.DeferralCells{}), "2"},
		{row(baseline.Deferred, baseline.DeferralCells{Until: "2030-01-01", Was: baseline.Generated}), "2"},
		{row(baseline.Deferred, baseline.DeferralCells{Until: "2030-01-01", Was: baseline.Patch}), "1"},
		{row(baseline.Mirror, baseline.DeferralCells{}), "1"},
	} {
		for _, start := range []*baseline.Baseline{parse(t, head), baseline.New(id("cc"))} {
			written := string(start.WithArchive(baseline.Archive{}).With([]baseline.Row{c.row}, nil).Bytes())
			if !strings.HasPrefix(written, "# driftgate-baseline: "+c.version+"\n") || !slices.Equal(rowsOf(parse(t, written)), []baseline.Row{c.row}) {
				t.Errorf("want version %s, and wrote %q", c.version, written)
			}
		}
	}
}

func TestAFaultInTheArchiveLine(t *testing.T) {
	t.Parallel()
	const start = "# driftgate-baseline: 2\n# upstream-archive: 1.0"
	for text, says := range map[string]string{
		start:                          "needs its version, a tab",
		start + "\tsha256=" + idA:      "not a SHA-256",
		start + "\ttag=v1":             "not a SHA-256",
		start + "\tmd5=" + idA:         "unknown cell",
		archiveHead + archiveHead[24:]: "a second",
		archiveHead + head[24:]:        "a second",
	} {
		_, err := baseline.Parse("b.tsv", []byte(text))
		if fault, ok := errors.AsType[*baseline.SyntaxError](err); !ok || fault.Line != strings.Count(text, "#") || !strings.Contains(fault.Cause, says) {
			t.Errorf("%q: got %v, want %q", text, err, says)
		}
	}
}

// An upgrade must not give a meaning to what was a person's comment.
func FuzzArchiveHead(f *testing.F) {
	for i, text := range []string{"1.0", `"x"`, " x ", "a\tb\n", "\xff", "tag=y", "#"} {
		f.Add([]string{head, archiveHead, "a.c\t" + idA + "\n"}[i%3], text, text[1:])
	}
	f.Add(head+"# upstream-archive: see the wiki\n", "1.0", "v1.0")
	f.Add("# upstream-archive: see the wiki\n", "1.0", "v1.0")
	f.Fuzz(func(t *testing.T, content, version, tag string) {
		read, err := baseline.Parse("b.tsv", []byte(content))
		if err != nil || version == "" {
			return
		}
		release := baseline.Archive{Version: version, Tag: tag, SHA256: releaseHash}
		written := read.WithArchive(release).Bytes()
		if again := parse(t, string(written)); again.Archive() != release || !slices.Equal(rowsOf(again), rowsOf(read)) {
			t.Errorf("wrote %q, which reads as %+v", written, again.Archive())
		}
	})
}
