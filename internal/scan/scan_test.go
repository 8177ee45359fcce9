package scan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/catalogue"
	"github.com/driftgate/driftgate/internal/object"
)

type files = map[string]string

var libraries = []catalogue.Library{
	{Name: "minirng", Repository: "https://example.invalid/ring", Files: []string{"minirng.c"}, Identifiers: []string{"minirng_open_file", "MINIRNG_PRIVATE_H", "minirng_close_file"}},
	{Name: "ring", Repository: "https://example.invalid/ring", Files: []string{"ring.c", "wrap.c"}, Identifiers: []string{"ring_grow_slots", "RING_PRIVATE_H", "wrap_index_fast"}},
	{Name: "hasher", Repository: "https://example.invalid/hasher", Files: []string{"hasher.c"}, Identifiers: []string{"hasher_mix_round", "HASHER_PRIME_ONE", "hasher_finalize"}},
}

const (
	code      = "int x;\n"
	ringCode  = "#define RING_PRIVATE_H\nvoid ring_grow_slots(void);\n"
	wrapCode  = "int wrap_index_fast(int);\n"
	hashCode  = "hasher_mix_round(HASHER_PRIME_ONE); hasher_finalize();"
	chipCode  = "// Copyright 2014 Chip Maker\n// Licensed under our terms.\n"
	submodule = "<submodule>"
)

