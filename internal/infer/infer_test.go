package infer

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/drift"
)

// lines repeats a line, with its number in place of #.
func lines(count int, line string) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.ReplaceAll(line, "#", fmt.Sprint(i)) + "\n")
	}
	return out.String()
}

func file(path, theirs, ours string) File {
	return File{Path: path, Theirs: []byte(theirs), Ours: []byte(ours)}
}

func same(path, text string) File { return file(path, text, text) }

func edited(path, text string, pairs ...string) File {
	return file(path, text, strings.NewReplacer(pairs...).Replace(text))
}

func withRole(f File, role Role) File {
	f.Role = role
	return f
}

func withEarlier(f File, text string) File {
	f.Others = func() [][]byte { return [][]byte{[]byte(text)} }
	return f
}

func withPinned(f File, text string) File {
	f.Pinned = []byte(text)
	return f
}

func describe(rules []Rule) string {
	var parts []string
	for _, t := range Transforms(rules...) {
		part := t.EOL
		switch {
		case t.Words != nil:
			part = strings.TrimPrefix(fmt.Sprint(t.Words), "map")
		case t.Regex != "":
			part = "regex " + t.Regex
		case t.Header != "":
			part = fmt.Sprintf("header %q", t.Header)
		case t.Replace != "":
			part = fmt.Sprintf("%q>%q", t.Replace, *t.With)
		}
		if t.Paths != nil {
			part += fmt.Sprint(" in ", t.Paths)
		}
		if t.Exclude != nil {
			part += fmt.Sprint(" but ", t.Exclude)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func TestRules(t *testing.T) {
	calls, code := lines(4, "old(x#);"), lines(4, "int v# = #;")
	imports := "import (\n\t\"up.org/lib/a\"\n\t\"up.org/lib/b\"\n\t\"up.org/lib/c\"\n\t\"v.org/z\"\n)\n"
	sorted := "import (\n\t\"v.org/z\"\n\t\"we.io/fork/a\"\n\t\"we.io/fork/b\"\n\t\"we.io/fork/c\"\n)\n"
	licensed := "/*\n * Copyright The Upstream Authors\n */\n" + code
	var folders []File
	for i := range 12 {
		folders = append(folders, edited(fmt.Sprintf("d%d/a.c", i), calls, "old", "new"), same(fmt.Sprintf("d%d/b.c", i), code))
	}
	for name, c := range map[string]struct {
		files []File
		want  string
		left  int
	}{
		"a rename":          {[]File{edited("a.c", calls, "old", "new")}, "[old:new]", 0},
		"too few":           {[]File{edited("a.c", lines(2, "old(x#);"), "old", "new")}, "", 4},
		"numbers":           {[]File{edited("a.c", lines(4, "x#=11;"), "11", "12")}, "", 8},
		"a swap":            {[]File{edited("a.c", lines(4, "low(high, x#);"), "low", "high", "high", "low")}, "[high:low low:high]", 0},
		"one prefix":        {[]File{edited("a.c", "buf_a(1);\nbuf_b(2);\nbuf_c(3);\n", "buf", "hi_buf")}, "[buf_*:hi_buf_*]", 0},
		"a prefix of humps": {[]File{edited("a.c", "bufA(1);\nbufB(2);\nbufC(3);\n", "buf", "hiBuf")}, "[buf*:hiBuf*]", 0},
		"a prefix anywhere": {[]File{edited("a.c", lines(4, "buf_a#(1);")+"libbuf_la = 1\n", "buf_", "hi_")}, `"buf_">"hi_"`, 0},
		"a prefix that spares includes": {
			[]File{edited("a.c", "#include \"buf_a0.h\"\n"+lines(4, "x = buf_a#(1);"), " buf_", " hi_")}, `[buf_*:hi_*]; regex ^([ \t]*#[ \t]*include.*)hi_`, 0,
		},
		"a prefix on a few names": {[]File{edited("a.c", lines(3, "buf_a#(1);")+lines(9, "buf_b#(1);"), "buf_a", "hi_buf_a")}, "[buf_a0:hi_buf_a0 buf_a1:hi_buf_a1 buf_a2:hi_buf_a2]", 0},
		"undoing a commit":        {[]File{withEarlier(edited("a.c", calls, "old", "new"), lines(4, "new(x#);"))}, "", 8},
		"another earlier version": {[]File{withEarlier(edited("a.c", calls, "old", "new"), code)}, "[old:new]", 0},
		"nothing left at the pin": {[]File{withPinned(edited("a.c", calls, "old", "new"), code)}, "", 8},
		"an equal line":           {[]File{file("a.c", calls+"old(x);\n", lines(4, "new(x#);")+"old(x);\n")}, "", 8},
		"a moved equal line":      {[]File{file("a.c", "old(x);\n"+code+calls, code+lines(4, "new(x#);")+"old(x);\n")}, "", 10},
		"narrowed by type":        {[]File{edited("l/a.c", calls, "old", "new"), same("l/README", calls)}, "[old:new] in [l/**/*.c]", 0},
		"narrowed by folder":      {[]File{edited("x[1]/a.c", calls, "old", "new"), same("y/a.c", calls)}, `[old:new] in [x\[1\]/]`, 0},
		"all but one":             {append(folders, same("d0/c.c", calls)), "[old:new] but [d0/c.c]", 0},
		"mostly kept":             {[]File{edited("a.c", calls, "old", "new"), same("b.c", lines(40, "old(x#);"))}, "", 8},
		"an unread file":          {[]File{edited("a.c", calls, "old", "new"), {Path: "b.c", Role: Unread}}, "[old:new] in [a.c]", 0},
		"only a veto":             {[]File{withRole(edited("a.c", calls, "old", "new"), Veto)}, "", 8},
		"an exception": {
			[]File{edited("a.c", "#include \"sds.h\"\n"+lines(30, "sds x#;"), "sds ", "hisds ")},
			`[sds:hisds]; "hisds.h">"sds.h"`, 0,
		},
		"an import path":  {[]File{edited("a.go", imports, "up.org/lib", "up.org/fork")}, `"up.org/lib/">"up.org/fork/"`, 0},
		"sorted anew":     {[]File{edited("a.go", imports, "up.org/lib", "we.io/fork"), file("b.go", imports, sorted)}, `"up.org/lib/">"we.io/fork/"`, 2},
		"a hosted module": {[]File{edited("a.go", lines(3, `import "github.com/up/lib/p#"`), "github.com/up", "we.io/x")}, `"github.com/up/lib">"we.io/x/lib"`, 0},
		"a dotted import": {[]File{edited("A.java", lines(3, "import com.up.lib.C#;"), "com.up", "org.we")}, `"com.up">"org.we"`, 0},
		"a literal":       {[]File{edited("a.c", lines(3, `include "f#.h"`), `e "`, `e "lib/`)}, `"include \"">"include \"lib/"`, 0},
		"an indented import": {
			[]File{edited("a.py", "# See packaging.m1.\nfrom os import path\n"+lines(3, "    from packaging.m# import C"), "from pack", "from our.pack")},
			`"from packaging">"from our.packaging"`, 0,
		},
		"half of a change":  {[]File{edited("a.c", lines(4, "f#(list_of_things,"), "(list", "(wrap(list")}, "", 8},
		"line endings":      {[]File{edited("a.bat", calls, "\n", "\r\n", "old", "new"), same("a.sh", code)}, "crlf in [**/*.bat]; [old:new]", 0},
		"a changed header":  {[]File{edited("a.c", licensed, "Authors\n", "Authors\n * And us\n * And them\n"), edited("b.c", licensed, "Authors\n", "Authors\n * And us\n * And them\n")}, `" * Copyright The Upstream Authors\n">" * Copyright The Upstream Authors\n * And us\n * And them\n"`, 0},
		"one file's header": {[]File{file("a.c", code, "// A\n// B\n// C\n"+code)}, "", 3},
		"a header keeps the old name": {
			[]File{file("a.c", calls, "// From old.\n\n"+lines(4, "new(x#);")), file("b.h", code, "// From old.\n\n"+code), same("c.json", "{}\n")},
			`[old:new]; header "// From old.\n\n" in [**/*.{c,h}]`, 0,
		},
		"below a shebang": {
			[]File{edited("a.sh", "#!/bin/sh\n"+code, "sh\n", "sh\n# A\n# B\n"), file("b.sh", code, "# A\n# B\n"+code)},
			`header "# A\n# B\n" in [**/*.sh]`, 0,
		},
	} {
		if got := Rules(c.files, 1); describe(got.Rules) != c.want || got.After.Lines != c.left {
			t.Errorf("%s: got %s, leaving %d lines\nwant %s, leaving %d", name, describe(got.Rules), got.After.Lines, c.want, c.left)
		}
	}
}

func TestNoRuleSpoilsAnEqualLine(t *testing.T) {
	words := []string{"buf", "buf_free", "len", "up.org/lib", "(", ") ", ".", " ", "é", "\xff", "\r"}
	found := 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		rewrite := strings.NewReplacer(words[random.IntN(4)], "ours", words[random.IntN(4)], "we/x")
		var files []File
		for i := range 4 {
			f, keepsOneIn := File{Path: fmt.Sprintf("d%d/f%d.c", i%2, i)}, []int{1, 20, 1000}[random.IntN(3)]
			for n := range 20 {
				line := fmt.Sprint(n, " ", words[random.IntN(len(words))], words[random.IntN(len(words))], words[random.IntN(len(words))], "\n")
				if f.Theirs = append(f.Theirs, line...); random.IntN(keepsOneIn) > 0 {
					line = rewrite.Replace(line)
				}
				f.Ours = append(f.Ours, line...)
			}
			files = append(files, f)
		}
		got := Rules(files, 1)
		found += len(got.Rules)
		for i, f := range files {
			theirs, ours, expected := splitLines(f.Theirs), splitLines(f.Ours), splitLines(got.Expected[i])
			for n := range theirs {
				if bytes.Equal(theirs[n], ours[n]) && !bytes.Equal(expected[n], ours[n]) {
					t.Fatalf("seed %d: %s turns %q into %q", seed, describe(got.Rules), theirs[n], expected[n])
				}
			}
		}
	}
	if found < 100 {
		t.Errorf("only %d rules were found, which shows little", found)
	}
}

func TestMoves(t *testing.T) {
	for name, c := range map[string]struct {
		m            drift.Map
		theirs, ours string // A file of ours is like upstream's of the same letter.
		want         string
	}{
		"a folder":          {drift.Map{}, "x/a x/s/b x/z", "y/a y/s/b", "x>y [] []"},
		"and a file in it":  {drift.Map{}, "x/a x/b x/c", "y/a y/b y/c2", "x>y [] []; x/c>y/c2 [] []"},
		"flattened":         {drift.Map{}, "x/a x/b z", "a b z", "x> [] []"},
		"a copy stays":      {drift.Map{}, "x/a x/b x/c", "y/a y/b x/c", "x/a>y/a [] []; x/b>y/b [] []"},
		"into one of its":   {drift.Map{}, "x/a x/b y/c", "y/a y/b y/c", "x/a>y/a [] []; x/b>y/b [] []"},
		"with globs":        {drift.Map{Include: []string{"x", "y"}, Exclude: []string{"**/*.md", "x/t", "q"}}, "x/a x/b", "y/a y/b", "x>y [] [**/*.md t]"},
		"with a tricky one": {drift.Map{Include: []string{"*/[ab]"}}, "x/a x/b", "y/a y/b", "x/a>y/a [] []; x/b>y/b [] []"},
	} {
		present, theirs, ours := drift.File{Blob: drift.SHA1.Sum("blob", nil), Mode: drift.Regular}, strings.Fields(c.theirs), strings.Fields(c.ours)
		var paths []drift.Path
		var pairs []Pair
		for _, old := range theirs {
			paths = append(paths, drift.Path{Name: old, Source: old, Upstream: present})
			i := slices.IndexFunc(ours, func(name string) bool { return strings.Contains(name, old[len(old)-1:]) })
			if i >= 0 && ours[i] != old {
				pairs = append(pairs, Pair{Old: old, New: ours[i], Alone: true})
			}
		}
		for _, own := range ours {
			paths = append(paths, drift.Path{Name: own, Downstream: present})
		}
		var got []string
		for _, move := range Moves([]drift.Map{c.m}, paths, pairs).Moves {
			got = append(got, fmt.Sprint(move.From, ">", move.To, " ", move.Include, move.Exclude))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAWiderLiteralTakesThePlaceOfNarrowerOnes(t *testing.T) {
	vendored := func(path, text string) File { return edited(path, text, "from net", "from our.net") }
	found := Rules([]File{
		vendored("a.py", lines(4, "from net.errors import E#")+"# See net.Pool.\n"),
		vendored("b.py", "from net.pool import P\nfrom net.auth import A\nfrom net import N\nnet.warn()\n"),
		same("c.py", lines(4, "net = connect(#)")),
	}, 1)
	if got, want := describe(found.Rules), `"from net">"from our.net"`; got != want || found.After.Lines != 0 {
		t.Fatalf("got %s, which leaves %d lines; want %s", got, found.After.Lines, want)
	}
	if rule := found.Rules[0]; rule.Lines != 7 || rule.Files != 2 {
		t.Errorf("it explains %d lines in %d files, want 7 in 2", rule.Lines, rule.Files)
	}
}
