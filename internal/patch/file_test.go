package patch

import (
	"regexp"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/text/encoding"
)

const (
	oneHunk = "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
	gitHead = "diff --git a/lib/a.c b/lib/a.c\nindex 1111111..2222222 100644\n--- a/lib/a.c\n+++ b/lib/a.c\n"
	mail    = "From 1111111111111111111111111111111111111111 Mon Sep 17 00:00:00 2001\nFrom: A <a@example.invalid>\nSubject: [PATCH 1/2] Mend it\n\n---\n lib/a.c | 2 +-\n\n"
)

// The names are those that patch -p1 would take.
var formats = []struct{ text, subject, names string }{
	{mail + gitHead + oneHunk + "-- \n2.40.0\n\n", "Mend it", "lib/a.c"},
	{"Description: Mend it\n\nIndex: x/a.c\n=====\n--- x.orig/a.c\n+++ x/a.c\n" + oneHunk + "Index: x/b.c\n=====\n--- x.orig/b.c\n+++ x/b.c\n" + oneHunk, "Mend it", "a.c b.c"},
	{"# Mend it\ndiff -ru a/a.c b/a.c\n--- a/a.c\t2030-01-01 00:00:00\n+++ b/a.c\t2030-01-02 00:00:00\n" + oneHunk + "Only in b: x\n", "Mend it", "a.c"},
	{strings.TrimSuffix(gitHead+oneHunk, "\n"), "", "lib/a.c"},
	{gitHead + oneHunk + "\\ No newline at end of file\n" + gitHead + oneHunk, "", "lib/a.c lib/a.c"},
	{gitHead + "@@ -1,3 +1,3 @@\n a\n-b\n+c\n", "", "lib/a.c"}, // An editor has trimmed its last, blank line.
	{"--- a/lib/a.c\n+++ -\t2030-01-01 00:00:00\n" + oneHunk, "", "lib/a.c"},
	{withCR(gitHead + oneHunk), "", "lib/a.c"},
	{withCR("--- a/lib/a.c\n+++ b/lib/a.c\n") + oneHunk, "", "lib/a.c"},
	{"diff --git a/a b/b\nsimilarity index 100%\nrename from a\nrename to b\ndiff --git a/c b/c\nold mode 100644\nnew mode 100755\n", "", "b c"},
	{"diff --git a/a b/a\nnew file mode 100644\nindex 0000000..f76dd23\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\nliteral 0\nHcmV?d00001\n\n", "", "a"},
}

func withCR(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func TestEachFormatIsRead(t *testing.T) {
	t.Parallel()
	for _, c := range formats {
		f, err := Parse("p", []byte(c.text))
		if err != nil {
			t.Fatalf("%q: %v", c.text, err)
		}
		var names []string
		for _, s := range f.Sections {
			names = append(names, s.Stripped(s.Name, 1))
		}
		if f.Subject != c.subject || strings.Join(names, " ") != c.names {
			t.Errorf("%q: read %q and %q", c.text, f.Subject, names)
		}
	}
}

var faults = []struct{ text, says string }{
	{"30c30\n< a\n---\n> b\n", "p:1: this is in diff's default format.*diff -u"},
	{gitHead + oneHunk + "diff -r a/b b/b\n3a4,5\n> b\n> c\n", "p:10: this is in diff's default format"},
	{"Words.\n30c\nb\n.\n", "p:2: this is an ed script"},
	{"*** a\n--- b\n***************\n*** 1 ****\n! a\n--- 1 ----\n! b\n", "p:2: this is a context diff.*filterdiff"},
	{strings.ReplaceAll(mail+gitHead+oneHunk, "\n", "\r"), "p:1: its lines end in CR alone"},
	{"\x1b[1m--- a\x1b[m\n\x1b[1m+++ a\x1b[m\n\x1b[36m@@ -1 +1 @@\x1b[m\n", "p:3: this hunk has no header"},
	{"Words.\n" + oneHunk, "p:2: this hunk has no header"},
	{"  --- a\n  +++ a\n  @@ -1 +1 @@\n  -a\n  +b\n", "p:3: this hunk has no header"},
	{gitHead + oneHunk + "\n" + oneHunk, "p:10: this hunk has no header"},
	{"\xff\xfea", "p:1: the file is damaged UTF-16"},
	{gitHead + "@@ -1,3 +1,3 @@\n-a\n+b\n", "p:5: .*make the patch again"},
	{gitHead + "@@ -x +1 @@\n", "p:5: .*make the patch again"},
	{gitHead + oneHunk + "+uncounted\n", "p:9: this line is beyond"},
	{withCR("Words.\n\n" + gitHead + oneHunk + gitHead + oneHunk + "-uncounted\n"), "p:19: this line is beyond"},
	{gitHead + oneHunk + " uncounted\n+uncounted\n", "p:10: this line is beyond"},
	{"Words.\ndiff --git a/a b/b\ncopy from a\ncopy to b\n", "p:2: it copies a file"},
	{"diff --git a/a b/a\nindex 1111111..2222222 100644\nBinary files a/a and b/a differ\n", "p:3: .*git diff --binary"},
	{gitHead + oneHunk + "Binary files old/b and new/b differ\n", "p:9: .*git diff --binary"},
	{gitHead + oneHunk + "*** old/b\n--- new/b\n***************\n*** 1 ****\n! a\n--- 1 ----\n! b\n", "p:10: this is a context diff"},
}

func TestAFaultNamesItsFileAndLine(t *testing.T) {
	t.Parallel()
	for _, c := range faults {
		if _, err := Parse("p", []byte(c.text)); err == nil || !regexp.MustCompile("^"+c.says).MatchString(err.Error()) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.says)
		}
	}
}

func TestChangesLeaveOutTheContext(t *testing.T) {
	t.Parallel()
	changes := func(hunk string) string {
		f, err := Parse("p", []byte(gitHead+hunk))
		if err != nil {
			t.Fatal(err)
		}
		return f.Changes()
	}
	if changes(oneHunk) != changes("@@ -7,2 +7,2 @@\n z\n-b\n+c\n") || changes(oneHunk) == changes("@@ -1,2 +1,2 @@\n a\n-b\n+d\n") {
		t.Errorf("the changes are %q", changes(oneHunk))
	}
}

// A rewrite puts a file together from its parts, so a byte that is in none would be lost.
func FuzzParse(f *testing.F) {
	for _, c := range formats {
		f.Add([]byte(c.text), []byte("a\nb\n"))
	}
	for _, c := range faults {
		f.Add([]byte(c.text), []byte("a\r\nb"))
	}
	located := regexp.MustCompile(`^p:[1-9]\d*: [^\n]+$`)
	f.Fuzz(func(t *testing.T, content, target []byte) {
		file, err := Parse("p", content)
		if err != nil {
			if !located.MatchString(err.Error()) {
				t.Fatalf("the error names no line: %q", err)
			}
			return
		}
		var parts strings.Builder
		for _, s := range file.Sections {
			parts.WriteString(s.above + s.header + s.body)
			stage := Stage{Section: s}
			if after, ok := stage.apply(Version{Mode: 0o100644, Content: target}, anyFuzz); ok && after.Exists() == s.change.IsDelete {
				t.Errorf("a section gave %+v", after)
			}
		}
		decoded, _, _ := encoding.Decode(content)
		want := string(decoded)
		if file.savedCR {
			want = strings.ReplaceAll(want, "\r\n", "\n")
		}
		if got := parts.String() + file.tail; strings.TrimRight(got, "\n") != strings.TrimRight(want, "\n") || !strings.HasSuffix(got, "\n") {
			t.Errorf("the parts are %q", got)
		}
	})
}
