package baseline_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
)

func TestAnEditChangesOnlyItsLines(t *testing.T) {
	t.Parallel()
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	before := head + "# Mine.\n\"a\"\t" + strings.ToUpper(idA) + "\t\t\n# About c.\nc\t" + idA + "\n# Divergence: Old.\nd\t" + idA + "\t-\tomitted\n# The end."
	after := head + "# Mine.\n\"a\"\t" + strings.ToUpper(idA) + "\t\t\nb\t" + idB + "\n# About c.\n# Divergence: New.\nc\t" + idA + "\t" + idB + "\tpatch\n# The end."
	edited := parse(t, crlf(before)).With([]baseline.Row{
		mirror("a", regular("aa")), mirror("b", regular("bb")),
		{Path: "c", Upstream: regular("aa"), Downstream: regular("bb"), Kind: baseline.Patch, Reason: "New."},
	}, []string{"d"})
	if got := string(edited.Bytes()); got != crlf(after) {
		t.Errorf("wrote:\n%s", got)
	}
}

func TestAnUpgradeKeepsEveryComment(t *testing.T) {
	t.Parallel()
	old := parse(t, "# path\tblob\n# upstream-commit: see the wiki\n# Divergence: Gone now.\na\t"+idA+"\nb\t"+idB+"\n")
	want := head + "# path\tblob\n# Before the upgrade, upstream-commit: see the wiki\n# a differed once: Gone now.\nb\t" + idB + "\n"
	if got := string(old.WithHead(id("cc"), "").With(nil, []string{"a"}).Bytes()); !old.TwoColumn() || got != want {
		t.Errorf("wrote:\n%s", got)
	}
}

func TestAnEditLeavesEachReasonWithItsRow(t *testing.T) {
	t.Parallel()
	a, b := mirror("a", regular("aa")), mirror("b", regular("bb"))
	lineA, lineB := "a\t"+idA+"\n", "b\t"+idB+"\n"
	patch := a
	patch.Kind, patch.Reason = baseline.Patch, "#12 needs it."
	for name, c := range map[string]struct {
		before string
		set    baseline.Row
		after  string
	}{
		"after a line without an ending": {"a\t" + idA, b, lineA + lineB},
		"before the first row":           {"# Divergence: Its own.\n" + lineB, a, lineA + "# Divergence: Its own.\n" + lineB},
		"below a stray reason":           {"# Divergence: Stray.\n", a, "# Divergence: Stray.\n#\n" + lineA},
		"a reason is dropped":            {"# Divergence: Old.\n" + lineA, a, lineA},
		"a patch with equal blobs":       {"", patch, "# Divergence: #12 needs it.\na\t" + idA + "\t" + idA + "\tpatch\n"},
	} {
		if got := string(parse(t, head+c.before).With([]baseline.Row{c.set}, []string{"absent"}).Bytes()); got != head+c.after {
			t.Errorf("%s: wrote %q", name, got)
		}
	}
}

func TestAnUpgradeTurnsNoCommentIntoAFact(t *testing.T) {
	t.Parallel()
	for _, comment := range []string{"transforms: 00112233445566ff", "declined-commit: see the wiki", "accepted-advisory: see the wiki"} {
		upgraded := string(parse(t, "# "+comment+"\n").WithHead(id("cc"), "").Bytes())
		if upgraded != head+"# Before the upgrade, "+comment+"\n" {
			t.Errorf("wrote %q", upgraded)
		}
	}
}

func TestADigestThatIsDroppedLeavesNoLine(t *testing.T) {
	t.Parallel()
	if got := string(parse(t, head+"# transforms: 00112233445566ff\n").WithHead(id("cc"), "").Bytes()); got != head {
		t.Errorf("wrote %q", got)
	}
}

// FuzzParse holds that a file is written back as it was read, and that any
// edit of it reads back as the rows that were meant.
func FuzzParse(f *testing.F) {
	everything, err := os.ReadFile("../testdata/v1/drift-baseline.tsv")
	if err != nil {
		f.Fatal(err)
	}
	for i, text := range []string{"#x", `"x"`, " x ", "<<<<<<< x", "a\tb\n", "\xff", "x=y", `""`, "path"} {
		f.Add(everything, text, text, uint16(i*2731))
	}
	f.Add([]byte(archiveHead+"a.c\t"+idA+"\n"), "b.c", "x", uint16(0))
	f.Add([]byte(strings.Replace(head, "1", "2", 1)+"g.c\t"+idA+"\t"+idB+"\tgenerated\n"), "b.c", "x", uint16(3))
	f.Fuzz(func(t *testing.T, content []byte, path, text string, choices uint16) {
		read, err := baseline.Parse("b.tsv", bytes.Clone(content))
		if err != nil {
			return
		}
		if !bytes.Equal(read.Bytes(), content) {
			t.Fatalf("wrote %q", read.Bytes())
		}
		rows := rowsOf(read)
		isSHA256Commit := read.Archive() == baseline.Archive{} && object.FormatOf(read.Pin()) == object.SHA256
		if isSHA256Commit || slices.ContainsFunc(rows, func(row baseline.Row) bool { return object.FormatOf(row.Upstream.Blob) == object.SHA256 }) {
			return
		}
		set, remove := fuzzedEdits(rows, path, text, choices)
		edited := read.WithHead(id("dd"), []string{"", "00112233445566ff"}[choices>>15]).With(set, remove)
		again := parse(t, string(edited.Bytes()))
		if !slices.Equal(rowsOf(again), rowsOf(edited)) || again.Pin() != edited.Pin() || again.Transforms() != edited.Transforms() {
			t.Fatalf("wrote %q\nwhich reads as %+v\nand not as %+v", edited.Bytes(), rowsOf(again), rowsOf(edited))
		}
	})
}

// fuzzedEdits spends two bits of choices on each row, and adds one row that has text in every cell.
func fuzzedEdits(rows []baseline.Row, path, text string, choices uint16) (set []baseline.Row, remove []string) {
	for i, row := range rows {
		switch choices >> (2 * (i % 7)) & 3 {
		case 1:
			remove = append(remove, row.Path)
		case 2:
			set = append(set, mirror(row.Path, regular("ee")))
		case 3:
			row.Reason, row.Keeps = text, text
			set = append(set, row)
		}
	}
	if object.ValidPath(path) {
		script := baseline.File{Blob: id("ff"), Mode: object.Executable}
		set = append(set, baseline.Row{Path: path, Upstream: script, Downstream: regular("ee"), Kind: baseline.Deferred, Reason: text, Keeps: text,
			Deferral: baseline.DeferralCells{Until: "2030-01-01", Base: script, Was: baseline.Patch, WasReason: text}})
	}
	return set, remove
}
