package mirror_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/mirror"
)

const (
	yesterday = "2030-06-14"
	today     = "2030-06-15"

	usualReason    = "Why."
	deferralReason = "Later."

	// The one file of a table, below src upstream and below lib here.
	subject = "a.c"
	// anchor is a plain mirror in every scene, so that the map never matches nothing.
	anchor = "anchor.txt"

	renaming = "[[upstream.transform]]\npaths = ['**/*.c']\nreplace = 'upstream_api'\nwith = 'our_api'\n"
)

var (
	oldCommit = object.SHA1.Sum("commit", []byte("old"))
	newCommit = object.SHA1.Sum("commit", []byte("new"))
)

// files holds the name of a version, or the text of a row, by its path below the map. "../x" is at the root.
type files map[string]string

// scene is a downstream whose folder lib is a copy of upstream's src.
type scene struct {
	policy     string // The default is "record".
	settings   string // Further keys of the upstream.
	mapping    string // Further keys of its map.
	transforms string
	// staleDigest says that the rows were written before the transforms came.
	staleDigest bool

	rows     files
	pinned   files // Upstream at the pin. The default is what the rows say.
	upstream files
	ours     files
	gone     []string // Versions that rows name, and that neither repository has any more.
}

// oneFile is the scene of a line with the columns policy, row, upstream and ours.
func oneFile(l line) scene {
	return scene{policy: l["policy"], rows: files{subject: l["row"]}, upstream: files{subject: l["upstream"]}, ours: files{subject: l["ours"]}}
}

func (s scene) scope(t *testing.T) *drift.Scope {
	t.Helper()
	config := fmt.Sprintf("[[upstream]]\nname = 'up'\ndownstream_edits = '%s'\n%s\n[[upstream.map]]\nfrom = 'src'\nto = 'lib'\n%s\n%s",
		cmp.Or(s.policy, "record"), s.settings, s.mapping, s.transforms)
	scopes, err := drift.ParseConfig([]byte(config), nil)
	must(t, err)
	return scopes[0]
}

// input compares with upstream's new commit, while the baseline is pinned to the old one.
func (s scene) input(t *testing.T) drift.Input {
	t.Helper()
	scope := s.scope(t)
	digest := scope.Digest()
	if s.staleDigest {
		digest = ""
	}
	anchored := versionOf("=anchor\n").File
	rows := []baseline.Row{{Path: "lib/" + anchor, Upstream: anchored, Downstream: anchored, Kind: baseline.Mirror}}
	var theirPast, ourPast []string
	for path, text := range s.rows {
		if text != noRow {
			row := parseRow(text)
			rows = append(rows, row.at(place("lib", path)))
			theirPast, ourPast = append(theirPast, row.upstream, row.base), append(ourPast, row.ours)
		}
	}
	return drift.Input{
		Scope:      scope,
		Upstream:   snapshot(t, "src", s.upstream, s.surviving(theirPast)),
		Downstream: snapshot(t, "lib", s.ours, s.surviving(ourPast)),
		Baseline:   baseline.New(oldCommit).WithHead(oldCommit, digest).With(rows, nil),
		Today:      today,
		Commit:     newCommit,
	}
}

// atPin is the input of a scene whose upstream is the pin.
func (s scene) atPin(t *testing.T) drift.Input {
	t.Helper()
	in := s.input(t)
	in.Commit = oldCommit
	return in
}

func (s scene) move(t *testing.T) mirror.Move {
	t.Helper()
	pinned := s.pinned
	if pinned == nil {
		pinned = files{}
		for path, text := range s.rows {
			if text != noRow {
				pinned[path] = parseRow(text).upstream
			}
		}
	}
	return mirror.Move{Pinned: snapshot(t, "src", pinned, nil)}
}

func (s scene) surviving(versions []string) []string {
	return slices.DeleteFunc(versions, func(name string) bool { return slices.Contains(s.gone, name) })
}

func place(folder, path string) string {
	if atRoot, outside := strings.CutPrefix(path, "../"); outside {
		return atRoot
	}
	return folder + "/" + path
}

