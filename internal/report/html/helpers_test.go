package html

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func pageOf(t *testing.T, options workspace.Options) (string, error) {
	t.Helper()
	w, err := workspace.Open(t.Context(), options)
	must(t, err)
	defer w.Close()
	var page strings.Builder
	taken, err := inspect.TakeInventory(w)
	if err != nil {
		must(t, WriteNotRun(&page, err))
		return page.String(), err
	}
	taken.AddCommits(w, nil)
	err = Write(&page, Report{Inventory: taken, Repository: "acme/app"})
	return page.String(), err
}

func listingOf(t *testing.T, page string) (list listing) {
	t.Helper()
	_, data, _ := strings.Cut(page, `id="data">`)
	data, _, _ = strings.Cut(data, "</script>")
	must(t, json.Unmarshal([]byte(data), &list))
	return list
}

// vendored is an upstream's tree and our copy of it at the same paths, as they were recorded.
type vendored struct {
	theirs, ours gittest.Files
	reasons      map[string]string
}

// imported commits files without a working tree, which is much quicker for thousands of them.
func imported(repo *gittest.Repo, files gittest.Files, parent string) string {
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter Test <test@example.invalid> 1700000000 +0000\ndata 0\n")
	if parent != "" {
		stream.WriteString("from " + parent + "\n")
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", quote.Always(path), len(files[path]), files[path])
	}
	repo.Feed(stream.String(), "fast-import", "--quiet")
	return repo.Git("rev-parse", "main")
}

// page records the copy, lets each side make its later edits, and returns the page.
func (v vendored) page(t *testing.T, theirEdits, ourEdits gittest.Files) string {
	t.Helper()
	up, down := gittest.New(t, "--bare"), gittest.New(t, "--bare")
	pin := imported(up, v.theirs, "")
	imported(up, theirEdits, pin)
	stored := func(content string) baseline.File {
		return baseline.File{Blob: object.SHA1.Sum("blob", []byte(content)), Mode: object.Regular}
	}
	var rows []baseline.Row
	for path, content := range v.theirs {
		row := baseline.Row{Path: path, Upstream: stored(content), Downstream: stored(v.ours[path]), Kind: baseline.Mirror, Reason: v.reasons[path]}
		if _, held := v.ours[path]; !held {
			row.Kind, row.Downstream = baseline.Omitted, baseline.File{}
		} else if row.Reason != "" {
			row.Kind = baseline.Patch
		} else if row.Upstream != row.Downstream {
			row.Kind = baseline.Unreviewed
		}
		rows = append(rows, row)
	}
	pinID, _ := object.ParseID(pin)
	files := maps.Clone(v.ours)
	maps.Copy(files, ourEdits)
	files["drift-baseline.tsv"] = string(baseline.New(pinID).With(rows, nil).Bytes())
	files["driftgate.toml"] = "[[upstream]]\nname = 'kestrel'\nurl = 'https://git.example.org/kestrel/kestrel'\nref = 'main'\n"
	imported(down, files, "")
	src, err := git.Open(t.Context(), up.Dir, &git.TreeCache{})
	must(t, err)
	defer src.Close()
	page, err := pageOf(t, workspace.Options{Dir: down.Dir, Connect: func(string) (source.Source, error) { return source.Local(src), nil }})
	must(t, err)
	return page
}

// projectPage returns the page of a made-up project with 100 × scale + 3 files. Three drift, and a few diverge.
func projectPage(t *testing.T, scale int) string {
	t.Helper()
	v := vendored{gittest.Files{}, gittest.Files{}, map[string]string{}}
	folders := map[string]int{"codec": 24, "net": 18, "tests": 16, "storage": 14, "crypto": 10, "platform": 8, "include": 6, "tools": 4}
	for folder, share := range folders {
		for i := range share * scale {
			path := fmt.Sprintf("%s/%s/unit%d.c", folder, []string{"core", "io", "util"}[i%3], i)
			v.theirs[path], v.ours[path] = "// "+path+"\n", "// "+path+"\n"
			switch {
			case folder == "tools" && i%2 == 0:
				delete(v.ours, path)
				v.reasons[path] = "We build with our own tools."
			case folder == "platform" && i%4 == 0, folder == "storage" && i%14 == 0:
				v.ours[path] += "#include \"arena.h\"\n"
				v.reasons[path] = "Allocates from our arena."
			}
		}
	}
	const frame = "int read_frame(struct conn *c, size_t len)\n{\n%s\treturn fill(c, len);\n}\n"
	for _, path := range []string{"codec/frame.c", "net/dial.c", "net/retry.c"} {
		v.theirs[path], v.ours[path] = fmt.Sprintf(frame, ""), fmt.Sprintf(frame, "")
	}
	v.ours["crypto/io/unit1.c"] += "// Why?\n"
	fixed := fmt.Sprintf(frame, "\tif (len > MAX_FRAME)\n\t\treturn -EMSGSIZE;\n")
	return v.page(t, gittest.Files{"codec/frame.c": fixed, "net/dial.c": fixed}, gittest.Files{"net/retry.c": "// Ours now.\n"})
}
