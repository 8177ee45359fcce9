package audit

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const repository = "https://example.invalid/core"

// scene is an upstream whose src we copy to lib: a.c and b.c, and not o.c.
type scene struct {
	*testing.T
	up, down *gittest.Repo
	database string
	lines    map[string]gittest.Lines // Upstream's edits so far, by file.
	now      time.Time
	isLocal  bool // The config has upstream's path.
}

func newScene(t *testing.T) *scene {
	s := &scene{T: t, up: gittest.New(t), down: gittest.New(t), database: t.TempDir(), lines: map[string]gittest.Lines{"a": {}, "b": {}, "o": {}}}
	s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", nil), "src/b.c": gittest.Source("b", nil), "src/o.c": gittest.Source("o", nil)})
	s.down.Write(gittest.Files{"driftgate.toml": "[[upstream]]\nname = \"core\"\nurl = \"" + repository + ".git\"\nref = \"main\"\n\n" +
		"[[upstream.map]]\nfrom = \"src\"\nto = \"lib\"\nonly_existing = true\n"})
	s.pinHere()
	return s
}

// change commits one line of an upstream file.
func (s *scene) change(name string, line int, text string) string {
	s.lines[name][line] = text
	return s.up.Commit(gittest.Files{"src/" + name + ".c": gittest.Source(name, s.lines[name])})
}

// release tags a commit that changes nothing of ours.
func (s *scene) release(tag string) string {
	id := s.up.Commit(gittest.Files{"configure": tag})
	s.up.Git("tag", "-a", "-m", tag, tag)
	return id
}

// pinHere makes our copy that of upstream's head.
func (s *scene) pinHere() {
	pin := s.up.Git("rev-parse", "HEAD")
	s.down.Commit(gittest.Files{"lib/a.c": s.up.Read("src/a.c"), "lib/b.c": s.up.Read("src/b.c"),
		"drift-baseline.tsv": "# driftgate-baseline: 1\n# upstream-commit: " + pin + "\nlib/a.c\t" + s.up.Blob("src/a.c") + "\nlib/b.c\t" + s.up.Blob("src/b.c") + "\n"})
}

// hold makes one of our files the first version with these lines.
func (s *scene) hold(name string, lines gittest.Lines) {
	s.down.Write(gittest.Files{"lib/" + name + ".c": gittest.Source(name, lines)})
}

// advise writes the record TEST-1 from words such as "fixed=ID". A FIX reference is "link=ID", and "versions" makes the range one of versions.
func (s *scene) advise(words ...string) {
	type object = map[string]any
	var events, references []object
	notes := object{}
	span := object{"type": "GIT", "repo": repository}
	for _, word := range words {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "link":
			references = append(references, object{"type": "FIX", "url": repository + "/commit/" + value})
		case "versions":
			span = object{"type": "SEMVER"}
			references = append(references, object{"type": "PACKAGE", "url": repository})
		case "fixed_range", "introduced_range":
			notes[key] = value
		case "repo":
			span["repo"] = value
		default:
			events = append(events, object{key: value})
		}
	}
	span["events"] = events
	record, err := json.Marshal(object{"id": "TEST-1", "aliases": []string{"CVE-0-1"}, "affected": []object{{"ranges": []object{span}, "database_specific": notes}}, "references": references})
	must(s.T, err)
	s.file("TEST-1.json", string(record))
}

func (s *scene) file(name, content string) {
	must(s.T, os.WriteFile(filepath.Join(s.database, name), []byte(content), 0o600))
}

func (s *scene) where() workspace.Options {
	where := workspace.Options{Dir: s.down.Dir, Upstream: s.up.Dir, History: true, Now: s.now}
	if s.isLocal {
		where.Upstream = ""
	}
	return where
}

func (s *scene) run(options Options) Report {
	s.Helper()
	w, err := workspace.Open(s.Context(), s.where())
	must(s.T, err)
	defer w.Close()
	return Run(s.Context(), w, options)
}

func (s *scene) audit() Report { return s.run(Options{Databases: []string{s.database}}) }

// is wants the only advisory to have a state, and its evidence or its command to hold some texts.
func (s *scene) is(want State, says ...string) {
	s.Helper()
	result := s.audit()
	must(s.T, result.Cause())
	u := &result.Upstreams[0]
	if len(u.Advisories) != 1 {
		s.Fatalf("want one advisory, got %+v", u)
	}
	a := &u.Advisories[0]
	told := a.Evidence + " [" + result.FixCommand(u, a) + "]"
	if a.State != want || !all(says, func(text string) bool { return strings.Contains(told, text) }) {
		s.Errorf("want %s with %q, got %s: %s", want, says, a.State, told)
	}
}

func (s *scene) accept(acceptance Acceptance) error {
	checkout, err := task.Lock(s.Context(), s.down.Dir, false)
	must(s.T, err)
	defer checkout.Close()
	_, err = Accept(s.Context(), checkout, s.where(), Options{Databases: []string{s.database}}, acceptance)
	return err
}
