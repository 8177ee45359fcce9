package osv

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const someCommit = "1234567890123456789012345678901234567e12"

func recordJSON(id string) string {
	return fmt.Sprintf(`{"id": %q, "modified": "2024-01-01T00:00:00Z", "affected": [{"ranges": [{"type": "GIT", "repo": "https://example.invalid/core.git",
		"events": [{"introduced": "0"}, {"fixed": %q}]}]}]}`, id, someCommit)
}

func zipped(t testing.TB, files map[string]string) string {
	t.Helper()
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for name, text := range files {
		entry, err := archive.Create(name)
		if err == nil {
			_, err = entry.Write([]byte(text))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func folderOf(t testing.TB, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// collected is a visitor's notes.
type collected struct {
	records []*Record
	faults  []string
}

func (c *collected) visitor() Visitor {
	return Visitor{
		Record:     func(record *Record, _ string) { c.records = append(c.records, record) },
		Unreadable: func(err error) { c.faults = append(c.faults, err.Error()) },
	}
}

func (c *collected) ids() string {
	var ids []string
	for _, record := range c.records {
		ids = append(ids, record.ID)
	}
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

func TestEveryShapeOfDatabaseIsRead(t *testing.T) {
	root := folderOf(t, map[string]string{
		"a.json":            "\xef\xbb\xbf" + recordJSON("A"),
		"deep/list.JSON":    "[" + recordJSON("B") + ",\n" + recordJSON("C") + "]",
		"lines.jsonl":       recordJSON("D") + "\n" + recordJSON("E") + "\n",
		"answer.json":       `{"vulns": [` + recordJSON("F") + `]}`,
		"two.yaml":          "id: G\n---\n- id: H\n  of_a_later_schema: 1\n---\n",
		"all.zip":           zipped(t, map[string]string{"I.json": recordJSON("I"), "x/J.yml": "id: J", "README": "Not a record."}),
		"utf16.json":        "\xff\xfe" + strings.Join(strings.Split(recordJSON("K"), ""), "\x00") + "\x00",
		"README.md":         "Not a record.",
		".github/build.yml": "on: push",
	})
	var got collected
	if err := Read(t.Context(), root, got.visitor()); err != nil || len(got.faults) > 0 {
		t.Fatal(err, got.faults)
	}
	if got.ids() != "A B C D E F G H I J K" {
		t.Errorf("read %s", got.ids())
	}
}

func TestYAMLKeepsIdsAndVersionsAsText(t *testing.T) {
	root := folderOf(t, map[string]string{"record": `
id: A
modified: 2024-01-01T00:00:00Z
withdrawn: 2024-02-01
details: |
  An overflow
  in the parser.
affected:
- versions: [1.10]
  ranges:
  - type: GIT
    repo: git@Example.invalid:core.git
    events:
    - introduced: 0
    - fixed: ` + someCommit})
	var got collected
	if err := Read(t.Context(), filepath.Join(root, "record"), got.visitor()); err != nil {
		t.Fatal(err)
	}
	record := got.records[0]
	want := []Range{{Git: true, Repo: "example.invalid/core", Events: []Event{{Introduced, "0"}, {Fixed, someCommit}}, Versions: []string{"1.10"}}}
	if !reflect.DeepEqual(record.Ranges, want) || record.Withdrawn.IsZero() || record.Summary != "An overflow in the parser." {
		t.Errorf("read %+v", record)
	}
}

func TestWhatIsNoRecordIsNamedWithItsLine(t *testing.T) {
	whole := zipped(t, map[string]string{"A.json": recordJSON("A")})
	for _, c := range []struct{ name, content, says string }{
		{"x.json", "{\n\"id\": \"A\",\n,\n}", "x.json:3 cannot be read as an OSV record: invalid character"},
		{"x.json", recordJSON("A")[:50], "x.json:1 cannot be read as an OSV record: unexpected EOF"},
		{"x.json", "[" + recordJSON("A"), "x.json:2 cannot be read as an OSV record: the list does not end"},
		{"x.json", "[" + recordJSON("A") + ",\n{\"summary\": \"\"}]", "x.json:3 cannot be read as an OSV record: it has no id"},
		{"x.json", `{"id": "A", "affected": "all"}`, `unexpected token "all"`},
		{"x.json", `{"id": "A", "modified": "1/2/2024"}`, `the time "1/2/2024" is not written like`},
		{"x.json", "null", "x.json:1 cannot"},
		{"x.json", " \n", "it is empty"},
		{"x.json", `{"vulns": [{"id": "A"}], "next_page_token": "more"}`, "one page of a longer answer"},
		{"x.json", `{"id": "` + strings.Repeat("A", 2*maxRecordBytes+1), "larger than 64 MiB"},
		{"x.yaml", "id: A\n  oops: [\n", "x.yaml cannot be read as an OSV record: yaml: line 2"},
		{"x.yaml", "id: A\n---\nsummary: None.\n", "x.yaml:3 cannot"},
		{"x.zip", whole[:len(whole)/2], "not a valid zip file"},
		{"x.zip", zipped(t, map[string]string{"A.json": "{"}), "x.zip/A.json:1 cannot"},
	} {
		var got collected
		err := Read(t.Context(), folderOf(t, map[string]string{c.name: c.content, "y.json": recordJSON("Y")}), got.visitor())
		if err != nil || len(got.faults) != 1 || !strings.Contains(got.faults[0], c.says) {
			t.Errorf("want %q, got %v and %q", c.says, err, got.faults)
		}
		if !strings.Contains(got.ids(), "Y") {
			t.Errorf("%s: the next file was not read", c.says)
		}
	}
}

func TestADatabaseWithoutAReadableRecordIsAnError(t *testing.T) {
	for says, path := range map[string]string{
		"has no OSV record":          folderOf(t, map[string]string{"none.json": "[]"}),
		"has no readable OSV record": folderOf(t, map[string]string{"x.json": "{}"}),
		"--osv takes":                filepath.Join(t.TempDir(), "absent"),
	} {
		if err := Read(t.Context(), path, new(collected).visitor()); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("want %q, got %v", says, err)
		}
	}
}

func TestAddressesOfOneRepositoryAreSpeltAlike(t *testing.T) {
	for _, address := range []string{"https://github.com/madler/zlib", "https://me:secret@GitHub.com/Madler/zlib.git/", "git@github.com:madler/zlib.git",
		"ssh://git@github.com:22/madler/zlib", "git://www.github.com/madler/zlib?token=x", "github.com/madler/zlib"} {
		if key := RepositoryKey(address); key != "github.com/madler/zlib" {
			t.Errorf("%s gives %s", address, key)
		}
	}
}

func TestLinksToCommits(t *testing.T) {
	for address, want := range map[string]Link{
		"https://h.invalid/o/r/commit/ABCDEF12.patch":         {"h.invalid/o/r", "abcdef12"},
		"https://h.invalid/o/r/pull/7/commits/abcdef12#diff":  {"h.invalid/o/r", "abcdef12"},
		"https://h.invalid/g/o/r/-/commit/abcdef12":           {"h.invalid/g/o/r", "abcdef12"},
		"https://h.invalid/r/+/abcdef12%5E%21/":               {"h.invalid/r", "abcdef12"},
		"https://h.invalid/r.git/commit/?h=main&id=abcdef12":  {"h.invalid/r", "abcdef12"},
		"https://h.invalid/?p=r.git;a=commitdiff;h=abcdef12":  {"h.invalid", "abcdef12"},
		"https://h.invalid/o/r/pull/1234567":                  {},
		"https://h.invalid/o/r/commits/main":                  {},
		"https://h.invalid/show_bug.cgi?id=1234567":           {},
		"https://h.invalid/o/r/compare/abcdef12...abcdef1234": {},
	} {
		parsed, err := url.Parse(address)
		if err != nil {
			t.Fatal(err)
		}
		if got, ok := commitLink(parsed); ok != (want != Link{}) || got != want {
			t.Errorf("%s gives %v, %v", address, got, ok)
		}
	}
}

func BenchmarkExport(b *testing.B) {
	files, size := map[string]string{}, 0
	for i := range 1000 {
		record := strings.Replace(recordJSON(fmt.Sprint("X-", i)), `"ranges"`, `"versions": [`+strings.Repeat(`"v1.2.3", `, 300)+`"v2"], "ranges"`, 1)
		files[fmt.Sprint(i, ".json")], size = record, size+len(record)
	}
	root := folderOf(b, map[string]string{"all.zip": zipped(b, files)})
	b.SetBytes(int64(size))
	for b.Loop() {
		if err := Read(b.Context(), root, new(collected).visitor()); err != nil {
			b.Fatal(err)
		}
	}
}
