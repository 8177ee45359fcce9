package controls_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
)

// entry is a file on both sides, with a row that fits. An empty text is an absent file.
type entry struct {
	path, theirs, ours string
	kind               baseline.Kind // Without one, there is no row.
	theirMode, ourMode object.Mode
}

func plain(path, theirs, ours string, kind baseline.Kind) entry {
	return entry{path, theirs, ours, kind, object.Regular, object.Regular}
}

var standard = []entry{plain("a.c", "a", "a", baseline.Mirror), plain("o.c", "o", "", baseline.Omitted), plain("p.c", "p", "ours", baseline.Patch)}

func input(t *testing.T, config string, twoColumn bool, entries ...entry) drift.Input {
	t.Helper()
	scopes, err := drift.ParseConfig([]byte("[[upstream]]\n"+config), nil)
	if err != nil {
		t.Fatal(err)
	}
	in := drift.Input{Scope: scopes[0], Upstream: drift.Snapshot{Format: object.SHA1}, Downstream: drift.Snapshot{Format: object.SHA1}}
	put := func(side *drift.Snapshot, path, text string, mode object.Mode) drift.File {
		edit := object.Edit{Path: path}
		if text != "" {
			edit = side.Put(path, mode, []byte(text))
		}
		if *side, err = side.With(edit); err != nil {
			t.Fatal(err)
		}
		return edit.File
	}
	if in.Baseline = baseline.New(baseline.ID{}); !twoColumn {
		in.Baseline = baseline.New(object.SHA1.Sum("commit", nil))
	}
	for _, e := range entries {
		row := baseline.Row{Path: e.path, Kind: e.kind, Reason: "Why.", Upstream: put(&in.Upstream, e.path, e.theirs, e.theirMode), Downstream: put(&in.Downstream, e.path, e.ours, e.ourMode)}
		if e.kind != "" {
			in.Baseline = in.Baseline.With([]baseline.Row{row}, nil)
		}
	}
	return in
}

// outcome has a letter for each control: red, broken or not applicable.
func outcome(t *testing.T, compare controls.Comparator, in drift.Input) string {
	t.Helper()
	result, err := compare(in)
	if err != nil {
		t.Fatal(err)
	}
	standard, err := controls.Run(compare, in, result)
	if err != nil {
		t.Fatal(err)
	}
	everyPath, err := controls.Exhaustive(compare, in)
	if err != nil {
		t.Fatal(err)
	}
	letters := func(list []controls.Control) (text string) {
		for _, control := range list {
			text += string(control.Result[:1])
		}
		return text
	}
	return strings.TrimSpace(letters(standard) + " " + letters(everyPath))
}

// spoiled is the real comparison, after which spoil rewrites each path.
func spoiled(spoil func(*drift.Path)) controls.Comparator {
	return func(in drift.Input) (drift.Result, error) {
		in.All = true
		result, err := drift.Compare(in)
		for i := range result.Paths {
			spoil(&result.Paths[i])
		}
		return result, err
	}
}

func blindWhere(blind func(*drift.Path) bool) controls.Comparator {
	return spoiled(func(p *drift.Path) {
		if blind(p) {
			p.Finding, p.Severity = "", ""
		}
	})
}

func TestEachBrokenComparatorIsCaught(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		compare controls.Comparator
		want    string
	}{
		"sound":             {drift.Compare, "rrrrrrr rrr"},
		"sees nothing":      {func(drift.Input) (drift.Result, error) { return drift.Result{}, nil }, "bbbbbbb"},
		"always green":      {blindWhere(func(*drift.Path) bool { return true }), "bbbbbbb bbb"},
		"always red":        {spoiled(func(p *drift.Path) { p.Finding, p.Severity = drift.UpstreamChanged, drift.Error }), "bbbbbbb bbb"},
		"only warns":        {spoiled(func(p *drift.Path) { p.Severity = drift.Warning }), "bbbbbbb bbb"},
		"ignores modes":     {blindWhere(func(p *drift.Path) bool { return p.Upstream.Blob == p.Downstream.Blob }), "rrrrrbr rrr"},
		"ignores deletions": {blindWhere(func(p *drift.Path) bool { return !p.Upstream.Exists() }), "rrrrbrr rrr"},
		"ignores additions": {blindWhere(func(p *drift.Path) bool { return p.Row == nil }), "rrrbrrr rrr"},
		"ignores our edits": {blindWhere(func(p *drift.Path) bool { return !p.Behind() }), "rrrrrrb rrr"},
		"excuses for ever":  {blindWhere(func(p *drift.Path) bool { return p.Recorded().Kind != baseline.Mirror }), "brbrrrr rbb"},
		"skips one path":    {blindWhere(func(p *drift.Path) bool { return p.Name == "p.c" }), "rrrrrrr rrb"},
	} {
		if got := outcome(t, c.compare, input(t, "", false, standard...)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestControlsFitTheSetUp(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		config    string
		twoColumn bool
		entries   []entry
		want      string
	}{
		"nothing diverges":       {"", false, standard[:1], "rrrrrrr r"},
		"nothing is mirrored":    {"", false, standard[1:], "rrrrrrr rr"},
		"every path is red":      {"watch = ['a.c']", false, []entry{plain("a.c", "a", "b", "")}, "rrrrrrrr r"},
		"only a symlink":         {"", false, []entry{{"l", "a", "a", baseline.Mirror, object.Symlink, object.Symlink}}, "rrrrrrr r"},
		"only a submodule":       {"", false, []entry{{"s", "a", "a", baseline.Mirror, object.Submodule, object.Submodule}}, "rrrrrrr r"},
		"one file":               {"[[upstream.map]]\nfrom = 'a.c'", false, standard[:1], "rrrrrrr r"},
		"edits are allowed":      {"downstream_edits = 'allow'", false, standard, "rrrrrrn rrr"},
		"only existing files":    {"[[upstream.map]]\nonly_existing = true", false, standard, "rrrnrrr rrr"},
		"two columns":            {"", true, standard, "rrrrnnn rrr"},
		"two columns and a mode": {"", true, []entry{{"a.sh", "a", "a", baseline.Mirror, object.Regular, object.Executable}}, "rrrrnnn r"},
		"watch is out of scope":  {"watch = ['b.c']", false, standard[:1], "rrrrrrrb r"},
		"a transform hides all":  {"[[upstream.transform]]\nregex = '(?s).+'\nwith = 'a'", false, standard[:1], "rbrrrrr b"},
	} {
		if got := outcome(t, drift.Compare, input(t, c.config, c.twoColumn, slices.Clone(c.entries)...)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
