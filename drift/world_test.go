package drift_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
)

const today = "2030-06-15"

// file is a file by its content. The zero file is an absent one.
type file struct {
	text string
	mode object.Mode
}

func (f file) state() drift.File {
	if f.mode == 0 {
		return drift.File{}
	}
	return drift.File{Blob: object.SHA1.Sum("blob", []byte(f.text)), Mode: f.mode}
}

type files map[string]file

// put keeps the set a tree: a file and a folder cannot share a name.
func (set files) put(path string, f file) {
	maps.DeleteFunc(set, func(other string, _ file) bool { return object.Within(other, path) || object.Within(path, other) })
	if f.mode != 0 {
		set[path] = f
	}
}

func (set files) snapshot(t *testing.T) drift.Snapshot {
	t.Helper()
	snapshot := drift.Snapshot{Format: object.SHA1}
	var edits []object.Edit
	for path, f := range set {
		edits = append(edits, snapshot.Put(path, f.mode, []byte(f.text)))
	}
	snapshot, err := snapshot.With(edits...)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

// project is an upstream with its part of the config, and its baseline.
type project struct {
	name                        string
	maps                        []drift.Map
	allow, twoColumn, transform bool
	files                       files
	rows                        map[string]baseline.Row
}

// world is a small downstream with its upstreams, in which the rule's cases meet often.
type world struct {
	projects []*project
	ours     files
}

var (
	// The names sort around the slash, and some are both a file and a folder.
	names = []string{"a.c", "b.h", "d", "d.c", "d/a.c", "d-/a.c", "d/e/f.c", "é\t\"#\xff.c", drift.ConfigFile}
	texts = []string{"int old;\n", "int new;\n", "// Ours.\nint new;\n", "int new; \r\n", "int kept;\n", "\x00old"}
	modes = []object.Mode{object.Regular, object.Regular, object.Regular, object.Regular, object.Executable, object.Symlink, object.Submodule}
	kinds = []baseline.Kind{"mirror", "patch", "header", "whitespace", "omitted", "local", "deferred", "unreviewed"}

	places = [][2]string{{"", ""}, {"", "lib"}, {"src", "lib"}, {"src", "lib"}, {"src/d", "lib/d"}, {"src", "lib/d"}, {"src", "copy"}, {"src/a.c", "lib/one.c"}}
	globs  = [][]string{nil, nil, nil, nil, {"*.c"}, {"**/*.c"}, {"d"}, {"a.c", "d/e"}, {"{d/e,d-}/*"}}
)

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, from []T) T { return from[d.IntN(len(from))] }

func (d dice) file() file {
	if d.oneIn(5) {
		return file{}
	}
	return file{pick(d, texts), pick(d, modes)}
}

func newWorld(seed uint64) *world {
	d := dice{rand.New(rand.NewPCG(seed, 0))}
	w := &world{ours: files{}}
	for _, name := range []string{"one", "two"}[:1+d.IntN(2)] {
		p := &project{name: name, allow: d.oneIn(3), twoColumn: d.oneIn(4), transform: d.oneIn(3), files: files{}, rows: map[string]baseline.Row{}}
		for range 1 + d.IntN(8) {
			p.files.put(pick(d, []string{"src/", "src/", ""})+pick(d, names), d.file())
		}
		for range 1 + d.IntN(2) {
			place := pick(d, places)
			p.maps = append(p.maps, drift.Map{From: place[0], To: place[1], Include: pick(d, globs), Exclude: pick(d, globs[:5+d.IntN(4)]), OnlyExisting: d.oneIn(4)})
			w.copyFiles(d, p, place[0], place[1])
		}
		w.projects = append(w.projects, p)
	}
	return w
}

// copyFiles copies and records what a map reaches, and spoils some of it.
func (w *world) copyFiles(d dice, p *project, from, to string) {
	for _, source := range append(slices.Sorted(maps.Keys(p.files)), object.Join(from, pick(d, names))) {
		rest, below := object.Below(source, from)
		if !below {
			continue
		}
		path := object.Join(to, rest)
		theirs, ours, kind := p.files[source], p.expected(path, p.files[source]), baseline.Mirror
		if d.oneIn(2) {
			ours, kind = d.file(), pick(d, kinds)
		}
		w.ours.put(path, ours)
		if d.oneIn(8) {
			theirs = d.file()
		}
		if d.oneIn(8) {
			ours = d.file()
		}
		row := baseline.Row{Path: path, Upstream: theirs.state(), Downstream: ours.state(), Kind: kind, Reason: pick(d, []string{"", "Why.", "Why.", "Why."})}
		switch {
		case p.twoColumn:
			row = baseline.Row{Path: path, Upstream: row.Upstream, Downstream: row.Upstream, Kind: baseline.Mirror}
		case kind == baseline.Deferred:
			row.Deferral.Until = pick(d, []string{"2030-06-14", today})
		case kind == baseline.Patch:
			row.Keeps = pick(d, []string{"", "new"})
		}
		if !d.oneIn(6) {
			p.rows[path] = row
		}
	}
}

func (w *world) config() string {
	list := func(patterns []string) string { return strings.ReplaceAll(fmt.Sprintf("%q", patterns), " ", ", ") }
	var text strings.Builder
	for _, p := range w.projects {
		fmt.Fprintf(&text, "[[upstream]]\nname = %q\nbaseline = '%[1]s.tsv'\n", p.name)
		if p.allow {
			text.WriteString("downstream_edits = 'allow'\n")
		}
		for _, m := range p.maps {
			fmt.Fprintf(&text, "[[upstream.map]]\nfrom = './%s'\nto = './%s'\ninclude = %s\nexclude = %s\nonly_existing = %t\n", m.From, m.To, list(m.Include), list(m.Exclude), m.OnlyExisting)
		}
		if p.transform {
			text.WriteString("[[upstream.transform]]\npaths = ['**/*.c']\nreplace = 'old'\nwith = 'new'\n")
		}
	}
	return text.String()
}

func (p *project) baseline() *baseline.Baseline {
	var pin baseline.ID
	if !p.twoColumn {
		pin = object.SHA1.Sum("commit", nil)
	}
	return baseline.New(pin).With(slices.Collect(maps.Values(p.rows)), nil)
}

func (w *world) input(t *testing.T, index int) drift.Input {
	t.Helper()
	scopes, err := drift.ParseConfig([]byte(w.config()), nil)
	if err != nil {
		t.Fatal(err)
	}
	p := w.projects[index]
	in := drift.Input{Scope: scopes[index], Upstream: p.files.snapshot(t), Downstream: w.ours.snapshot(t), Baseline: p.baseline(), Today: today, Rivals: map[string]drift.Rival{}}
	if !p.twoColumn {
		in.Baseline = in.Baseline.WithHead(in.Baseline.Pin(), in.Scope.Digest())
	}
	// Only what Rivals asks for is given, as in a check of one upstream.
	baselines, trees := in.Scope.Rivals()
	for _, other := range w.projects {
		var rival drift.Rival
		if slices.Contains(baselines, other.name) {
			rival.Baseline = other.baseline()
		}
		if slices.Contains(trees, other.name) {
			rival.Upstream = other.files.snapshot(t)
		}
		in.Rivals[other.name] = rival
	}
	return in
}
