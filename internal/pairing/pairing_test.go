package pairing_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
)

// files holds contents by path.
type files map[string]string

// code is 30 lines that no other name's has.
func code(name string) string {
	var out strings.Builder
	for i := range 30 {
		fmt.Fprintf(&out, "static int %s_value_%d = %s_compute%s;\n", name, i, name, strings.Repeat("()", 1+(i+len(name))%3))
	}
	return out.String()
}

// prose has no line, phrase or shape in common with code.
func prose(name string) string {
	var out strings.Builder
	for i := range 30 {
		fmt.Fprintf(&out, "%s%d said %s%d, twice.\n", name, i, name, i+100)
	}
	return out.String()
}

// tree reads a list such as "src/a.c lib/b.cpp=b". Each file holds the code of its stem, or of the name after "=".
func tree(list string) files {
	all := files{}
	for item := range strings.FieldsSeq(list) {
		name, content, hasContent := strings.Cut(item, "=")
		if !hasContent {
			content = strings.NewReplacer(".", "_", "-", "_").Replace(name[strings.LastIndex(name, "/")+1:])
		}
		all[name] = code(content)
	}
	return all
}

func with(base, more files) files {
	maps.Copy(base, more)
	return base
}

func snapshot(t *testing.T, all files) object.Snapshot {
	t.Helper()
	empty := object.Snapshot{Format: object.SHA1}
	var edits []object.Edit
	for _, name := range slices.Sorted(maps.Keys(all)) {
		edits = append(edits, empty.Put(name, object.Regular, []byte(all[name])))
	}
	made, err := empty.With(edits...)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func search(t *testing.T, place string, ours files, versions ...files) *pairing.Match {
	t.Helper()
	listed, err := pairing.List(snapshot(t, ours), place)
	if err != nil {
		t.Fatal(err)
	}
	var snapshots []object.Snapshot
	for _, version := range versions {
		snapshots = append(snapshots, snapshot(t, version))
	}
	match, err := pairing.NewMatcher(listed, place).Search(snapshots)
	if err != nil {
		t.Fatal(err)
	}
	return match
}

func describe(all []drift.Map) string {
	var lines []string
	for _, m := range all {
		words := []string{m.From + ">" + m.To}
		for _, pattern := range m.Include {
			words = append(words, "+"+pattern)
		}
		for _, pattern := range m.Exclude {
			words = append(words, "-"+pattern)
		}
		for _, old := range slices.Sorted(maps.Keys(m.Rename)) {
			words = append(words, old+":"+m.Rename[old])
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "; ")
}

func TestMaps(t *testing.T) {
	for name, c := range map[string]struct {
		theirs, ours files
		want         string
	}{
		"the same layout":     {tree("a.c sub/b.c"), tree("lib/a.c lib/sub/b.c"), ">lib"},
		"a folder of theirs":  {tree("src/a.c src/b.c tests/t.c"), tree("lib/a.c lib/b.c"), "src>lib"},
		"a folder of ours":    {tree("a.c b.c tests/t.c"), tree("lib/src/a.c lib/src/b.c lib/BUILD"), ">lib/src +*.c"},
		"flattened":           {tree("src/a.c src/b.c include/a.h"), tree("lib/a.c lib/b.c lib/a.h"), "src>lib; include>lib"},
		"a few among our own": {tree("a.h b.h c.h"), tree("lib/a.h lib/b.h lib/x.h lib/y.h"), ">lib +a.h +b.h"},
		"a few of many":       {tree("a.c b.c c.c d.c e.c"), tree("lib/a.c lib/b.c"), ">lib +a.c +b.c"},
		"most of a kind":      {tree("a.c b.c demo.c x.py"), tree("lib/a.c lib/b.c lib/own.c"), ">lib +*.c -demo.c -own.c"},
		"one file, renamed":   {tree("include/a.h include/b.h"), tree("lib/ours.h=a_h"), "include/a.h>lib/ours.h"},
		"held twice":          {tree("a.h b.h"), tree("lib/x/a.h lib/y/a.h"), "a.h>lib/x/a.h; a.h>lib/y/a.h"},
		"a licence above":     {tree("LICENSE src/a.c src/b.c"), tree("lib/LICENSE lib/a.c lib/b.c"), "src>lib; LICENSE>lib/LICENSE"},
		"another extension":   {tree("s/a.c s/d/b.c s/a.h"), tree("lib/a.cpp=a_c lib/d/b.cpp=b_c lib/a.h"), "s>lib **/*.c:**/*.cpp"},
		"a prefix":            {tree("s/a.c s/b.c s/c.c"), tree("lib/x_a.c=a_c lib/x_b.c=b_c lib/c.c"), "s>lib a.c:x_a.c b.c:x_b.c"},
		"a prefix throughout": {tree("s/a.c s/b.c"), tree("lib/x_a.c=a_c lib/x_b.c=b_c"), "s>lib **/*.c:**/x_*.c"},
		"another prefix":      {tree("s/old_a.c s/old_b.c s/c.c"), tree("lib/new_a.c=old_a_c lib/new_b.c=old_b_c lib/c.c"), "s>lib **/old_*.c:**/new_*.c"},
		"tests beside the code": {
			tree("p/a.go p/a_test.go p/b.go p/b_test.go p/c_test.go"), tree("lib/a.go lib/b.go"), "p>lib -**/*_test.go",
		},
		"some kinds of a whole folder": {
			tree("s/a.c s/Makefile s/d/b.c s/d/notes.md"), tree("lib/a.c lib/d/b.c"), "s>lib +**/*.c",
		},
		"a folder of tests left out": {tree("s/a.py s/d/b.py s/tests/t.py"), tree("lib/a.py lib/d/b.py"), "s>lib -**/{test,tests,__tests__,__mocks__,testdata}"},
		"one module at the top":      {tree("six.py test_six.py"), tree("lib/six.py"), "six.py>lib/six.py"},
		"a prefix on each kind":      {tree("s/a.c s/b.c s/a.h"), tree("lib/x_a.c=a_c lib/x_b.c=b_c lib/x_a.h=a_h"), "s>lib **/*:**/x_*"},
		"a script as a command":      {tree("tool.sh other.sh"), tree("lib/tool=tool_sh"), "tool.sh>lib/tool"},
		"a subfolder left out": {
			tree("s/a.c s/unix/b.c s/win/c.c"), tree("lib/a.c lib/unix/b.c"), "s>lib +*.c +unix",
		},
		"an example beside the code": {tree("a.c b.c example.c"), tree("lib/a.c lib/b.c"), ">lib -**/example*.*"},
		"a placeholder left out": {
			tree("a.c b.c c.c d.c e.c f.c g.c h.c s/i.c build/.empty"), tree("lib/a.c lib/b.c lib/c.c lib/d.c lib/e.c lib/f.c lib/g.c lib/h.c lib/s/i.c"), ">lib -build",
		},
		"a subfolder that a tool has filled": {
			tree("a.c b.c c.c m4/ours.m4"), tree("lib/a.c lib/b.c lib/c.c lib/m4/ours.m4 lib/m4/x.m4 lib/m4/y.m4"), ">lib -m4/x.m4 -m4/y.m4",
		},
		"what a release archive adds": {
			tree("s/a.c s/b.c s/a.h.in=a_h s/Makefile.am=make"), tree("lib/a.c lib/b.c lib/a.h lib/Makefile.in=make"), "s>lib +**/*.c",
		},
		"a build file of our own": {
			tree("s/a.c s/b.c s/Makefile"), with(tree("lib/a.c lib/b.c"), files{"lib/Makefile": prose("ours")}), "s>lib +**/*.c",
		},
		"a short copy that has changed wholly": {
			with(tree("s/a.c s/b.c"), files{"s/v.h": "1.0\n"}), with(tree("lib/a.c lib/b.c"), files{"lib/v.h": "ours\n"}), "s>lib",
		},
		"a short namesake among our own": {
			with(tree("a.h b.h c.h"), files{"ci.yml": "on: push\n"}), with(tree("lib/a.h lib/x.h lib/y.h"), files{"lib/ci.yml": "ours: 1\n"}), "a.h>lib/a.h",
		},
		"a sample that is in use":               {tree("s/a.c s/b.h.dist=b"), tree("lib/a.c lib/b.h.dist=b lib/b.h=b"), "s>lib; s/b.h.dist>lib/b.h"},
		"a past release within the live folder": {tree("site/a.c site/old/1.0/a.c"), tree("lib/a.c"), "site>lib +*.c"},
		"upstream's example holds a copy too":   {tree("src/a.c examples/x/a.c"), tree("lib/a.c"), "src>lib"},
		"the folder that fits more files":       {tree("old/a.c new/a.c new/b.c"), tree("lib/a.c lib/b.c"), "new>lib"},
	} {
		match := search(t, "lib", c.ours, c.theirs)
		if got := describe(match.Maps(pairing.Options{})); got != c.want || !match.HasCopy() || match.Tie != nil {
			t.Errorf("%s: got %q, want %q; a copy: %t, a tie: %q", name, got, c.want, match.HasCopy(), match.Tie)
		}
	}
}

func TestWhatIsNoCopy(t *testing.T) {
	header := "/*\n" + prose("licence") + "*/\n"
	for name, c := range map[string]struct{ theirs, ours files }{
		"a licence and a README":  {tree("LICENSE README.md a.c"), tree("lib/LICENSE lib/README.md lib/x.c")},
		"a build file":            {tree("config.guess a.c"), tree("lib/config.guess lib/x.c")},
		"a logo":                  {tree("logo.svg a.c b.c"), tree("lib/logo.svg lib/x.c lib/y.c")},
		"one line of code":        {with(tree("a.py b.py"), files{"__init__.py": "pass\n"}), with(tree("lib/x.py lib/y.py"), files{"lib/__init__.py": "pass\n"})},
		"a name":                  {tree("util.c"), files{"lib/util.c": prose("ours")}},
		"a licence in the header": {files{"a.c": header + "int a;\n"}, files{"lib/a.c": header + "char *b(void);\n"}},
	} {
		if match := search(t, "lib", c.ours, c.theirs); match.HasCopy() {
			t.Errorf("%s makes a copy: %v", name, match.Pairs)
		}
	}
	if !search(t, "", tree("tox.ini pkg/a.py"), tree("tox.ini")).HasCopy() {
		t.Error("a template without code has no copy")
	}
	if !search(t, "", tree("tox.ini Makefile pkg/a.py pkg/b.py"), tree("tox.ini Makefile sample.py")).HasCopy() {
		t.Error("a template whose sample code we dropped has no copy")
	}
}

func TestTheVersionThatFitsIsChosen(t *testing.T) {
	match := search(t, "lib", tree("lib/a.c lib/b.c"), tree("new/a.c new/b.c=rewritten"), tree("old/a.c old/b.c"), tree("x.c"))
	if got := describe(match.Maps(pairing.Options{})); got != "old>lib" {
		t.Errorf("got %q", got)
	}
}

func TestAFrozenCopyIsNoOriginal(t *testing.T) {
	old, live := files{"a.h": code("a_h") + "int old;\n"}, files{"a.h": code("a_h") + code("more"), "bench/v1/a.h": code("a_h")}
	rewritten := files{"a.h": prose("new"), "bench/v1/a.h": code("a_h")}
	for _, c := range []struct {
		ours     files
		versions []files
		want     string
	}{
		{tree("lib/a.h"), []files{live}, "a.h>lib/a.h"},
		{tree("lib/a.h"), []files{rewritten, old}, ">lib"},
		{files{"lib/a.h": live["a.h"], "lib/bench/v1/a.h": code("a_h")}, []files{live}, ">lib"},
	} {
		if got := describe(search(t, "lib", c.ours, c.versions...).Maps(pairing.Options{})); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestTwoFoldersTie(t *testing.T) {
	if tie := search(t, "lib", tree("lib/a.c lib/b.c"), tree("v1/a.c v1/b.c v2/a.c v2/b.c")).Tie; !slices.Equal(tie, []string{"v1", "v2"}) {
		t.Errorf("got %q", tie)
	}
}

func TestPlace(t *testing.T) {
	theirs := tree("LICENSE src/a.c src/b.c include/a.h deps/stb.h")
	for ours, want := range map[string]string{
		"main.c app.c cli.c ui.c deps/x/a.c deps/x/b.c deps/x/LICENSE":               "deps/x",
		"main.c app.c cli.c ui.c deps/x/impl/a.c deps/x/impl/b.c deps/x/headers/a.h": "deps/x",
		"main.c app.c cli.c ui.c LICENSE src/a.c src/b.c":                            "src",
		"main.c deps/x/a.c deps/x/b.c deps/x/a.h deps/stb.h deps/own.h":              "deps/x",
		"src/a.c src/b.c include/a.h main.c":                                         "",
	} {
		if got := search(t, "", tree(ours), theirs).Place(); got != want {
			t.Errorf("%s: got %q, want %q", ours, got, want)
		}
	}
}

func TestASurveyPassesOverWhatUpstreamOnceBundled(t *testing.T) {
	ours, err := pairing.List(snapshot(t, tree("main.py cli.py v/web/a.py v/web/b.py v/http/x.py v/http/y.py v/http/z.py")), "")
	if err != nil {
		t.Fatal(err)
	}
	now, once := tree("web/a.py web/b.py"), tree("web/a.py web/b.py web/bundle/x.py web/bundle/y.py web/bundle/z.py")
	match, err := pairing.NewMatcher(ours, "").Survey([]object.Snapshot{snapshot(t, now), snapshot(t, once)})
	if err != nil || match.Place() != "v/web" {
		t.Errorf("got %q, %v", match.Place(), err)
	}
}

func TestAnAmalgamationIsNoCopyOfItsParts(t *testing.T) {
	theirs := tree("src/core.c src/b.c src/c.c")
	for _, name := range []string{"lib/all.c", "lib/core.c"} {
		match := search(t, "lib", files{name: code("core_c") + code("b_c") + code("c_c")}, theirs)
		if match.HasCopy() || len(match.Amalgamations[name]) != 3 {
			t.Errorf("%s: pairs %v, amalgamations %v", name, match.Pairs, match.Amalgamations)
		}
	}
	theirs["single/all.c"] = code("core_c") + code("b_c") + code("c_c")
	if match := search(t, "lib", files{"lib/all.c": theirs["single/all.c"] + "int ours;\n"}, theirs); !match.HasCopy() {
		t.Error("upstream's own amalgamation is not taken for the original")
	}
}

func TestMinified(t *testing.T) {
	match := search(t, "lib", files{"lib/a.js": strings.Repeat("function(a,b){return a+b};", 100)}, tree("src/a.js"))
	if match.HasCopy() || !slices.Equal(match.Minified(), []string{"lib/a.js"}) {
		t.Errorf("pairs %v, minified %q", match.Pairs, match.Minified())
	}
}

func TestAMinifiedCopyWithItsVersionInItsName(t *testing.T) {
	minified := strings.ReplaceAll(code("ring")+code("wrap"), "\n", "")
	ours := with(tree("lib/x.js lib/y.js"), files{"lib/ring-1.2.min.js": minified + "var ours;"})
	match := search(t, "lib", ours, with(tree("src/a.js src/b.js"), files{"dist/ring.min.js": minified}))
	if !match.HasCopy() || match.Pairs["lib/ring-1.2.min.js"].Theirs != "dist/ring.min.js" {
		t.Errorf("pairs %v", match.Pairs)
	}
	if match := search(t, "lib", ours, files{"old/ring-0.9.min.js": minified}); match.HasCopy() {
		t.Errorf("a past release is the original: %v", match.Pairs)
	}
}

func TestNewerThan(t *testing.T) {
	header := func(major, minor int) string {
		return fmt.Sprintf("#define VERSION_MAJOR %d\n#define VERSION_MINOR %d\n", major, minor) + code("a")
	}
	theirs := files{"a.h": header(2, 9)}
	for ours, want := range map[string]bool{header(2, 10): true, header(3, 0): true, header(1, 12): false, header(2, 9) + "int ours;\n": false} {
		newer, err := search(t, "lib", files{"lib/a.h": ours}, theirs).NewerThan(snapshot(t, theirs))
		if err != nil || (newer.Path != "") != want {
			t.Errorf("%.50q: got %v, %v", ours, newer, err)
		}
	}
}

func TestIsNamesake(t *testing.T) {
	lines := func(count int, line string) (text string) {
		for i := range count {
			text += strings.ReplaceAll(line, "#", fmt.Sprint(i)) + "\n"
		}
		return text
	}
	theirs := lines(20, "check_include(header# HAVE_#)")
	for ours, want := range map[string]bool{
		"file(GLOB sources *.c)\nadd_library(zlib OBJECT sources)\n": true,
		lines(3, "check_include(header# HAVE_#)"):                    false, // An excerpt.
		strings.ReplaceAll(theirs, "\n", " "):                        false,
		lines(20, "other_name(value# WITH_#)"):                       false, // Every word is renamed.
		"1.2\n":                                                      false,
	} {
		if pairing.IsNamesake("CMakeLists.txt", []byte(theirs), []byte(ours)) != want {
			t.Errorf("%q: want %t", ours, want)
		}
	}
}

// Whatever we took and however we laid it out, each copy is in the scope with its original, and nothing else of upstream's is.
func TestMapsTakeJustThePairs(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		theirs, ours, want := files{}, files{}, map[string]string{}
		flatten, extension, share := random.IntN(3) == 0, pick(".c", ".c", ".cpp"), 3+random.IntN(8)
		for i := range 40 {
			base := fmt.Sprintf(pick("f%d", "f%d", "f%d_test", "test_f%d", "f[%d]"), i) + pick(".c", ".c", ".h", ".txt")
			folder := pick("", "src/", "src/", "src/os/", "include/", "test_util/")
			theirs[folder+base] = code(fmt.Sprint("n", i))
			name := "lib/" + folder + strings.Replace(base, ".c", extension, 1)
			if flatten {
				name = "lib/" + strings.Replace(base, ".c", extension, 1)
			}
			if random.IntN(10) < share {
				ours[name], want[folder+base] = theirs[folder+base], name
			}
		}
		got := map[string]string{}
		for _, m := range search(t, "lib", ours, theirs).Maps(pairing.Options{}) {
			for source := range theirs {
				if name, takes := placeOf(t, m, source); takes {
					got[source] += name
				}
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
		}
	}
}

func placeOf(t *testing.T, m drift.Map, source string) (name string, takes bool) {
	t.Helper()
	rest, isBelow := object.Below(source, m.From)
	renaming, err := glob.NewRenaming(m.Rename)
	if err != nil {
		t.Fatal(err)
	}
	covers := func(patterns []string) bool {
		var set glob.Set
		for _, pattern := range patterns {
			if err := set.Add(pattern); err != nil {
				t.Fatal(err)
			}
		}
		return set.Covers(rest)
	}
	isIncluded := len(m.Include) == 0 || covers(m.Include)
	return object.Join(m.To, renaming.Apply(rest)), isBelow && isIncluded && !covers(m.Exclude)
}
