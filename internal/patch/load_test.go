package patch_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/patch"
)

func replacing(path, old, with string) string {
	return "--- " + path + "\n+++ " + path + "\n@@ -1 +1 @@\n-" + old + "\n+" + with + "\n"
}

func quilt(series string) map[string]string {
	return map[string]string{"p/series": series, "p/z.patch": replacing("a.c", "a", "b"), "p/a.patch": replacing("a.c", "b", "c"), "p/off.patch": replacing("a.c", "c", "d")}
}

func TestAGlobGoesByNameAndASeriesByItsLines(t *testing.T) {
	t.Parallel()
	const series = "# Ours.\nz.patch -p1 # Why not -R?\n\n#off.patch\n  a.patch\n"
	for _, saving := range savings {
		tree := treeOf(t, quilt(saving.save(series)))
		if got := load(t, tree, "p/*.patch").OwnFiles(); !slices.Equal(got, []string{"p/a.patch", "p/off.patch", "p/z.patch"}) {
			t.Errorf("the glob gives %q", got)
		}
		s := load(t, tree, "p/series")
		wantResult(t, s, "a.c", text("a\n"), text("c\n"))

		// Upstream takes the first patch.
		_, rewrites, _ := s.Rebase(patch.Move{Path: "a.c", Bases: []patch.Version{text("a\n")}, Now: text("b\n")})
		s = rewritten(t, s, "p/series", rewrites)
		if got := contentOf(t, s, "p/series"); got != saving.save("# Ours.\n\n#off.patch\n  a.patch\n") || contentOf(t, s, "p/z.patch") != "" {
			t.Errorf("%s: the series is now %q", saving.name, got)
		}
	}
}

func TestAFaultOfASeriesNamesItsLine(t *testing.T) {
	t.Parallel()
	for series, says := range map[string]string{
		"z.patch\n\na.patch -R\n": "p/series:3: -R reverses",
		"a.patch -Rp1":            "p/series:1: -R reverses",
		"a.patch -p1 --reverse":   "p/series:1: -R reverses",
		"a.patch -px":             "p/series:1: -p needs the number",
		"z.patch\r\ngone.patch":   "p/series:2: p/gone.patch is missing",
		"z.patch\r../../x\r":      "p/series:2: ../x is outside the repository",
		"\xff\xfea":               "p/series:1: the file is damaged UTF-16",
	} {
		if _, err := patch.Load(treeOf(t, quilt(series)), "p/series"); err == nil || !strings.HasPrefix(err.Error(), says) {
			t.Errorf("%q: got %v, want %q", series, err, says)
		}
	}
}

func TestASeriesLineSaysHowManyFoldersToStrip(t *testing.T) {
	t.Parallel()
	for options, want := range map[string][]int{"-p0": {0}, "-p 2": {2}, "-pab": {1}, "-E --strip=5": {5}, "-Np3": {3}, "--posix": {1, 0, 2, 3}, "# -p2": {1, 0, 2, 3}} {
		files, err := patch.Load(treeOf(t, quilt("a.patch "+options)), "p/series")
		must(t, err)
		if got := files[0].Strips(); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", options, got, want)
		}
	}
}

func TestWhatNamesASeries(t *testing.T) {
	t.Parallel()
	for pattern, want := range map[string]bool{"p/series": true, "p/debian.series": true, "p/*.series": false, "p/series*": false} {
		if patch.IsList(pattern) != want || patch.Folder(pattern) != "p" {
			t.Errorf("%s: a series is %t, in %s", pattern, patch.IsList(pattern), patch.Folder(pattern))
		}
	}
}

// When upstream takes a patch, the series must lose that patch and no other.
func FuzzSeries(f *testing.F) {
	for _, saving := range savings {
		f.Add(saving.save("# Ours.\nz.patch -p1 # Why?\n\n#off.patch\n  ./a.patch\n"))
	}
	f.Add("z.patch \n#0\r0")
	f.Add("a.patch\rz.patch\r../p/z.patch")
	f.Fuzz(func(t *testing.T, series string) {
		tree := treeOf(t, quilt(series))
		if _, err := patch.Load(tree, "p/series"); err != nil {
			if !strings.HasPrefix(err.Error(), "p/series:") {
				t.Errorf("the error does not name the series: %v", err)
			}
			return
		}
		s, taken := load(t, tree, "p/series"), patch.Rewrites{}
		for _, stage := range s.Stages["a.c"] {
			if stage.Section.File.Path == "p/z.patch" {
				taken[stage.Section] = patch.Rewrite{Name: "a.c"}
			}
		}
		want := slices.DeleteFunc(s.OwnFiles(), func(path string) bool { return path == "p/z.patch" })
		if got := rewritten(t, s, "p/series", taken).OwnFiles(); !slices.Equal(got, want) {
			t.Errorf("the series now has %q, want %q", got, want)
		}
	})
}

func TestTheSubjectOfAMercurialExport(t *testing.T) {
	t.Parallel()
	file, err := patch.Parse("p", []byte("# HG changeset patch\n# User A <a@example.org>\n# Parent  abc\nBug 1 - Mend it\n\n"+replacing("dom/b.cpp", "a", "b")))
	if must(t, err); file.Subject != "Bug 1 - Mend it" {
		t.Errorf("the subject is %q", file.Subject)
	}
}

func TestAnEmptyPatchIsForASeriesOnly(t *testing.T) {
	t.Parallel()
	for _, empty := range []string{"", "\n", "Description: Nothing is left.\nIndex: a.c\n=====\n"} {
		files := quilt("z.patch\noff.patch\na.patch\n")
		files["p/off.patch"] = empty
		wantResult(t, load(t, treeOf(t, files), "p/series"), "a.c", text("a\n"), text("c\n"))
		if _, err := patch.Load(treeOf(t, files), "p/*.patch"); err == nil || !strings.HasPrefix(err.Error(), "p/off.patch:1: no change is in it") {
			t.Errorf("%q: got %v", empty, err)
		}
	}
}

func TestTheEpochMarksAnAbsentFileInAnyZone(t *testing.T) {
	t.Parallel()
	const today = "\t2023-05-02 09:15:00\n"
	for _, stamp := range []string{
		"\t1970-01-01 01:00:00", "\t1969-12-31 16:00:00", "\t1970-01-01 05:30:00.000000000 +0530", "\t1970-01-01 01:00:00.000000000 +0200",
		"\tThu Jan  1 09:00:00 1970", "\tWed Dec 31 19:00:00 1969", "    1970-01-01 00:00:00 UTC",
	} {
		series := func(content string) *patch.Series { return load(t, treeOf(t, map[string]string{"p": content}), "p") }
		wantResult(t, series("--- a.c"+today+"+++ a.c"+stamp+"\n@@ -1 +0,0 @@\n-a\n"), "a.c", text("a\n"), patch.Version{})
		wantResult(t, series("--- a.c"+stamp+"\n+++ a.c"+today+"@@ -0,0 +1 @@\n+a\n"), "a.c", patch.Version{}, text("a\n"))
		// A file that is there can have that time too.
		wantResult(t, series("--- a.c"+stamp+"\n+++ a.c"+stamp+"\n@@ -1 +1 @@\n-a\n+b\n"), "a.c", text("a\n"), text("b\n"))
	}
	emptied := load(t, treeOf(t, map[string]string{"p": "--- a.c" + today + "+++ a.c" + today + "@@ -1 +0,0 @@\n-a\n"}), "p")
	wantResult(t, emptied, "a.c", text("a\n"), text(""))
}
