package vendoring_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/vendoring"
)

const commit = "1111111111111111111111111111111111111111"

var records = map[string]string{
	"a/.gitrepo":   "; Do not edit.\n[subrepo]\n\tremote = ../up\n\tbranch = main\n\tcommit = " + commit + "\n",
	".braids.json": "{\n\"config_version\": 1,\n\"mirrors\": {\"b\": {\"url\": \"../café\", \"tag\": \"v1\", \"path\": \"src\"}}\n}\n",
	"c/vendir.yml": `directories:
- path: v
  contents:
  - path: git
    git: {url: ../up, ref: origin/main}
    includePaths: [src/*.c, docs/*]
    legalPaths: []
    newRootPath: src
  - {path: http, http: {url: a.tar, sha256: abc}}
  - {path: mine, manual: {}}
  - {path: range, git: {url: ../up, refSelection: {semver: {constraints: ">1"}}}}
  - {path: same, directory: {path: ../shared}}
`,
	"c/vendir.lock.yml": "directories:\n- path: v\n  contents:\n  - {path: git, git: {sha: '" + commit + "'}}\n",
	"dfetch.yaml": `manifest:
  remotes:
  - {name: far, url-base: /far}
  - {name: near, url-base: .., default: true}
  projects:
  - {name: d, repo-path: up, src: src/*.h, branch: main, patch: ours.patch}
  - {name: e, dst: f, remote: far, repo-path: up, revision: '` + commit + `', ignore: [test]}
`,
	"d/.dfetch_data.yaml": "dfetch:\n  tag: v2\n",
}

func treeOf(t *testing.T, files map[string]string) object.Snapshot {
	t.Helper()
	tree := object.Snapshot{Format: object.SHA1}
	var edits []object.Edit
	for path, content := range files {
		edits = append(edits, tree.Put(path, object.Regular, []byte(content)))
	}
	tree, err := tree.With(edits...)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func read(t *testing.T, files map[string]string, messages ...string) []vendoring.Entry {
	t.Helper()
	entries, err := vendoring.Read(treeOf(t, files), messages)
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestRecordsAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const vendir, note = "c/vendir.yml", ".dfetch_data.yaml"
	want := []vendoring.Entry{
		{Tool: "git-subrepo", Record: "a/.gitrepo", Map: drift.Map{To: "a", Exclude: []string{".gitrepo"}}, URL: "../up", Ref: "main", Origin: commit},
		{Tool: "Braid", Record: ".braids.json", Map: drift.Map{From: "src", To: "b"}, URL: "../café", Ref: "v1", Origin: "v1"},
		{Tool: "vendir", Record: vendir, Map: drift.Map{From: "src", To: "c/v/git", Include: []string{"*.c"}}, URL: "../up", Ref: "main", Origin: commit},
		{Tool: "vendir", Record: vendir, Map: drift.Map{To: "c/v/http"}, Archive: "a.tar", Origin: "abc"},
		{Tool: "vendir", Record: vendir, Map: drift.Map{To: "c/v/range"}, URL: "../up", Tags: ">1"},
		{Tool: "vendir", Record: vendir, Map: drift.Map{From: "shared", To: "c/v/same"}, SameRepository: true},
		{Tool: "dfetch", Record: "dfetch.yaml", Map: drift.Map{From: "src", To: "d", Include: []string{"*.h"}, Exclude: []string{note}}, URL: "../up", Ref: "main", Origin: "v2", Patches: []string{"ours.patch"}},
		{Tool: "dfetch", Record: "dfetch.yaml", Map: drift.Map{To: "f", Exclude: []string{note, "test"}}, URL: "/far/up", Origin: commit},
	}
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return encoded
		}
	}
	for name, save := range map[string]func(string) string{
		"clean": strings.Clone, "CRLF": strings.NewReplacer("\n", "\r\n").Replace, "CR": strings.NewReplacer("\n", "\r").Replace,
		"byte-order mark": func(text string) string { return "\ufeff" + text }, "no final newline": strings.TrimSpace,
		"UTF-16 LE": utf16(unicode.LittleEndian), "UTF-16 BE": utf16(unicode.BigEndian),
	} {
		saved := map[string]string{}
		for path, text := range records {
			saved[path] = save(text)
		}
		got := read(t, saved)
		for i := range got {
			got[i].Legal = nil // The scripts of import test what they are for.
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: read\n%+v\nwant\n%+v", name, got, want)
		}
	}
}

