package threeway_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/threeway"
)

// file has a line for each word. "-" is absent, and the words exec, link, crlf and binary say what kind of file it is.
func file(words string) object.Blob {
	blob := object.Snapshot{Format: object.SHA1}.BlobOf("a.c", object.File{})
	if words == "-" {
		return blob
	}
	text, mode, ending := "", object.Regular, "\n"
	for word := range strings.FieldsSeq(words) {
		switch word {
		case "exec":
			mode = object.Executable
		case "link":
			mode = object.Symlink
		case "crlf":
			ending = "\r\n"
		case "binary":
			text += "\x00"
		default:
			text += "call_" + word + "();" + ending
		}
	}
	return blob.With(mode, []byte(text))
}

func TestMerge(t *testing.T) {
	for name, c := range map[string]struct {
		before, after, ours, keep string
		want                      string // The result, if the merge is clean.
		refusal                   threeway.Refusal
		doubt                     threeway.Doubt
	}{
		"apart":                   {before: "a b c d e", after: "A b c d e", ours: "a b c d E", want: "A b c d E"},
		"their mode":              {before: "a b", after: "exec a b", ours: "a B", want: "exec a B"},
		"our mode":                {before: "a b", after: "A b", ours: "exec a b", want: "exec A b"},
		"our line endings":        {before: "a b c d e", after: "A b c d e", ours: "crlf a b c d E", want: "crlf A b c d E"},
		"a plain deletion":        {before: "a", after: "-", ours: "a", want: "-"},
		"the same line":           {before: "a b", after: "a X", ours: "a Y"},
		"both added":              {before: "-", after: "a", ours: "b", refusal: threeway.BothAdded},
		"they deleted":            {before: "a", after: "-", ours: "b", refusal: threeway.TheyDeleted},
		"we deleted":              {before: "a", after: "b", ours: "-", refusal: threeway.WeDeleted},
		"a symlink":               {before: "a", after: "link b", ours: "c", refusal: threeway.NotRegular},
		"binary":                  {before: "binary a", after: "binary b", ours: "binary c", refusal: threeway.Binary},
		"the kept text goes":      {before: "a b c d e", after: "A b c d e", ours: "a b c d E", keep: "call_a", refusal: threeway.LosesKeptText},
		"they delete a moved one": {before: "a b c d e", after: "b c d e", ours: "b c d e a", doubt: threeway.DeletedLineSurvives},
		"they move a deleted one": {before: "a b c d e", after: "b c d e a", ours: "b c d e", doubt: threeway.MovedLineReturns},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := threeway.Change{Before: file(c.before), After: file(c.after)}.Merge(file(c.ours), threeway.Options{Keep: c.keep})
			if err != nil {
				t.Fatal(err)
			}
			if got.Refusal != c.refusal || got.Doubt != c.doubt || got.IsClean() != (c.want != "") {
				t.Fatalf("got the refusal %d, the doubt %d and %d conflicts", got.Refusal, got.Doubt, got.Conflicts)
			}
			if got.IsClean() && got.File != file(c.want).File {
				t.Errorf("got %s %q", got.Mode, got.Content)
			}
		})
	}
}

func TestWhetherACopyHasAChange(t *testing.T) {
	change := threeway.Change{Before: file("a b c d e"), After: file("a B c d e")}
	for ours, want := range map[string]evidence.State{
		"a B c d e":      evidence.Present,
		"a B c d E":      evidence.Present,
		"crlf a B c d E": evidence.Present,
		"a b c d E":      evidence.Absent,
		"-":              evidence.Absent,
		"binary a B c":   evidence.Unclear,
	} {
		state, err := change.StateIn(file(ours))
		if err != nil || state != want {
			t.Errorf("%s: got %v and %v, want %v", ours, state, err, want)
		}
		if has, err := change.IsIn(file(ours)); err != nil || has != (want == evidence.Present) {
			t.Errorf("%s: the proof gives %v and %v", ours, has, err)
		}
	}
}

func TestDiffSaysWhatHunksCannot(t *testing.T) {
	for versions, want := range map[[2]string]string{
		{"a", "b"}:               "1 ",
		{"-", "a"}:               "1 a new file",
		{"a", "-"}:               "1 the file is deleted",
		{"a", "exec a"}:          "0 mode 100644 becomes 100755",
		{"binary a", "binary b"}: "0 binary content differs",
	} {
		delta, err := threeway.Change{Before: file(versions[0]), After: file(versions[1])}.Diff()
		if got := fmt.Sprint(len(delta.Hunks), " ", delta.Note); err != nil || got != want {
			t.Errorf("%v: got %q and %v, want %q", versions, got, err, want)
		}
	}
}
