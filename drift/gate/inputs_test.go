package gate_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/repin"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/mirror"
)

// soundInput has one patched file, and passes.
func soundInput(t *testing.T) (drift.Input, drift.Path) {
	t.Helper()
	scopes, err := drift.ParseConfig([]byte("[[upstream]]\n[[upstream.transform]]\neol = 'lf'\n"), nil)
	if err != nil {
		t.Fatal(err)
	}
	holding := func(text string) (drift.Snapshot, drift.File) {
		empty := drift.Snapshot{Format: drift.SHA1}
		edit := empty.Put("a.c", drift.Regular, []byte(text))
		tree, err := empty.With(edit)
		if err != nil {
			t.Fatal(err)
		}
		return tree, edit.File
	}
	in := drift.Input{Scope: scopes[0], Commit: drift.SHA1.Sum("commit", nil)}
	row := baseline.Row{Path: "a.c", Kind: baseline.Patch, Reason: "Why."}
	in.Upstream, row.Upstream = holding("theirs\n")
	in.Downstream, row.Downstream = holding("ours\n")
	in.Baseline = baseline.New(in.Commit).With([]baseline.Row{row}, nil)
	judged, compared := gate.Judge(in)
	if judged.Verdict != gate.Pass {
		t.Fatalf("%+v", judged)
	}
	return in, compared.Paths[0]
}

// flaws are what a caller can leave out of an input, or write as a literal.
var flaws = map[string]func(*drift.Input){
	"nothing at all":   func(in *drift.Input) { *in = drift.Input{} },
	"no scope":         func(in *drift.Input) { in.Scope = nil },
	"a literal scope":  func(in *drift.Input) { in.Scope = &drift.Scope{Upstream: in.Scope.Upstream} },
	"a copied scope":   func(in *drift.Input) { in.Scope = new(*in.Scope) },
	"no baseline":      func(in *drift.Input) { in.Baseline = nil },
	"no upstream":      func(in *drift.Input) { in.Upstream = drift.Snapshot{} },
	"no downstream":    func(in *drift.Input) { in.Downstream = drift.Snapshot{} },
	"no snapshots":     func(in *drift.Input) { in.Upstream, in.Downstream = drift.Snapshot{}, drift.Snapshot{} },
	"no stores":        func(in *drift.Input) { in.Upstream.Store, in.Downstream.Store = nil, nil },
	"a made-up format": func(in *drift.Input) { in.Upstream.Format, in.Downstream.Format = 7, 7 },
}

func errorOf[T any](_ T, err error) error { return err }

func TestAFlawedInputIsAnError(t *testing.T) {
	sound, path := soundInput(t)
	entries := map[string]func(drift.Input) error{
		"Compare":    func(in drift.Input) error { return errorOf(drift.Compare(in)) },
		"Judge":      func(in drift.Input) error { judged, _ := gate.Judge(in); return judged.Err },
		"Exhaustive": func(in drift.Input) error { return errorOf(controls.Exhaustive(drift.Compare, in)) },
		"Run": func(in drift.Input) error {
			return errorOf(controls.Run(drift.Compare, in, drift.Result{Paths: []drift.Path{path}}))
		},
		"Adopt":   func(in drift.Input) error { in.Baseline = nil; return errorOf(repin.Plan(in, nil)) },
		"Upgrade": func(in drift.Input) error { return errorOf(repin.Upgrade(in)) },
		"Record":  func(in drift.Input) error { return errorOf(mirror.Record(in, mirror.Request{})) },
		"Refresh": func(in drift.Input) error { return errorOf(mirror.Refresh(in, mirror.Move{})) },
		"Sync":    func(in drift.Input) error { return errorOf(mirror.Sync(in, mirror.Move{}, mirror.Choices{})) },
		"Repin":   func(in drift.Input) error { return errorOf(repin.Plan(in, nil)) },
		"Review":  func(in drift.Input) error { return errorOf(review.Compare(in, &sound)) },
	}
	for flaw, spoil := range flaws {
		for entry, call := range entries {
			makesItsOwn := entry == "Adopt" || entry == "Repin"
			if makesItsOwn && flaw == "no baseline" {
				continue
			}
			in := sound
			spoil(&in)
			if panicked, err := attempt(func() error { return call(in) }); err == nil {
				t.Errorf("%s with %s: no error (panic: %v)", entry, flaw, panicked)
			}
		}
	}
}

