package drift_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
)

// holding returns regular files that all have one text.
func holding(paths ...string) files {
	set := files{}
	for _, path := range paths {
		set[path] = file{"text\n", drift.Regular}
	}
	return set
}

// mirrored returns the first upstream's input, with a mirror row for each of some of our files.
func mirrored(t *testing.T, config string, theirs, ours files, rows ...string) drift.Input {
	t.Helper()
	scopes, err := drift.ParseConfig([]byte("[[upstream]]\n"+config), nil)
	if err != nil {
		t.Fatal(err)
	}
	in := drift.Input{Scope: scopes[0], Upstream: theirs.snapshot(t), Downstream: ours.snapshot(t), Baseline: baseline.New(drift.SHA1.Sum("commit", nil))}
	for _, path := range rows {
		in.Baseline = in.Baseline.With([]baseline.Row{{Path: path, Kind: baseline.Mirror, Upstream: ours[path].state(), Downstream: ours[path].state()}}, nil)
	}
	return in
}

func namesOf(paths []drift.Path) string {
	var listed []string
	for _, p := range paths {
		listed = append(listed, p.Name)
	}
	return strings.Join(listed, " ")
}

func TestAMapThatComparesNothingIsRefused(t *testing.T) {
	t.Parallel()
	const twoMaps = "[[upstream.map]]\nfrom = 'a'\n[[upstream.map]]\nfrom = 'b'\n"
	for name, c := range map[string]struct {
		config       string
		twoColumn    bool
		theirs, ours files
		rows         []string
		refuses      string
	}{
		"upstream has files for both":    {twoMaps, false, holding("a/1", "b/1"), nil, nil, ""},
		"nobody has files for one":       {twoMaps, false, holding("a/1"), holding("a/1"), nil, `from "b"`},
		"only we have, and they are red": {twoMaps, false, holding("a/1"), holding("b/1"), nil, ""},
		"only we have, under allow":      {"downstream_edits = 'allow'\n" + twoMaps, false, holding("a/1"), holding("b/1"), nil, `from "b"`},
		"ours follows theirs":            {"downstream_edits = 'allow'\n" + twoMaps, false, holding("a/1", "b/1"), holding("b/2"), nil, ""},
		"only a row, under allow":        {"downstream_edits = 'allow'\n" + twoMaps, false, holding("a/1"), holding("b/1"), []string{"b/1"}, ""},
		"two columns, and one compares":  {twoMaps, true, holding("a/1"), holding("b/1"), nil, ""},
		"two columns, and none compares": {twoMaps, true, nil, holding("a/1", "b/1"), nil, `from "a"`},
		"another upstream owns all": {"name = 'outer'\n[[upstream]]\nname = 'inner'\nbaseline = 'inner.tsv'\n[[upstream.map]]\nto = 'a'\n",
			false, holding("a/1"), holding("a/1"), nil, "that another upstream does not own"},
	} {
		in := mirrored(t, c.config, c.theirs, c.ours, c.rows...)
		in.Rivals = map[string]drift.Rival{"inner": {Upstream: holding("1").snapshot(t)}}
		if c.twoColumn {
			in.Baseline = new(baseline.Baseline)
		}
		_, err := drift.Compare(in)
		if (err != nil) != (c.refuses != "") || !strings.Contains(fmt.Sprint(err), c.refuses) {
			t.Errorf("%s: got %v, want %q", name, err, c.refuses)
		}
		in.AllowEmpty = true
		if _, err := drift.Compare(in); err != nil {
			t.Errorf("%s, where empty maps are allowed: %v", name, err)
		}
	}
}

func TestTheResultListsWhatIsNotAPlainMirror(t *testing.T) {
	t.Parallel()
	link := file{"target", drift.Symlink}
	theirs, ours := holding("a.c", "d.c", "e.c", "f.txt", "new.c"), holding("a.c", "d.c", "e.c", "f.txt", "own.c")
	theirs["b"], theirs["c"], ours["b"], ours["c"] = link, link, link, link
	config := "[[upstream.map]]\nonly_existing = true\n[[upstream.transform]]\npaths = ['*.txt']\neol = 'lf'\n"
	result, err := drift.Compare(mirrored(t, config, theirs, ours, "b", "c", "d.c", "e.c", "f.txt"))
	got := []string{namesOf(result.Paths), namesOf(result.Samples), namesOf(result.Unlisted)}
	if want := []string{"a.c own.c", "b d.c", "new.c"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("the paths, the samples and the unlisted are %q (%v), want %q", got, err, want)
	}
	if want := (drift.Counts{Paths: 7, Same: 6, DownstreamOnly: 1}); result.Counts != want {
		t.Errorf("counted %+v, want %+v", result.Counts, want)
	}
}