// snapshot holds the files, in a store that also has the past versions.
func snapshot(t *testing.T, folder string, set files, past []string) drift.Snapshot {
	t.Helper()
	build := func(set files) drift.Snapshot {
		empty := drift.Snapshot{Format: object.SHA1}
		edits := []object.Edit{empty.Put(place(folder, anchor), object.Regular, []byte("anchor\n"))}
		for path, name := range set {
			if v := versionOf(name); v.Exists() {
				edits = append(edits, empty.Put(place(folder, path), v.Mode, v.content))
			}
		}
		built, err := empty.With(edits...)
		must(t, err)
		return built
	}
	history := files{}
	for i, name := range past {
		history[fmt.Sprint(i)] = name
	}
	now := build(set)
	now.Store = object.Either(now.Store, build(history).Store)
	return now
}

// aftermath is a downstream once a plan has been carried out.
type aftermath struct {
	mirror.Plan
	drift.Input
	t *testing.T
}

func carryOut(t *testing.T, in drift.Input, plan mirror.Plan, err error) aftermath {
	t.Helper()
	must(t, err)
	after, err := plan.Outcome(in)
	must(t, err)
	return aftermath{plan, after, t}
}

func (s scene) sync(t *testing.T, choices mirror.Choices) aftermath {
	t.Helper()
	in := s.input(t)
	plan, err := mirror.Sync(in, s.move(t), choices)
	return carryOut(t, in, plan, err)
}

func (s scene) refresh(t *testing.T) aftermath {
	t.Helper()
	in := s.input(t)
	plan, err := mirror.Refresh(in, s.move(t))
	return carryOut(t, in, plan, err)
}

func (a aftermath) stepAt(path string) *mirror.Step {
	for _, step := range a.Steps {
		if step.Path == place("lib", path) {
			return &step
		}
	}
	return &mirror.Step{}
}

// step is a path's action, with a "!" if it waits for a person.
func (a aftermath) step(path string) string {
	step := a.stepAt(path)
	switch {
	case step.Path == "":
		return "none"
	case !step.Open:
		return string(step.Action)
	case step.Detail() == "", step.Next() == "":
		a.t.Errorf("an open step must say why, and what to do: %+v", step)
	}
	return string(step.Action) + "!"
}

// file names the version that we hold at a path.
func (a aftermath) file(path string) string {
	file, err := a.Downstream.File(place("lib", path))
	must(a.t, err)
	// A plan must bring the bytes of each file that neither repository has.
	content, err := a.Downstream.Content(file)
	must(a.t, err)
	return nameOf(file, content)
}

func (a aftermath) gate() string {
	judged, _ := gate.Judge(a.Input)
	must(a.t, judged.Err)
	if judged.Verdict == gate.Pass {
		return "green"
	}
	return "red"
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

// history gives a plan fixed answers about upstream's past.
type history struct {
	beforeDeletion map[string]drift.Snapshot
	picked         mirror.FileChange
	ahead, behind  []mirror.FileChange
	unreleased     []mirror.FileChange
	declined       []mirror.Commit
	former         []string
	passed, undone []mirror.Lost
	needed, noted  []mirror.Commit
	err            error
}

func (h history) BeforeDeletion(source string) (drift.Snapshot, error) {
	return h.beforeDeletion[source], nil
}
func (h history) Noted() (picked, declined []mirror.Commit, err error) {
	return h.noted, h.declined, nil
}
func (h history) Alone(ids []baseline.ID) ([]mirror.Commit, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return h.declined, nil
}
func (h history) Behind(map[string]drift.File) ([]mirror.FileChange, error)   { return h.behind, nil }
func (h history) Picked(_, _ string) (mirror.FileChange, error)               { return h.picked, nil }
func (h history) Ahead([]string) ([]mirror.FileChange, error)                 { return h.ahead, h.err }
func (h history) Unreleased([]string) ([]mirror.FileChange, error)            { return h.unreleased, nil }
func (h history) Former([]mirror.Edit) ([]string, error)                      { return h.former, nil }
func (h history) PassedOver([]drift.Path, drift.Input) ([]mirror.Lost, error) { return h.passed, h.err }
func (h history) Undone([]mirror.Edit) ([]mirror.Lost, error)                 { return h.undone, h.err }
func (h history) Prerequisites(string, *mirror.Commit, []mirror.Commit) ([]mirror.Commit, error) {
	return h.needed, h.err
}