func find(t *testing.T, project files) Result {
	t.Helper()
	all := files{"LICENSE": "Copyright 2020 Acme Works\n", "README.md": "# Widget\n", "src/main.c": code, "src/util.c": code, "src/io.c": code}
	maps.Copy(all, project)
	snapshot := object.Snapshot{Format: object.SHA1}
	var edits []object.Edit
	for name, content := range all {
		edit := snapshot.Put(name, object.Regular, []byte(content))
		if content == submodule {
			edit.File.Mode, edit.Content = object.Submodule, nil
		}
		edits = append(edits, edit)
	}
	snapshot, err := snapshot.With(edits...)
	if err != nil {
		t.Fatal(err)
	}
	result, err := Find(Input{Files: snapshot, Libraries: libraries})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// describe gives "paths|name|upstream|version" for each copy, with a star if it is managed.
func describe(result Result) (lines []string) {
	for _, c := range result.Copies {
		line := strings.Join([]string{strings.Join(c.Paths, ","), c.Name, strings.TrimPrefix(c.Upstream(), "https://example.invalid/"), c.Version}, "|")
		if c.Managed {
			line += "*"
		}
		lines = append(lines, line)
	}
	return lines
}

var cases = []struct {
	name    string
	project files
	want    []string
}{
	{"nothing", nil, nil},
	{"a vendor folder that is one library", files{"ext/vendor/ring.h": ringCode, "ext/vendor/ring.c": wrapCode, "ext/vendor/net.c": code, "ext/vendor/COPYING": "", "ext/vendor/CHANGELOG.md": ""},
		[]string{"ext/vendor|ring|ring|"}},
	{"sources apart from their headers", files{"include/r/ring.h": chipCode + ringCode + wrapCode, "src/ring/slots.c": chipCode, "src/ring/grow.c": chipCode},
		[]string{"include/r/ring.h|ring|ring|", "src/ring|ring|ring|"}},
	{"README.chromium", files{"a/x.c": code, "a/README.chromium": "Name: The Core\nShort Name: core\nURL: https://me:pw@example.invalid/core.git/+/main\nVersion: v1.2\n"}, []string{"a|core|core.git|1.2"}},
	{"moz.yaml", files{"a/x.c": code, "a/moz.yaml": "origin:\n  name: core\n  url: https://example.invalid/home\n  release: v1.2 (today)\nvendoring:\n  url: https://example.invalid/core\n"}, []string{"a|core|core|1.2"}},
	{"a moz.yaml that only routes bugs", files{"a/x.c": code, "a/moz.yaml": "schema: 1\n"}, nil},
	{"METADATA", files{"a/x.c": code, "a/METADATA": "name: \"core\"\nthird_party {\n  url { type: HOMEPAGE value: \"https://example.invalid/\" }\n  url { type: GIT value: \"https://example.invalid/core.git\" }\n  version: \"v1.2\"\n}\n"}, []string{"a|core|core.git|1.2"}},
	{"cgmanifest.json", files{"lib/core/x.c": code, "cgmanifest.json": `{"Registrations": [{"Version": "1.2", "Component": {"git": {"repositoryUrl": "https://example.invalid/core"}}}]}` + "\n"}, []string{"lib/core|core|core|1.2"}},
	{"vendor.txt", files{"p/_vendor/a_b/x.py": code, "p/_vendor/one.py": code, "p/_vendor/__init__.py": code, "p/_vendor/vendor.txt": "A-b==1.2\n  one==3.4\n"}, []string{"p/_vendor/a_b|A-b||1.2", "p/_vendor/one.py|one||3.4"}},
	{"dist-info", files{"p/mod/x.py": code, "p/own.py": code, "p/core-1.2.dist-info/RECORD": "mod/x.py,,\n../src/x.py,,\n", "p/core-1.2.dist-info/METADATA": "Name: core\nVersion: 1.2\nProject-URL: Source, https://example.invalid/core.git\n"}, []string{"p/mod|core|core.git|1.2"}},
	{"a vendor folder's README", files{"deps/aa/x.c": code, "deps/bb/x.c": code, "deps/cc/x.c": code, "app/aa/x.c": code,
		"deps/README.md": "| aa | 1.1 | used by app/aa/ | https://example.invalid/one.git |\n\n* bb 2.2, from\n  https://example.invalid/two.git\n\n## cc\n\nVersion: 3.3\nSee git@github.com:acme/three.git\n"},
		[]string{"deps/aa|aa|one.git|1.1", "deps/bb|bb|two.git|2.2", "deps/cc|cc|https://github.com/acme/three|3.3"}},
	{"an update script", files{"lib/gizmo/x.c": code, "tools/update-gizmo.sh": "git clone https://example.invalid/gizmo.git\ncp gizmo/* $ROOT/lib/gizmo\n"}, []string{"lib/gizmo|gizmo|gizmo.git|"}},
	{"managed", files{"node_modules/@a/b/package.json": `{"name": "@a/b", "version": "1.0.0"}`, "node_modules/@a/b/ring.c": ringCode, "third_party/sub": submodule,
		".gitmodules": "[submodule \"s\"]\n\tpath = third_party/sub\n\turl = https://example.invalid/sub\n", "vendor/modules.txt": "# example.com/m v1.2.0\n# ../src v1.0.0\n", "vendor/example.com/m/x.go": code},
		[]string{"node_modules/@a/b|@a/b||1.0.0*", "third_party/sub|sub|sub|*", "vendor/example.com/m|example.com/m||1.2.0*"}},
	{"a licence of its own", files{"a/LICENSE": "Copyright (c) 2001 Jane Roe\n", "a/x.c": code, "b/LICENSE": "Copyright 2021 Acme Works\n", "b/x.c": code, "testdata/c/LICENSE": "Copyright 2001 Jane Roe\n", "testdata/c/x.c": code}, []string{"a|a||"}},
	{"what lies in it", files{"extern/core-2.0/x.c": code, "extern/core-2.0/README": "https://github.com/acme/co https://github.com/acme/core/issues", "extern/one.h": "#define ZLIB_VERSION \"9.9\"\n#define ONE_VERSION \"1.5\"\n", "extern/glue.c": "// Copyright 2020 Acme Works\n", "extern/fetched/CMakeLists.txt": code},
		[]string{"extern/core-2.0|core|https://github.com/acme/core|2.0", "extern/one.h|one||1.5"}},
	{"our own package of that name", files{"app/dependencies/x.py": code, "contrib/a/x.c": code, "contrib/b/x.c": code}, nil},
	{"files among our own", files{"src/ring.c": ringCode, "src/ring.h": code, "src/wrap.c": wrapCode}, []string{"src/ring.c,src/ring.h,src/wrap.c|ring|ring|"}},
	{"prefixed", files{"src/our_ring.cpp": "our_ring_grow_slots(); OUR_RING_PRIVATE_H"}, []string{"src/our_ring.cpp|ring|ring|"}},
	{"amalgamated", files{"src/all.c": ringCode + wrapCode}, []string{"src/all.c|ring|ring|"}},
	{"a caller, and a binding", files{"src/user.c": ringCode + "xwrap_index_fast", "src/ring.py": ringCode + wrapCode}, nil},
	{"within a copy", files{"libring/ring.c": ringCode, "libring/wrap.c": wrapCode, "libring/more.c": code, "libring/hasher.c": hashCode}, []string{"libring|ring|ring|", "libring/hasher.c|hasher|hasher|"}},
	{"bundled by an unknown library", files{"deps/big/big.c": code, "deps/big/b.c": code, "deps/big/hasher.c": hashCode}, []string{"deps/big|big||", "deps/big/hasher.c|hasher|hasher|"}},
	{"held twice", files{"a/hasher.c": hashCode, "b/hasher.c": hashCode}, []string{"a/hasher.c|hasher|hasher|", "b/hasher.c|hasher|hasher|"}},
	{"the library itself", files{"README.md": "# Ring\n", "src/ring.c": ringCode, "src/wrap.c": wrapCode}, nil},
	{"a binding with the library's name", files{"README.md": "# python-ring\n", "setup.py": "setup(name='ring')\n", "ringlibs/ring.c": ringCode, "ringlibs/wrap.c": wrapCode}, []string{"ringlibs|ring|ring|"}},
	{"a copy that is most of the code", files{"ringlibs/ring.c": chipCode + ringCode, "ringlibs/ringio.c": chipCode, "ringlibs/ringhc.c": chipCode, "ringlibs/a.c": code, "ringlibs/b.c": code, "ringlibs/c.c": code, "ringlibs/d.c": code},
		[]string{"ringlibs|ring|ring|"}},
	{"badges and pages", files{"deps/aa/x.c": code, "deps/aa/README": "https://travis-ci.org/acme/aa.svg?branch=main", "deps/bb/x.c": "// See acme.github.io/bb, or github.com/acme/other.", "deps/libcc/x.c": "// https://github.com/acme/cc github.com/acme/libcc"},
		[]string{"deps/aa|aa|https://github.com/acme/aa|", "deps/bb|bb|https://github.com/acme/bb|", "deps/libcc|libcc|https://github.com/acme/libcc|"}},
	{"a note's files in two folders", files{"src/dice.c": code, "include/dice.h": code, "THIRD_PARTY.md": "| dice | src/dice.c, include/dice.h |\n"}, []string{"include/dice.h,src/dice.c|dice||"}},
	{"our wrapper", files{"src/unix/our_ring.h": "// Copyright 2020 Acme Works\n#define OUR_RING_PRIVATE_H\n"}, nil},
	{"beside our port", files{"port/ring/ring.h": ringCode, "port/ring/glue.c": "// Copyright 2020 Acme Works\n"}, []string{"port/ring/ring.h|ring|ring|"}},
	{"one file on other terms", files{"LICENSE": "Copyright 2020 Acme Works\nApache License\n", "src/queue.h": "// Copyright 2019 Jane Roe\n// Permission is hereby granted\n", "src/gift.c": "// Copyright 2019 John Doe\n// Apache License\n"}, []string{"src/queue.h|queue||"}},
	{"the library itself, by its title", files{"README.md": "The Ring project\n===\n", "core2/ring.c": ringCode, "core2/wrap.c": wrapCode}, nil},
	{"the library itself, by its badge", files{"README.md": "![CI](https://github.com/acme/ring/actions/workflows/ci.yml/badge.svg)\n", "core2/ring.c": ringCode, "core2/wrap.c": wrapCode}, nil},
	{"the library itself, by a name of two words", files{"CMakeLists.txt": "project(\"Has Her\" C)\n", "library/hasher.c": hashCode}, nil},
	{"its licence beside ours", files{"LICENSE.hasher": "Copyright 2001 Jane Roe\n", "src/hasher.c": "// Copyright 2001 Jane Roe\n" + hashCode}, []string{"src/hasher.c|hasher|hasher|"}},
	{"two libraries of one repository", files{"deps/ring/ring.c": ringCode, "deps/ring/extra/minirng.c": "minirng_open_file(MINIRNG_PRIVATE_H)"}, []string{"deps/ring|ring|ring|"}},
	{"a licence in each part", files{"a/edit/api/COPYING": "Copyright 2001 Jane Roe\n", "a/edit/api/x.h": code, "a/edit/src/COPYING": "Copyright 2001 Jane Roe\n", "a/edit/src/x.c": code}, []string{"a/edit|edit||"}},
	{"one holder in several folders", files{"LICENSE": "Copyright 2020 Acme Works\nApache License\n", "port/main.c": code, "port/usb/inc/a.h": chipCode, "port/usb/src/a.c": chipCode}, []string{"port/usb|usb||"}},
	{"adapted to our headers", files{"LICENSE": "Copyright 2020 Acme Works\nApache License\n", "src/queue.h": chipCode + "#include <widget/api.h>\n"}, []string{"src/queue.h|queue||"}},
	{"credited in our licence", files{"LICENSE": "Copyright 2020 Acme Works\n\nIt bundles https://github.com/acme/aa\n", "cextern/aa/x.c": code}, []string{"cextern/aa|aa|https://github.com/acme/aa|"}},
	{"minified", files{"web/chart.min.js": "/*! chart v2.1 | (c) 2019 Jane Roe */", "web/app.min.js": code, "src/by_jane.c": "// Copyright 2019 Jane Roe\n"}, []string{"web/chart.min.js|chart||2.1"}},
	{"notes with any host", files{"deps/aa/x.c": code, "deps/bb/x.c": code, "deps/cc/x.c": code, "deps/dd/x.c": code, "update-cc.sh": "git clone -b v1 https://example.invalid/three /tmp/c\n",
		"deps/README.md": "| aa | 1.1 | https://example.invalid/o/aa |\n\n## bb\n- Upstream: https://example.invalid/o/two\n\n## dd\nSource: https://example.invalid/files/dd.zip\nSee https://example.invalid/o/manual\n"},
		[]string{"deps/aa|aa|o/aa|1.1", "deps/bb|bb|o/two|", "deps/cc|cc|three|", "deps/dd|dd||"}},
	{"a forge's pages", files{"a/x.c": code, "a/README.chromium": "URL: https://example.invalid/o/aa/tree/main/src\n", "b/x.c": code, "b/README.chromium": "URL: https://example.invalid/o/bb/archive/v1.tar.gz\n"},
		[]string{"a|a|o/aa|", "b|b|o/bb|"}},
	{"versions in notes", files{"deps/aa/x.c": code, "deps/bb/x.c": code, "deps/cc/x.c": code, "deps/dd/x.c": code, "deps/ee/x.c": code,
		"deps/README.md": "- [aa](https://example.invalid/aa.git) 1.1\n- bb: Apache License, Version 2.0\n\ncc 3.3\n  https://example.invalid/cc.git\n\ndd/ is https://example.invalid/dd.git at v4.4.\n\nName: ee\nLicense: MIT\nVersion: 5.5\n"},
		[]string{"deps/aa|aa|aa.git|1.1", "deps/bb|bb||", "deps/cc|cc|cc.git|3.3", "deps/dd|dd|dd.git|4.4", "deps/ee|ee||5.5"}},
	{"manifests", files{"deps/aa/x.js": code, "deps/aa/package.json": `{"name": "aa1", "funding": {"url": "https://github.com/other/thing"}, "repository": {"url": "https://example.invalid/o/aa"}}`,
		"deps/bb/x.js": code, "deps/bb/package.json": `{"name": "bb1", "repository": "acme/two"}`, "deps/cc/x.rs": code, "deps/cc/Cargo.toml": "[package]\nname = \"cc1\"\nrepository = \"https://example.invalid/o/three\"\n"},
		[]string{"deps/aa|aa1|o/aa|", "deps/bb|bb1|https://github.com/acme/two|", "deps/cc|cc1|o/three|"}},
	{"METADATA's type", files{"a/x.c": code, "a/METADATA": "third_party {\n  url { type: HOMEPAGE value: \"https://github.com/acme/site\" }\n  url { type: GIT value: \"https://example.invalid/core\" }\n}\n"}, []string{"a|a|core|"}},
	{"dist-info without a RECORD", files{"p/mod/x.py": code, "p/core-1.2.dist-info/top_level.txt": "mod\n", "p/core-1.2.dist-info/METADATA": "Name: core\nProject-URL: Source, https://example.invalid/o/core\n",
		"p/one/x.py": code, "p/one-3.4.dist-info/METADATA": "Name: one\nVersion: 3.4\n"}, []string{"p/mod|core|o/core|", "p/one|one||3.4"}},
	{"vendor.txt with links and other names", files{"_vendor/yaml/x.py": code, "_vendor/aa/x.py": code, "_vendor/vendor.txt": "PyYAML==6.0\ngit+https://example.invalid/one.git@v1.2#egg=aa\n"},
		[]string{"_vendor/aa|aa|one.git|1.2", "_vendor/yaml|PyYAML|https://github.com/yaml/pyyaml|6.0"}},
	{"a cgmanifest.json far away", files{"src/third_party/core/x.c": code, "cgmanifest.json": `{"registrations": [{"component": {"git": {"repositoryUrl": "https://example.invalid/core"}}}]}`}, []string{"src/third_party/core|core|core|"}},
	{"an UPSTREAM file, and a path", files{"deps/aa/x.c": code, "deps/aa/UPSTREAM": "https://example.invalid/one\nv1.2\n", "deps/github.com/acme/bb/x.c": code},
		[]string{"deps/aa|aa|one|1.2", "deps/github.com/acme/bb|bb|https://github.com/acme/bb|"}},
	{"a header that says so", files{"src/dice.c": "// Dice.\n// Copied from https://github.com/Acme/dice/blob/v1/dice.c\n" + code, "src/own.c": code + "// Copied from https://github.com/acme/other\n" + code},
		[]string{"src/dice.c|dice|https://github.com/Acme/dice|"}},
	{"scripts", files{"deps/aa/a.cmake": code, "deps/aa/README.chromium": "Name: aa\n", "deps/bb/b.sh": code, "deps/bb/README.chromium": "Name: bb\n", "deps/cc/cc.cmake": code, "deps/dd/update.sh": code, "deps/dd/README.chromium": "Name: dd\n"},
		[]string{"deps/aa|aa||", "deps/bb|bb||"}},
}

func TestFindsCopiesHoweverTheNotesAreSaved(t *testing.T) {
	t.Parallel()
	forms := map[string]func(string) string{
		"clean":           func(text string) string { return text },
		"CRLF and a mark": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
	}
	for _, c := range cases {
		for name, form := range forms {
			project := maps.Clone(c.project)
			for path, text := range project {
				if text != submodule {
					project[path] = form(text)
				}
			}
			if result := find(t, project); !slices.Equal(describe(result), c.want) || result.Unread != nil {
				t.Errorf("%s, %s: got %q (%v), want %q", c.name, name, describe(result), result.Unread, c.want)
			}
		}
	}
}

func TestNamesANoteThatCannotBeReadAndGoesOn(t *testing.T) {
	t.Parallel()
	result := find(t, files{"a/moz.yaml": "origin:\n\tname: x\n", "a/x.c": code, "b/README.chromium": "N\x00a\x00", "b/x.c": code, "cgmanifest.json": "{\n\n,}"})
	if got := describe(result); !slices.Equal(got, []string{"a|a||", "b|b||"}) {
		t.Errorf("got %q", got)
	}
	for _, want := range []string{"a/moz.yaml:2", "b/README.chromium", "cgmanifest.json:3"} {
		if !strings.Contains(fmt.Sprint(result.Unread), want) {
			t.Errorf("%v does not name %s", result.Unread, want)
		}
	}
}

func TestANoteNeverBecomesAnOptionOrAPathOutside(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"--upload-pack=touch", "ext::sh -c x", "../up", "file:///etc", "https://-oProxyCommand=x/y", "ssh://-x/y"} {
		result := find(t, files{"a/x.c": code, "a/README.chromium": "URL: " + address, "b/x.c": code, "b/moz.yaml": "vendoring: {vendor-directory: ../..}\norigin: {name: b}"})
		if got := describe(result); !slices.Equal(got, []string{"a|a||", "b|b||"}) {
			t.Errorf("%s gives %q", address, got)
		}
	}
}

