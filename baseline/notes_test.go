package baseline_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
)

var (
	notedCommit = strings.Repeat("c", 40)
	notedHead   = "# driftgate-baseline: 1\n# upstream-commit: " + strings.Repeat("a", 40) + "\n"
	notedRows   = "# Divergence: Ours.\na.c\t" + strings.Repeat("1", 40) + "\t-\tomitted\n"
)

func parseNoted(t *testing.T, text string) *baseline.Baseline {
	t.Helper()
	b, err := baseline.Parse("b.tsv", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestNotesAreWrittenBelowTheHeadAndReadBack(t *testing.T) {
	commit, _ := object.ParseID(notedCommit)
	declined := []baseline.Declined{{Commit: commit, Reason: "It phones\thome.\n"}, {Commit: commit, Source: "src/a b.c", Reason: `"No."`}}
	accepted := []baseline.Accepted{{Advisory: "TEST-1", Until: "2030-01-01", Files: "abc", Reason: "Not reachable."}}
	text := string(parseNoted(t, notedHead+notedRows).WithDeclined(declined).WithAccepted(accepted).Bytes())
	if !strings.HasPrefix(text, notedHead+"# declined-commit: ") || !strings.HasSuffix(text, notedRows) {
		t.Fatalf("the notes are not between the head and the rows:\n%s", text)
	}
	for _, saved := range []string{text, strings.ReplaceAll(text, "\n", "\t\t\r\n")} {
		b := parseNoted(t, saved)
		if !slices.Equal(b.Declined(), declined) || !slices.Equal(b.Accepted(), accepted) {
			t.Errorf("read back %v and %v", b.Declined(), b.Accepted())
		}
		if string(b.Bytes()) != saved {
			t.Errorf("an unedited file changed:\n%s", b.Bytes())
		}
	}
	if got := string(parseNoted(t, text).WithDeclined(nil).WithAccepted(nil).Bytes()); got != notedHead+notedRows {
		t.Errorf("without its notes, the file is:\n%s", got)
	}
}

func TestADamagedNoteNamesItsLine(t *testing.T) {
	for note, cure := range map[string]string{
		"# declined-commit: cccc\treason=No.":                   "full commit id",
		"# declined-commit: " + notedCommit + " reason=No.":     "add a tab",
		"# declined-commit: " + notedCommit + "\twhy=No.":       "path, reason",
		"# accepted-advisory: TEST-1\tuntil=soon\treason=Fine.": "YYYY-MM-DD",
		"# accepted-advisory:":                                  "delete the line",
	} {
		_, err := baseline.Parse("b.tsv", []byte(notedHead+note+"\n"))
		if err == nil || !strings.HasPrefix(err.Error(), "b.tsv:3: ") || !strings.Contains(err.Error(), cure) {
			t.Errorf("%q: got %v, want line 3 and %q", note, err, cure)
		}
	}
}