func TestEachListedPathKeepsItsOwnRow(t *testing.T) {
	t.Parallel()
	in := mirrored(t, "", holding("a", "b"), holding("a", "b"), "a", "b")
	var err error
	if in.Baseline, err = baseline.Parse("b.tsv", in.Baseline.Bytes()); err != nil {
		t.Fatal(err)
	}
	in.All = true
	result, err := drift.Compare(in)
	if err != nil || result.Paths[0].Row.Path != "a" || result.Paths[1].Row.Path != "b" {
		t.Errorf("got %+v, %v", result.Paths, err)
	}
}

func TestAPathThatGitRefusesIsNeverOffered(t *testing.T) {
	t.Parallel()
	theirs, ours := holding("a.c", "sub/.GIT/config"), holding("a.c")
	if _, err := drift.Compare(mirrored(t, "", theirs, ours)); err == nil || !strings.Contains(err.Error(), "git refuses to check out") {
		t.Errorf("got %v", err)
	}
	if result, err := drift.Compare(mirrored(t, "[[upstream.map]]\nonly_existing = true", theirs, ours)); err != nil || len(result.Unlisted) > 0 {
		t.Errorf("under only_existing, got %+v, %v", result.Unlisted, err)
	}
}

func TestAnInputThatCannotBeComparedSaysWhy(t *testing.T) {
	t.Parallel()
	const (
		twoUpstreams = "name = 'one'\n[[upstream]]\nname = 'two'\nbaseline = 'two.tsv'\n"
		twoFolders   = "[[upstream.map]]\nfrom = 'x'\nto = 'lib'\n[[upstream.map]]\nfrom = 'y'\nto = 'lib'\n"
	)
	theirs := holding("x/a.c", "y/a.c")
	for _, c := range []struct {
		config string
		change func(*drift.Input)
		says   string
	}{
		{twoFolders, func(*drift.Input) {}, "lib/a.c has two owners"},
		{twoUpstreams, func(in *drift.Input) { in.Rivals = map[string]drift.Rival{"two": {Upstream: in.Upstream}} }, "x/a.c has two owners"},
		{twoUpstreams, func(*drift.Input) {}, "its tree was not given"},
		{"", func(in *drift.Input) { in.Downstream.Format = drift.SHA256 }, "uses SHA-1 and the downstream SHA-256"},
		{"", func(in *drift.Input) { in.Upstream = drift.Snapshot{} }, "needs both snapshots"},
		{"", func(in *drift.Input) { in.Downstream = drift.Snapshot{} }, "needs both snapshots"},
		{"", func(in *drift.Input) { in.Scope = new(*in.Scope) }, "a scope that drift.ParseConfig returned"},
		{"[[upstream.map]]\nfrom = 'x/a.c'\nto = '.'", func(*drift.Input) {}, "to must name a file too"},
	} {
		in := mirrored(t, c.config, theirs, nil)
		c.change(&in)
		if _, err := drift.Compare(in); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("got %v, want %q", err, c.says)
		}
	}
}

func TestTheConfigAndTheBaselinesAreNeverInScope(t *testing.T) {
	t.Parallel()
	in := mirrored(t, "", holding("a.c"), holding(drift.ConfigFile, drift.DefaultBaseline, "other.tsv"))
	in.Scope.UseBaseline("other.tsv")
	result, err := drift.Compare(in)
	if want := (drift.Counts{Paths: 1, UpstreamOnly: 1}); err != nil || result.Counts != want {
		t.Errorf("compared %q, with %+v (%v)", namesOf(result.Paths), result.Counts, err)
	}
}

// watched notes what a comparison asks of a store.
type watched struct {
	drift.Store
	trees   int
	batches [][]baseline.ID
}

func (w *watched) Tree(id baseline.ID) (drift.Tree, error) {
	w.trees++
	return w.Store.Tree(id)
}

func (w *watched) Fetch(ids []baseline.ID) error {
	w.batches = append(w.batches, ids)
	return nil
}

func watch(in *drift.Input) (theirs, ours *watched) {
	theirs, ours = &watched{Store: in.Upstream.Store}, &watched{Store: in.Downstream.Store}
	in.Upstream.Store, in.Downstream.Store = theirs, ours
	return theirs, ours
}

func TestOnlyTheFoldersThatMatterAreRead(t *testing.T) {
	t.Parallel()
	all := holding("a/1", "a/2", "b/1", "c/1")
	for _, c := range []struct{ config, only, compared string }{
		{"", "a/2", "a/2"},
		{"[[upstream.map]]\ninclude = ['a/*']", "", "a/1 a/2"},
		{"[[upstream.map]]\nexclude = ['b', 'c']", "", "a/1 a/2"},
		{"[[upstream.map]]\nfrom = 'a'", "", "a/1 a/2"},
	} {
		in := mirrored(t, c.config, all, all)
		in.Only = c.only
		theirs, ours := watch(&in)
		result, err := drift.Compare(in)
		if err != nil || namesOf(result.Paths) != c.compared || theirs.trees != 2 || ours.trees != 2 {
			t.Errorf("%+v: compared %q in %d and %d trees (%v), want the root and a", c, namesOf(result.Paths), theirs.trees, ours.trees, err)
		}
	}
}