func TestFindsAnIdentifierAtEveryOffset(t *testing.T) {
	t.Parallel()
	index := newIdentifierIndex([]catalogue.Library{{Identifiers: []string{"abcdefgh"}}})
	for offset := range 40 {
		for _, filler := range []string{" ", "a ", "some_longer_token("} {
			text := strings.Repeat(filler, 40)[:offset] + " abcdefgh"
			if got := index.in([]byte(text)); len(got) != 1 {
				t.Errorf("%q gives %q", text, got)
			}
		}
	}
}

func TestFindsPatchFiles(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"deps/core/patches/1.patch": "deps/core/patches/*.patch", "patches/core/1.diff": "patches/core/*.diff",
		"tools/core-fix.patch": "tools/core{,-*}.patch", "tools/corelib.patch": "",
	} {
		if got := find(t, files{"deps/core/x.c": code, name: code}).Copies[0].Patches; got != want {
			t.Errorf("%s gives %q", name, got)
		}
	}
	if got := find(t, files{"deps/core/x.c": code, "deps/patches/1.patch": "+++ b/deps/core/x.c\n"}).Copies[0].Patches; got != "deps/patches/*.patch" {
		t.Errorf("a patch of its file gives %q", got)
	}
}

func TestFindsTheReasonForOurChanges(t *testing.T) {
	t.Parallel()
	const readme, chromium, head = "deps/README.md", "deps/core/README.chromium", "## core\nUpstream: https://example.invalid/core.git\n\n"
	for _, c := range []struct{ note, text, want string }{
		{chromium, "Name: core\n\nLocal changes:\nUse our pool.\n", "Use our pool."},
		{chromium, "Name: core\n\nLocal Modifications: None.\n", ""},
		{readme, head + "Local changes:\n- x.c: use our pool.\n\nAsk Jane.\n", "x.c: use our pool."},
		{readme, head + "Patches:\n\n- x.c: use our pool.\n", "x.c: use our pool."},
		{readme, head + "It is patched to\nuse our pool. Ask Jane.\n", "It is patched to use our pool."},
		{readme, "- core: https://example.invalid/core.git, patched to use our pool.\n", "patched to use our pool."},
	} {
		if got := find(t, files{"deps/core/x.c": code, c.note: c.text}).Copies[0].Reason; got != c.want {
			t.Errorf("%q gives %q", c.text, got)
		}
	}
}