// These calls need only a part of the input, so some flaws do no harm.
func TestAFlawedInputNeverPanics(t *testing.T) {
	sound, path := soundInput(t)
	entries := map[string]func(*drift.Input) error{
		"Preload":         func(in *drift.Input) error { return drift.Preload(*in) },
		"Expected":        func(in *drift.Input) error { return errorOf(in.Expected(path.Name, path.Upstream)) },
		"ExpectedContent": func(in *drift.Input) error { return errorOf(in.ExpectedContent(path.Name, path.Upstream)) },
		"PremiseHolds":    func(in *drift.Input) error { return errorOf(in.PremiseHolds(&path, baseline.Patch, "ours")) },
		"Classify":        func(in *drift.Input) error { return errorOf(in.Classify([]drift.Path{path, {}}, baseline.Header)) },
		"Prefetch":        func(in *drift.Input) error { return in.PrefetchMerges([]drift.Path{path, {}}) },
		"Pick":            func(in *drift.Input) error { return errorOf(mirror.Pick(*in, mirror.Move{}, []mirror.Commit{{}}, "")) },
		"Outcome":         func(in *drift.Input) error { return errorOf(new(mirror.Plan).Outcome(*in)) },
		"Review's base":   func(in *drift.Input) error { return errorOf(review.Compare(sound, in)) },
		"Sync's pin": func(in *drift.Input) error {
			return errorOf(mirror.Sync(sound, mirror.Move{Pinned: in.Upstream}, mirror.Choices{}))
		},
	}
	for flaw, spoil := range flaws {
		for entry, call := range entries {
			in := sound
			spoil(&in)
			if panicked, _ := attempt(func() error { return call(&in) }); panicked != nil {
				t.Errorf("%s with %s: %v", entry, flaw, panicked)
			}
		}
	}
}

func attempt(call func() error) (panicked any, err error) {
	defer func() { panicked = recover() }()
	return nil, call()
}

func TestZeroValuesAreHarmless(t *testing.T) {
	sound, path := soundInput(t)
	var scope drift.Scope
	if scope.Matches("a") || scope.Admits("a", "a") || scope.IsFrozen("a") || scope.Digest() != "" || string(scope.Transform("a", []byte("b"))) != "b" {
		t.Error("the zero scope governs something")
	}
	if sound.Expired(nil) {
		t.Error("a path without a row has expired")
	}
	rows := new(baseline.Baseline).WithHead(sound.Commit, "").With([]baseline.Row{*path.Row}, nil)
	if got, want := string(rows.Bytes()), string(sound.Baseline.Bytes()); got != want {
		t.Errorf("the zero baseline became %q, want %q", got, want)
	}
	if errorOf(controls.Run(nil, sound, drift.Result{})) == nil || errorOf(controls.Exhaustive(nil, sound)) == nil {
		t.Error("the controls ran without a comparator")
	}
	_, err := drift.ParseConfig([]byte("[[upstream]]\n[[upstream.map]]\ninclude_from = ['list']\n"), nil)
	if err == nil || !strings.Contains(err.Error(), "driftgate.toml:3") {
		t.Errorf("a list was read without a reader: %v", err)
	}
}

func TestAnEditThatNoTreeCanHoldIsRefused(t *testing.T) {
	empty, wide := drift.Snapshot{Format: drift.SHA1}, drift.Snapshot{Format: drift.SHA256}
	for says, edit := range map[string]drift.Edit{
		"the mode 0":     empty.Put("a", 0, nil),
		"the mode 644":   empty.Put("a", 0o644, nil),
		"a SHA-256 id":   wide.Put("a", drift.Regular, nil),
		`the path ""`:    empty.Put("", drift.Regular, nil),
		`the path "/a"`:  empty.Put("/a", drift.Regular, nil),
		`the path "\x00`: empty.Put("\x00", drift.Regular, nil),
	} {
		if _, err := empty.With(edit); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	if _, err := (drift.Snapshot{Format: 7}).With(empty.Put("a", drift.Regular, nil)); err == nil || !strings.Contains(err.Error(), "Format") {
		t.Errorf("a made-up format gave %v", err)
	}
	if made, err := (drift.Snapshot{}).With(empty.Put("a", drift.Regular, nil)); err != nil || made.Format != drift.SHA1 {
		t.Errorf("the zero snapshot became %v, %v", made.Format, err)
	}
}
