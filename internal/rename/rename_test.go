package rename_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
)

// shelf makes ends, and keeps their content.
type shelf struct {
	t     *testing.T
	files object.Snapshot
	count int
}

func newShelf(t *testing.T) *shelf {
	t.Helper()
	return &shelf{t: t, files: object.Snapshot{Format: object.SHA1}}
}

// end returns a file whose copy is below lib.
func (s *shelf) end(source, content string) rename.End {
	s.count++
	edit := s.files.Put(fmt.Sprint(s.count), object.Regular, []byte(content))
	var err error
	if s.files, err = s.files.With(edit); err != nil {
		s.t.Fatal(err)
	}
	return rename.End{Name: "lib/" + source, Source: source, File: edit.File}
}

// code returns 20 lines, of which the first few are edited.
func code(name string, edited int) string {
	var text strings.Builder
	for i := range 20 {
		if i < edited {
			fmt.Fprintf(&text, "long edit_%s_%02d();\n", name, i)
		} else {
			fmt.Fprintf(&text, "int %s_line_%02d();\n", name, i)
		}
	}
	return text.String()
}

func licence() (text string) {
	for i := range 30 {
		text += fmt.Sprintf("// Line %d of the licence that every file has.\n", i)
	}
	return text
}

type ends = []rename.End

func TestPairs(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	a := s.end("a.c", code("a", 0))
	link, inOtherMap, unreadable := s.end("b.c", code("a", 0)), s.end("d/a.c", code("a", 0)), a
	link.File.Mode, inOtherMap.Name, unreadable.File.Blob = object.Symlink, "other/a.c", object.SHA1.Sum("blob", []byte("nowhere"))
	var crowd ends
	for i := range 50 {
		crowd = append(crowd, s.end(fmt.Sprintf("d/%d.c", i), code("a", 0)))
	}
	for name, c := range map[string]struct {
		gone, arrived      ends
		identical, similar rename.Pairs
	}{
		"the same content":              {ends{a}, ends{s.end("x.c", code("x", 0)), s.end("b.c", code("a", 0))}, rename.Pairs{0: 1}, rename.Pairs{0: 1}},
		"an edited file":                {ends{a}, ends{s.end("b.c", code("a", 5))}, nil, rename.Pairs{0: 0}},
		"less than half is left":        {ends{a}, ends{s.end("b.c", code("a", 15))}, nil, nil},
		"it has grown":                  {ends{a}, ends{s.end("a/index.c", code("a", 1)+code("x", 0)+code("y", 0))}, nil, rename.Pairs{0: 0}},
		"another file has swallowed it": {ends{a}, ends{s.end("all.c", code("a", 1)+code("x", 0)+code("y", 0))}, nil, nil},
		"the likest wins":               {ends{a}, ends{s.end("d/a.c", code("a", 6)), s.end("b.c", code("a", 2))}, nil, rename.Pairs{0: 1}},
		"then the same name":            {ends{a}, ends{s.end("b.c", code("a", 0)), s.end("d/a.c", code("a", 0))}, rename.Pairs{0: 1}, rename.Pairs{0: 1}},
		"but first the same map":        {ends{a}, ends{inOtherMap, s.end("b.c", code("a", 0))}, rename.Pairs{0: 1}, rename.Pairs{0: 1}},
		"each file is taken once":       {ends{s.end("x.c", code("a", 2)), a}, ends{s.end("b.c", code("a", 0))}, rename.Pairs{1: 0}, rename.Pairs{1: 0}},
		"only a licence is shared":      {ends{s.end("a.c", licence()+"int a;\n")}, ends{s.end("b.c", licence()+"long b;\n")}, nil, nil},
		"only the licence is new":       {ends{a}, ends{s.end("b.c", licence()+code("a", 0))}, nil, rename.Pairs{0: 0}},
		"two empty files are no rename": {
			ends{s.end("a/__init__.py", ""), s.end("a/x.py", "")}, ends{s.end("b/y.py", ""), s.end("b/__init__.py", "")}, nil, nil,
		},
		"so does common content":   {ends{a}, append(crowd, s.end("e/a.c", code("a", 0))), rename.Pairs{0: 50}, rename.Pairs{0: 50}},
		"a link is no file":        {ends{a}, ends{link}, nil, nil},
		"a missing blob is no one": {ends{unreadable}, ends{s.end("b.c", code("a", 0))}, nil, nil},
	} {
		if got := rename.Identical(object.SHA1, c.gone, c.arrived); !maps.Equal(got, c.identical) {
			t.Errorf("%s: identical are %v, want %v", name, got, c.identical)
		}
		if got, err := rename.Similar(s.files, c.gone, c.arrived); err != nil || !maps.Equal(got, c.similar) {
			t.Errorf("%s: similar are %v (%v), want %v", name, got, err, c.similar)
		}
	}
	if got := rename.Identical(object.SHA1, ends{a}, crowd); len(got) > 0 {
		t.Errorf("common content under another name gave %v", got)
	}
}

func TestOnlyAFewFilesAreReadForTheirExtension(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	gone := ends{s.end("a.c", "a")}
	likely := ends{s.end("b.txt", "a"), s.end("d/a.c", "edited")}
	many := append(ends{s.end("README", "other")}, likely...)
	sameKind := slices.Repeat(ends{s.end("x.c", "other")}, 500)
	if got := rename.Plausible(gone, slices.Concat(sameKind, many)); !slices.Equal(got, slices.Concat(likely, sameKind)) {
		t.Errorf("got %d files, want the 2 likely ones and then 500", len(got))
	}
	if got := rename.Plausible(gone, slices.Concat(sameKind, sameKind[:1], many)); !slices.Equal(got, likely) {
		t.Errorf("got %d files, want only the 2 likely ones", len(got))
	}
}

func TestHasBody(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	for content, want := range map[string]bool{"": false, "\n\n": false, licence() + "\n": false, licence() + "int a;\n": true} {
		end := s.end("a.c", content)
		if got, err := rename.HasBody(s.files, end); err != nil || got != want {
			t.Errorf("%q: got %t (%v)", content, got, err)
		}
	}
}

func TestRoots(t *testing.T) {
	t.Parallel()
	for _, c := range [][4]string{
		{"src/d/a.c", "lib/d/a.c", "src", "lib"}, {"a.c", "deps/x/a.c", "", "deps/x"},
		{"src/a.c", "src/b.c", "src/a.c", "src/b.c"}, {"d/a.c", "d/a.c", "", ""}, {"xd/a.c", "d/a.c", "xd", "d"},
	} {
		if a, b := rename.Roots(c[0], c[1]); a != c[2] || b != c[3] {
			t.Errorf("%q: got %q and %q", c, a, b)
		}
	}
}