func TestTheLatestSubtreeOfAFolderThatIsStillThere(t *testing.T) {
	t.Parallel()
	message := func(folder, split string) string {
		return fmt.Sprintf("Add it\r\n\r\ngit-subtree-dir: %s\r\ngit-subtree-split: %s\r\n", folder, split)
	}
	got := read(t, map[string]string{"t/a.c": "a"}, "No trailer", message("t/", "new"), message("gone", "x"), message("t", "old"))
	if want := []vendoring.Entry{{Tool: vendoring.Subtree, Map: drift.Map{To: "t"}, Origin: "new"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("read %+v", got)
	}
}

func TestWhatCannotBeImportedSaysWhy(t *testing.T) {
	t.Parallel()
	const content = "directories: [{path: v, contents: [{path: a, %s}]}]"
	for _, c := range []struct{ path, text, says string }{
		{".braids.json", "{\r\n\"mirrors\": ]", ".braids.json:2 cannot be read"},
		{".braids.json", "{\"mirrors\":\n{\"a\": {\"url\": 3}}}", ".braids.json:2 cannot be read (this value has another shape"},
		{"a/.gitrepo", "[subrepo]\n<<<<<<< HEAD\nremote = u", "a/.gitrepo:2 cannot be read (a merge conflict"},
		{"a/.gitrepo", "remote = none ; not pushed yet", "names no URL"},
		{"dfetch.yaml", "manifest:\n  version:\u00a00\n  projects: []", "no-break spaces"},
		{".braids.json", `{"../a": {"url": "u"}}`, "outside the repository"},
		{"a/.gitrepo", "remote = none", "names no URL"},
		{"a/.gitrepo", "\xff\xfea", "a/.gitrepo:1: the file is damaged UTF-16"},
		{"vendir.yml", "a: b\ndirectories: 7", "vendir.yml:2 cannot be read (this value has another shape"},
		{"vendir.yml", fmt.Sprintf(content, "helmChart: {}"), "helmChart"},
		{"vendir.yml", fmt.Sprintf(content, "http: {url: u.zip, disableUnpack: true}"), "a single download"},
		{"dfetch.yaml", "manifest: {projects: [{name: a, url: u, vcs: svn}]}", "Subversion"},
		{"dfetch.yaml", "manifest: {projects: [{name: a, url: 'svn://example.org/a'}]}", "Subversion"},
	} {
		if got := read(t, map[string]string{c.path: c.text}); len(got) != 1 || !strings.Contains(got[0].Problem, c.says) {
			t.Errorf("%q: read %+v, want %q", c.text, got, c.says)
		}
	}
}

// No record, however damaged, may stop the others or lead out of the repository.
func FuzzRead(f *testing.F) {
	paths := slices.Sorted(maps.Keys(records))
	for i, path := range paths {
		f.Add(uint8(i), records[path], "git-subtree-dir: a\n")
	}
	f.Fuzz(func(t *testing.T, which uint8, text, message string) {
		files := maps.Clone(records)
		files[paths[int(which)%len(paths)]], files["sound/.gitrepo"] = text, records["a/.gitrepo"]
		entries := read(t, files, message)
		if !slices.ContainsFunc(entries, func(e vendoring.Entry) bool { return e.Record == "sound/.gitrepo" && e.Problem == "" }) {
			t.Errorf("the sound record is not among %+v", entries)
		}
		for _, e := range entries {
			hasSource := e.URL+e.Archive != "" || e.SameRepository || e.Tool == vendoring.Subtree
			isInside := e.To == "." || object.ValidPath(e.To)
			if isSound := hasSource && isInside; !isSound && e.Problem == "" {
				t.Errorf("accepted %+v", e)
			}
		}
	})
}

func TestVendirsFiltersBelowANewRoot(t *testing.T) {
	t.Parallel()
	for pattern, want := range map[string][]string{
		"a/b/*.c": {"*.c"}, "./a/b/x/**": {"x/**"}, "a/**/*.c": {"**/*.c"}, "*/{b,c}/*.h": {"*.h"}, "**/b/*.c": {"*.c", "**/b/*.c"},
		"a/**": {"**"}, "a/c/*.c": nil, "a/b": nil, "*.md": nil,
	} {
		config := fmt.Sprintf("directories: [{path: v, contents: [{path: x, git: {url: u}, newRootPath: a/b, excludePaths: [%q]}]}]", pattern)
		if got := read(t, map[string]string{"vendir.yml": config})[0].Exclude; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func TestDfetchsAddresses(t *testing.T) {
	t.Parallel()
	for project, want := range map[string]string{
		"repo-path: org/x": "git@example.org:org/x", "url: https://example.org/x, repo-path: org/x": "https://example.org/x",
	} {
		manifest := "manifest: {remotes: [{name: r, url-base: git@example.org}], projects: [{name: x, " + project + "}]}"
		if got := read(t, map[string]string{"dfetch.yaml": manifest})[0].URL; got != want {
			t.Errorf("%s: got %s, want %s", project, got, want)
		}
	}
}
