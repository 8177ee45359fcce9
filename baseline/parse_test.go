package baseline_test

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
)

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	t.Parallel()
	clean := head + "café.c\t" + idA + "\n# Divergence: Ours, and \"why\".\np.c\t" + idA + "\t" + idB + "\tpatch\tkeeps=int ours\n"
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return text
	}
	for name, saved := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"byte-order mark":  "\ufeff" + clean,
		"UTF-16 LE":        utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE":        utf16(unicode.BigEndian, unicode.UseBOM),
		"blank rows":       strings.ReplaceAll(clean, "\n", "\n\t\t\n\n"),
		"padding":          strings.ReplaceAll(strings.ReplaceAll(clean, "\t", " \t "), "\n", "\t\t\n"),
		"quotes":           regexp.MustCompile("[^\t\n]+").ReplaceAllString(strings.ReplaceAll(clean, `"`, `""`), `"$0"`),
		"upper-case ids":   regexp.MustCompile("[a-c]{40}").ReplaceAllStringFunc(clean, strings.ToUpper),
		"titles":           strings.Replace(clean, "café", "Path\tUpstream blob\tDownstream blob\tKind\ncafé", 1),
		"no final newline": strings.TrimSuffix(clean, "\n"),
	} {
		got, want := parse(t, saved), parse(t, clean)
		if !slices.Equal(rowsOf(got), rowsOf(want)) || got.Pin() != want.Pin() {
			t.Errorf("%s: read %+v", name, rowsOf(got))
		}
		if string(got.Bytes()) != saved {
			t.Errorf("%s: wrote %q", name, got.Bytes())
		}
	}
}

func TestAFaultNamesItsLineAndCure(t *testing.T) {
	t.Parallel()
	row := head + "a.c\t" + idA
	for _, c := range []struct {
		text string
		line int
		says string
	}{
		{head + "a.c " + idA, 3, "separate the columns with tabs"},
		{head + "a.c\tabc123", 3, "not a full blob id"},
		{row + "\nb.c\t" + idA + "\na.c\t" + idB, 5, "duplicate row for a.c (the first is line 3)"},
		{row + "\na.c\t" + idB, 4, "duplicate row for a.c"},
		{head + "b.c\t" + idA + "\nb.c\t" + idA + "\na.c\t" + idA, 4, "duplicate row for b.c"},
		{row + "\n<<<<<<< HEAD", 4, "merge conflict marker"},
		{row + "\n=======", 4, "merge conflict marker"},
		{head + "a.c", 3, "a row needs a path, a tab"},
		{head + "a.c\t" + strings.Repeat("g", 40), 3, "not a full blob id"},
		{head + "path\tabc123", 3, "not a full blob id"},
		{head + "a.c\tblob", 3, "not a full blob id"},
		{row + "\npath\tblob", 4, "not a full blob id"},
		{head + "lib/\t" + idA, 3, "not a path"},
		{row + "\t-\tdeferred", 3, "needs until="},
		{row + "\t-\tdeferred\tuntil=2030-01-01\twas=patched", 3, "was=patched"},
		{"# driftgate-baseline: 1\n# upstream-commit: abc123", 2, "not a full commit id"},
		{"a\t" + idA + "\nb\t" + idA + "\t-\nc\t" + idA + "\t-", 2, "no version line"},
		{head + "../a.c\t" + idA, 3, "not a path"},
		{head + "lib/.git/a.c\t" + idA, 3, "not a path"},
		{head + "caf\xe9.c\t" + idA, 3, "not UTF-8"},
		{head + `"a.c` + "\t" + idA, 3, "do not close"},
		{row + "\t-\tpatched", 3, "unknown kind"},
		{row + "\t-\tpatch\tkeep=x", 3, "unknown cell"},
		{row + "\t-\tpatch\tkeeps=", 3, "no value"},
		{row + "\t-\tpatch\tkeeps=x\tkeeps=y", 3, "twice"},
		{row + "\t-\tpatch\tmode=100600", 3, "not a mode"},
		{row + "\t-\tpatch\tuntil=2030-01-01", 3, "belongs on a deferred row"},
		{row + "\t-\tdeferred\tbase=-", 3, "needs until="},
		{row + "\t-\tdeferred\tuntil=01/02/2030", 3, "YYYY-MM-DD"},
		{row + "\t-\tdeferred\tuntil=2030-01-01\twas=deferred", 3, "was=deferred"},
		{row + strings.Repeat("a", 24), 3, "cannot mix"},
		{"# driftgate-baseline: 4\n", 1, "install a newer driftgate"},
		{"# driftgate-baseline: 1\na.c\t" + idA, 1, "upstream-commit"},
		{head + "# upstream-commit: " + idA, 3, "a second"},
		{"a.c\t" + idA + "\t-\tomitted", 1, "no version line"},
		{"\xff\xfea", 1, "damaged UTF-16"},
		{"#\x00\n\x00", 1, "save it as UTF-8"},
	} {
		_, err := baseline.Parse("b.tsv", []byte(c.text))
		if fault, ok := errors.AsType[*baseline.SyntaxError](err); !ok || fault.Line != c.line || !strings.Contains(fault.Cause, c.says) {
			t.Errorf("%q: got %v, want line %d and %q", c.text, err, c.line, c.says)
		}
	}
}

func TestAReasonBelongsToTheRowDirectlyBelow(t *testing.T) {
	t.Parallel()
	rows := rowsOf(parse(t, head+"# Divergence: One.\na\t"+idA+"\nb\t"+idA+"\n# Divergence: Stray.\n# A note.\nc\t"+idA))
	if got := []string{rows[0].Reason, rows[1].Reason, rows[2].Reason}; !slices.Equal(got, []string{"One.", "", ""}) {
		t.Errorf("reasons: %q", got)
	}
}

func TestADeferralWithoutABaseHasAnAbsentOne(t *testing.T) {
	t.Parallel()
	row, _ := parse(t, head+"a\t"+idA+"\t"+idB+"\tdeferred\tuntil=2030-01-01").Row("a")
	if row.Deferral != (baseline.DeferralCells{Until: "2030-01-01", Was: baseline.Mirror}) {
		t.Errorf("read %+v", row.Deferral)
	}
}

func TestLinesThatLookLikeOthers(t *testing.T) {
	t.Parallel()
	script := baseline.File{Blob: id("aa"), Mode: object.Executable}
	for line, want := range map[string][]baseline.Row{
		"#a.c\t" + idA:                              nil,
		"  # A comment.":                            nil,
		"\"\"\t\"\"":                                nil,
		"# transforms: bad":                         nil,
		"# transforms: are in driftgate.toml":       nil,
		"a\t" + idA + "\tmode=100755":               {mirror("a", script)},
		"a\t" + idA + "\t-\tomitted\t\tmode=100755": {{Path: "a", Upstream: script, Kind: baseline.Omitted}},
	} {
		if read := parse(t, head+line); !slices.Equal(rowsOf(read), want) || read.Transforms() != "" {
			t.Errorf("%q: read %+v, and the digest %q", line, rowsOf(read), read.Transforms())
		}
	}
}
