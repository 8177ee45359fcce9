package references_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/references"
)

func TestResolve(t *testing.T) {
	// A ? marks a file that only a search path leads to.
	for _, c := range []struct{ name, file, text, tree, want string }{
		{"a header beside the text wins", "src/a.c", `#include "b.h"`, "src/b.h include/b.h", "src/b.h"},
		{"the search path, nearest first", "src/x/a.c", "#  include <lib/b.h>\n#include <stdio.h>", "include/lib/b.h src/lib/b.h src/otherlib/b.h", "?src/lib/b.h ?include/lib/b.h"},
		{"a path upwards", "src/x/a.c", `#include "../b.h"`, "src/b.h", "src/b.h"},
		{"a header's template", "a.c", `#include "config.h"`, "config.h.in", "config.h.in"},
		{"a template's includes", "a.h.in", `#include "b.h"`, "b.h", "b.h"},
		{"a comment is no include", "a.c", `// #include "b.h"`, "b.h", ""},
		{"nor is a manual", "a.h", "/* Use:\n#include \"b.c\"\n*/\n// src/*.c\n#include \"c.h\"\n", "b.c c.h", "c.h"},
		{"relative imports", "p/q/a.py", "from . import b, c as d\nfrom ..e import f\n", "p/q/b.py p/q/c/__init__.py p/q/d.py p/e.py", "p/q/b.py p/q/c/__init__.py p/e.py"},
		{"imports over several lines", "p/a.py", "from . import (\n  b,  # why, and\n  c,\n)\nfrom . import d, \\\n  e\n", "p/b.py p/c.py p/d.py p/e.py p/and.py", "p/b.py p/c.py p/d.py p/e.py"},
		{"an absolute import starts outside the package", "src/p/a.py", "import typing\nimport p.b\n", "src/p/__init__.py src/p/typing.py src/p/b.py", "src/p/__init__.py src/p/b.py"},
		{"a package needs the one above", "p/q/__init__.py", "", "p/__init__.py p/q/__init__.py", "p/__init__.py"},
		{"scripts", "s/a.ts", "import {x} from './b.js'\nconst c = require('../c')\nimport 'react'\n", "s/b.ts c/index.js s/react.js", "s/b.ts c/index.js"},
		{"a style's partial", "a.scss", `@use "parts/b";`, "parts/_b.scss", "parts/_b.scss"},
		{"a Go package, without its tests", "a.go", "import (\n\t\"sort\"\n\tx \"example.org/m/internal/x\"\n)\n//go:embed t.txt\n", "sort/s.go x/y.go internal/x/x.go internal/x/y.go internal/x/x_test.go t.txt", "internal/x/x.go internal/x/y.go t.txt"},
		{"an embedded directory", "p/a.go", "//go:embed static *.txt\n", "p/static/x/a.html p/b.txt p/c.md", "p/static/x/a.html p/b.txt"},
		{"an import on the line of its try", "p/a.py", "try: from . import b\n", "p/b.py", "p/b.py"},
		{"a worker", "a.js", "new Worker(new URL('./w.js', import.meta.url))", "w.js", "w.js"},
		{"Rust modules", "src/a.rs", "pub(crate) mod b;\nmod c;\nmod d {}\n", "src/a/b.rs src/b.rs src/c/mod.rs src/d.rs", "src/a/b.rs src/c/mod.rs"},
		{"Lua", "lua/p/a.lua", `local b = require("p.b")`, "lua/p/b.lua", "?lua/p/b.lua"},
		{"Ruby", "lib/a.rb", "require_relative 'a/b'\nrequire 'c'\n", "lib/a/b.rb lib/c.rb", "lib/a/b.rb lib/c.rb"},
		{"a sourced script", "bin/a.sh", ". \"$(dirname \"$0\")/b.sh\"\nsource c.sh\n", "bin/b.sh bin/c.sh", "bin/b.sh bin/c.sh"},
		{"CMake", "CMakeLists.txt", "set(S ${ROOT}/src/a.c) # b.c\nadd_subdirectory(t)\ninclude(Flags)\n", "src/a.c b.c t/CMakeLists.txt cmake/Flags.cmake", "src/a.c t/CMakeLists.txt ?cmake/Flags.cmake"},
		{"Make", "src/Makefile.inc", "OBJS = a.o \\\n\t$(srcdir)/x/b.c lib.pc\n", "src/a.c src/x/b.c src/lib.pc.in", "src/a.c src/x/b.c src/lib.pc.in"},
		{"prose", "README.md", `#include "b.h"`, "b.h", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			tree := references.NewTree(strings.Fields(c.tree))
			var got []string
			for _, r := range references.In(c.file, []byte(c.text)) {
				target := tree.Resolve(c.file, r)
				for _, file := range target.Files {
					if target.IsGuess {
						file = "?" + file
					}
					got = append(got, file)
				}
			}
			if !slices.Equal(got, strings.Fields(c.want)) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestDefines(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"a.c", "int one(void) {\n  inner(1);\n}\nchar *\ntwo(int a,\n  int b)\n{\n}\nconst int table[2] = {1, 2};\n", "one two table"},
		{"a.c", "int declared(void);\nstatic int hidden(void) {}\nstatic int\nbelow(void) {}\nTEST(x) {}\nint main() {}\n", ""},
		{"a.c", "const Range\n    ranges[COUNT] = {\n};\nstatic const Range\n    own[2] = {\n};\n", "ranges"},
		{"a.S", ".global fast_loop\nfast_loop:\n", "fast_loop"},
		{"a.cc", "bool Parser::Next(int n) const {\n}\n", "Next"},
		{"a.go", "func init() {}\nfunc One() {}\nfunc (t *T) two() {}\ntype T int\n", "One two T"},
		{"a.go", "var (\n\t// Why.\n\tErrBad = f(\n\t\tinner,\n\t)\n)\n\nimport (\n\tx \"y\"\n)\n", "ErrBad"},
		{"a.c", "LOCAL_API(int) add(int a)\n{\n}\n", "add"},
		{"m4/a.m4", "AC_DEFUN([AX_ONE],\n[AC_REQUIRE([AX_TWO])])\n", "AX_ONE"},
		{"p/Thing.java", "package p;\n", "Thing"},
		{"p/Thing.java", "", ""},
		{"p/Util.kt", "fun clamp(n: Int) = n\ninternal class Range\n", "Util clamp Range"},
		{"a.py", "def one(): pass\n", ""},
	} {
		if got := references.Defines(c.file, []byte(c.text)); !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%q defines %q, want %q", c.text, got, c.want)
		}
	}
}

func TestUsesSeesOnlyCode(t *testing.T) {
	text := "/* one */ two(\"three\", '\"'); // four\nfive_more(); five(); two();\n"
	got := references.Uses([]byte(text), func(name string) bool { return slices.Contains(strings.Fields("one two three four five"), name) })
	if want := []string{"two", "five"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
