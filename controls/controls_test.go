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
	in := drift.Input{Scope: scopes[0], Today: "2030-03-01", Upstream: drift.Snapshot{Format: object.SHA1}, Downstream: drift.Snapshot{Format: object.SHA1}}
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

// misreading is the real comparison of rows that misread has changed.
func misreading(misread func(*baseline.Row)) controls.Comparator {
	return func(in drift.Input) (drift.Result, error) {
		var rows []baseline.Row
		for row := range in.Baseline.Rows("") {
			rows = append(rows, *row)
			misread(&rows[len(rows)-1])
		}
		in.Baseline = in.Baseline.With(rows, nil)
		return drift.Compare(in)
	}
}

// on is the real comparison on another day than it was asked for.
func on(day string) controls.Comparator {
	return func(in drift.Input) (drift.Result, error) {
		in.Today = day
		return drift.Compare(in)
	}
}

func TestEachBrokenComparatorIsCaught(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		compare controls.Comparator
		want    string
	}{
		"sound":               {drift.Compare, "rrrrrrrrrr rrr"},
		"sees nothing":        {func(drift.Input) (drift.Result, error) { return drift.Result{}, nil }, "bbbbbbbbbb"},
		"always green":        {blindWhere(func(*drift.Path) bool { return true }), "bbbbbbbbbb bbb"},
		"always red":          {spoiled(func(p *drift.Path) { p.Finding, p.Severity = drift.UpstreamChanged, drift.Error }), "bbbbbbbbbb bbb"},
		"only warns":          {spoiled(func(p *drift.Path) { p.Severity = drift.Warning }), "bbbbbbbbbb bbb"},
		"ignores modes":       {blindWhere(func(p *drift.Path) bool { return p.Upstream.Blob == p.Downstream.Blob }), "rrrrrbrrrr rrr"},
		"ignores deletions":   {blindWhere(func(p *drift.Path) bool { return !p.Upstream.Exists() }), "rrrrbrrrrr rrr"},
		"ignores additions":   {blindWhere(func(p *drift.Path) bool { return p.Row == nil }), "rrrbrrrrrr rrr"},
		"ignores our edits":   {blindWhere(func(p *drift.Path) bool { return !p.Behind() }), "rrrrrrbbbb rrr"},
		"excuses for ever":    {blindWhere(func(p *drift.Path) bool { return p.Recorded().Kind != baseline.Mirror }), "brbrrrrbbb rbb"},
		"ignores keeps=":      {misreading(func(row *baseline.Row) { row.Keeps = "" }), "rrrrrrrbrr rrr"},
		"needs no reason":     {misreading(func(row *baseline.Row) { row.Reason = "Any." }), "rrrrrrrrbr rrr"},
		"ignores until=":      {misreading(func(row *baseline.Row) { row.Deferral.Until = "9999-12-31" }), "rrrrrrrrrb rrr"},
		"gives a day's grace": {on("2030-02-28"), "rrrrrrrrrb rrr"},
		"ends a day early":    {on("2030-03-02"), "rrrrrrrrrb rrr"},
		"skips one path":      {blindWhere(func(p *drift.Path) bool { return p.Name == "p.c" }), "rrrrrrrrrr rrb"},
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
		"nothing diverges":             {"", false, standard[:1], "rrrrrrrrrr r"},
		"nothing is mirrored":          {"", false, standard[1:], "rrrrrrrrrr rr"},
		"every path is red":            {"watch = ['a.c']", false, []entry{plain("a.c", "a", "b", "")}, "rrrrrrrrrrr r"},
		"only a symlink":               {"", false, []entry{{"l", "a", "a", baseline.Mirror, object.Symlink, object.Symlink}}, "rrrrrrrrrr r"},
		"only a submodule":             {"", false, []entry{{"s", "a", "a", baseline.Mirror, object.Submodule, object.Submodule}}, "rrrrrrrrrr r"},
		"one file":                     {"[[upstream.map]]\nfrom = 'a.c'", false, standard[:1], "rrrrrrrrrr r"},
		"edits are allowed":            {"downstream_edits = 'allow'", false, standard, "rrrrrrnrnr rrr"},
		"only existing files":          {"[[upstream.map]]\nonly_existing = true", false, standard, "rrrnrrrrrr rrr"},
		"two columns":                  {"", true, standard, "rrrrnnnnnn rrr"},
		"two columns and a mode":       {"", true, []entry{{"a.sh", "a", "a", baseline.Mirror, object.Regular, object.Executable}}, "rrrrnnnnnn r"},
		"all is red under a transform": {"[[upstream.transform]]\nprepend = 'x'", false, []entry{plain("a.c", "a", "b", "")}, "rrrrrrrrrr r"},
		"watch is out of scope":        {"watch = ['b.c']", false, standard[:1], "rrrrrrrbrrr r"},
		"a transform hides all":        {"[[upstream.transform]]\nregex = '(?s).+'\nwith = 'z'", false, []entry{plain("a.c", "a", "z", baseline.Mirror)}, "rbrrrrrrrr b"},
	} {
		if got := outcome(t, drift.Compare, input(t, c.config, c.twoColumn, slices.Clone(c.entries)...)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestControlsKeepTheirNumbersAndNeedNoDate(t *testing.T) {
	t.Parallel()
	in := input(t, "watch = ['a.c', 'p.c']", false, standard...)
	in.Today = ""
	result, err := drift.Compare(in)
	if err != nil {
		t.Fatal(err)
	}
	ran, err := controls.Run(drift.Compare, in, result)
	var red []string
	for _, control := range ran {
		if control.Result == controls.Red {
			red = append(red, control.Name)
		}
	}
	want := "baseline-row upstream-edit upstream-edit-diverged upstream-add upstream-delete upstream-mode downstream-edit " +
		"watch watch lost-keeps missing-reason expired-deferral"
	if got := strings.Join(red, " "); err != nil || got != want {
		t.Errorf("red were %q (%v)", got, err)
	}
}

// A scratch victim would not show that the user's own rows can go red.
func TestControlsPreferRealVictims(t *testing.T) {
	t.Parallel()
	in := input(t, "watch = ['p.c']", false, plain("a.c", "a", "red", ""), plain("m.c", "m", "m", baseline.Mirror), standard[2])
	blindToOurReason := blindWhere(func(p *drift.Path) bool { return p.Recorded().Reason == "Why." })
	if got, want := outcome(t, blindToOurReason, in), "bbbrbbbbrrr bbr"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	result, err := drift.Compare(in)
	if err != nil {
		t.Fatal(err)
	}
	ran, err := controls.Run(drift.Compare, in, result)
	if err != nil || ran[0].Path != "p.c" || ran[1].Path != "m.c" || ran[3].Path != "m-driftgate-control.c" {
		t.Errorf("got %+v, %v", ran, err)
	}
}

func TestExhaustiveReachesEveryCopyOfOneFile(t *testing.T) {
	t.Parallel()
	const twice = "[[upstream.map]]\nfrom = 'a.c'\nto = 'one.c'\n[[upstream.map]]\nfrom = 'a.c'\nto = 'two.c'"
	ran, err := controls.Exhaustive(drift.Compare, input(t, twice, false, plain("a.c", "a", "", "")))
	var red []string
	for _, control := range ran {
		if control.Result == controls.Red {
			red = append(red, control.Path)
		}
	}
	if err != nil || !slices.Equal(red, []string{"one.c", "two.c"}) {
		t.Errorf("got %+v, %v", ran, err)
	}
}
