package changes

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
)

func TestMain(m *testing.M) { gittest.Main(m) }

type (
	files = gittest.Files
	lines = gittest.Lines
)

var source = gittest.Source

// scene is gittest's pair: src is copied to lib, with p.c patched on line 30 and o.c omitted.
type scene struct {
	*testing.T
	up, down *gittest.Repo
	declined []baseline.Declined
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	up, down := gittest.Pair(t)
	return &scene{T: t, up: up, down: down}
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) configure(old, new string) {
	s.down.Write(files{"driftgate.toml": strings.Replace(s.down.Read("driftgate.toml"), old, new, 1)})
}

func (s *scene) load() (*workspace.Side, Options) {
	s.Helper()
	w, err := workspace.Open(s.Context(), workspace.Options{Dir: s.down.Dir, History: true, Access: git.Access{CacheDir: s.TempDir()}})
	s.must(err)
	s.Cleanup(w.Close)
	side, err := w.Load(w.Scopes[0])
	s.must(err)
	side.Baseline = side.Baseline.WithDeclined(s.declined)
	return side, Options{Ours: w.Repo, Head: w.Head.ID}
}

func id(commit string) object.ID {
	parsed, _ := object.ParseID(commit)
	return parsed
}

// want checks the states of some commits, and returns them.
func (s *scene) want(states string, commits ...string) []Commit {
	s.Helper()
	var ids []object.ID
	for _, commit := range commits {
		ids = append(ids, id(commit))
	}
	side, options := s.load()
	judged, err := Judge(side, ids, options)
	s.must(err)
	var got, why []string
	for _, c := range judged {
		got, why = append(got, string(c.State)), append(why, c.Evidence)
	}
	if strings.Join(got, " ") != states {
		s.Fatalf("got %v, want %s:\n%s", got, states, strings.Join(why, "\n"))
	}
	options.StatesOnly = true
	counted, err := Judge(side, ids, options)
	s.must(err)
	for i, c := range counted {
		if c.State != judged[i].State {
			s.Errorf("without its lines, commit %d is %s, and not %s", i, c.State, judged[i].State)
		}
	}
	return judged
}

func (s *scene) says(c Commit, text string) {
	s.Helper()
	if !strings.Contains(c.Evidence, text) {
		s.Errorf("the evidence is %q, want %q in it", c.Evidence, text)
	}
}

func TestEachStateComesWithItsLines(t *testing.T) {
	s := newScene(t)
	feature := s.up.Commit(files{"src/a.c": source("a", lines{15: "feature();"})})
	fix := s.up.Commit(files{"src/a.c": source("a", lines{15: "feature();", 5: "fix();"}), "src/o.c": "omitted\n", "README": "not ours\n"})
	both := s.up.Commit(files{"src/b.c": source("b", lines{5: "first();"}), "src/p.c": source("p", lines{5: "second();"})})
	clash := s.up.Commit(files{"src/p.c": source("p", lines{5: "second();", 30: "int theirs;"})})
	s.down.Write(files{"lib/a.c": source("a", lines{5: "fix();"}), "lib/b.c": source("b", lines{5: "first();"})})
	c := s.want("open carried partly unclear", feature, fix, both, clash)
	s.says(c[0], `in lib/a.c, our copy lacks "feature();"`)
	s.says(c[2], `in lib/b.c, our copy has "first();"; in lib/p.c, our copy lacks "second();"`)
	if f := c[1].Files; !c[1].Strong || len(f) != 1 || f[0].Source != "src/a.c" || f[0].Path != "lib/a.c" {
		t.Errorf("the fix is %+v, want it strong, and in lib/a.c alone", c[1])
	}
}

func TestMapsTransformsAndLineEndings(t *testing.T) {
	s := newScene(t)
	fix := s.up.Commit(files{"src/a.c": source("a", lines{5: "sds_free(x);"})})
	s.down.Write(files{"lib/a.c": strings.ReplaceAll(source("a", lines{5: "hisds_free(x);"}), "\n", "\r\n")})
	s.want("unclear", fix)
	s.configure(`to = "lib"`, "to = \"lib\"\n[[upstream.transform]]\nreplace = \"sds_\"\nwith = \"hisds_\"")
	s.want("carried", fix)
}

func TestAFixIsFollowedThroughRenamesAndRewrites(t *testing.T) {
	s := newScene(t)
	fix := s.up.Commit(files{"src/a.c": source("a", lines{5: "check(n);"})})
	s.up.Remove("src/a.c")
	rename := s.up.Commit(files{"src/core/x.c": source("a", lines{5: "check(n);"})})
	s.up.Remove("src/core/x.c")
	rewrite := s.up.Commit(files{"src/core/y.c": source("a", lines{5: "bounds(n, max);"})})
	later := s.up.Commit(files{"src/core/y.c": source("a", lines{5: "bounds(n, max);", 20: "later();"})})
	s.want("open open open open", fix, rename, rewrite, later)

	s.down.Write(files{"lib/a.c": source("a", lines{5: "bounds(n, max);", 20: "later();"})})
	c := s.want("carried open partly carried", fix, rename, rewrite, later)
	s.says(c[0], `has what upstream later made of "check(n);"`)
	s.says(c[1], "still has the name from before the move to src/core/x.c")
	s.want("carried", later)

	s.down.Remove("lib/a.c")
	s.down.Write(files{"lib/core/y.c": source("a", lines{5: "bounds(n, max);"})})
	s.want("carried carried carried open", fix, rename, rewrite, later)
}

func TestANewFileUnderAnOldNameIsAnotherFile(t *testing.T) {
	s := newScene(t)
	root := s.up.Git("rev-parse", "HEAD")
	fix := s.up.Commit(files{"src/a.c": source("a", lines{5: "fix();"})})
	s.up.Git("mv", "src/a.c", "src/legacy.c")
	s.up.Commit(nil)
	pin := s.up.Commit(files{"src/a.c": source("new", nil)})
	s.configure(`to = "lib"`, "to = \"lib\"\nonly_existing = true")
	s.down.Write(files{"lib/a.c": source("new", nil), "drift-baseline.tsv": strings.Replace(s.down.Read("drift-baseline.tsv"), root, pin, 1)})
	if c := s.want("carried carried", fix, pin); len(c[0].Files) != 0 || !c[1].Strong {
		t.Errorf("got %+v, want the fix to concern only a file that we do not hold", c)
	}
}

func TestFilesThatComeAndGo(t *testing.T) {
	s := newScene(t)
	added := s.up.Commit(files{"src/n.c": source("n", nil)})
	passing := s.up.Commit(files{"src/t.c": source("t", nil)})
	s.up.Remove("src/b.c", "src/t.c")
	deleted := s.up.Commit(nil)
	omitted := s.up.Commit(files{"src/o.c": "changed\n"})
	outside := s.up.Commit(files{"README": "changed\n"})
	c := s.want("open carried open carried carried", added, passing, deleted, omitted, outside)
	s.says(c[0], "lacks the file")
	s.says(c[4], "no file that we hold")
	side, options := s.load()
	listed, err := Between(side, side.Baseline.Pin(), side.Commit, options)
	if s.must(err); len(listed) != 2 || listed[0].ID != id(deleted) || listed[1].ID != id(added) {
		t.Errorf("the range has %+v, want the deletion and then the addition", listed)
	}

	s.configure(`to = "lib"`, "to = \"lib\"\nonly_existing = true")
	s.down.Remove("lib/b.c")
	if c = s.want("carried carried", added, deleted); len(c[0].Files) != 0 || len(c[1].Files) != 1 {
		t.Errorf("got %+v, want only the deletion to concern us", c)
	}
}

func TestModesAndBinaryFiles(t *testing.T) {
	s := newScene(t)
	s.must(os.Chmod(s.up.Path("src/a.c"), 0o755))
	mode := s.up.Commit(nil)
	first, second := s.up.Commit(files{"src/logo": "\x001"}), s.up.Commit(files{"src/logo": "\x002"})
	s.down.Write(files{"lib/logo": "\x001"})
	s.want("open carried open", mode, first, second)
	s.must(os.Chmod(s.down.Path("lib/a.c"), 0o755))
	s.down.Write(files{"lib/logo": "\x002"})
	s.want("carried carried carried", mode, first, second)
	s.down.Write(files{"lib/logo": "\x00ours"})
	s.want("unclear unclear", first, second)
}

func TestAFixThatWasLostIsOpenBeforeThePinToo(t *testing.T) {
	s := newScene(t)
	root := s.up.Git("rev-parse", "HEAD")
	fix := s.up.Commit(files{"src/a.c": source("a", lines{5: "fix();"})})
	pin := s.up.Commit(files{"README": "later\n"})
	s.down.Write(files{"drift-baseline.tsv": strings.Replace(s.down.Read("drift-baseline.tsv"), root, pin, 1)})
	s.want("open", fix)
	s.down.Write(files{"lib/a.c": source("a", lines{5: "fix();"})})
	s.want("carried carried", fix, root)
}

func TestAnExactCopyLacksAllThatBuildsOnIt(t *testing.T) {
	s := newScene(t)
	first := s.up.Commit(files{"src/a.c": source("a", lines{5: "first();"})})
	second := s.up.Commit(files{"src/a.c": source("a", lines{5: "first();", 20: "second();"})})
	revert := s.up.Commit(files{"src/a.c": source("a", lines{20: "second();"})})
	s.says(s.want("open open open", first, second, revert)[1], "second();")
	side, options := s.load()
	options.StatesOnly = true
	counted, err := Judge(side, []object.ID{id(second)}, options)
	s.must(err)
	s.says(counted[0], "upstream's own file from before it")
}

func TestARevertedFixIsNeverStrong(t *testing.T) {
	s := newScene(t)
	fix := s.up.Commit(files{"src/a.c": source("a", lines{5: "fix();"})})
	revert := s.up.Commit(files{"src/a.c": source("a", nil)})
	if c := s.want("carried carried", fix, revert); c[0].Strong || !c[0].Undone {
		t.Errorf("where our copy equals upstream's, the fix is %+v, want it undone", c[0].Finding)
	}
	s.up.Commit(files{"src/a.c": source("a", lines{20: "later();"})})
	s.says(s.want("open carried", fix, revert)[0], "which upstream later took back")
	s.down.Write(files{"lib/a.c": source("a", lines{5: "fix();"})})
	s.want("carried open", fix, revert)
}

func TestBranchesAndMerges(t *testing.T) {
	s := newScene(t)
	s.up.Git("checkout", "-qb", "release")
	unmerged := s.up.Commit(files{"src/b.c": source("b", lines{5: "hotfix();"})})
	s.up.Git("checkout", "-qb", "topic", "main")
	fix := s.up.Commit(files{"src/a.c": source("a", lines{5: "fix();"})})
	s.up.Git("checkout", "-q", "main")
	// This version is younger than the fix and lacks it, yet has not taken it back.
	beside := s.up.Commit(files{"src/a.c": source("a", lines{10: "beside();"})})
	s.up.Git("merge", "-q", "--no-edit", "topic")
	merge := s.up.Git("rev-parse", "HEAD")
	s.down.Write(files{"lib/a.c": source("a", lines{10: "beside();"})})
	c := s.want("open open carried open", unmerged, fix, beside, merge)
	if s.says(c[3], "a merge, compared with its first parent"); c[1].Undone || !c[3].IsMerge() {
		t.Errorf("got %+v", c)
	}
	s.down.Write(files{"lib/a.c": source("a", lines{5: "fix();"}), "lib/b.c": source("b", lines{5: "hotfix();"})})
	s.want("carried carried open carried", unmerged, fix, beside, merge)
}

func TestOurHistoryNeverOutweighsContent(t *testing.T) {
	s := newScene(t)
	fix := s.up.Commit(files{"src/a.c": source("a", lines{5: "fix();"})})
	s.up.Commit(files{"src/b.c": source("b", nil) + "debug();\n"})
	s.up.Commit(files{"src/b.c": source("b", lines{35: "other();"}) + "debug();\n"})
	removal := s.up.Commit(files{"src/b.c": source("b", lines{35: "other();"})})
	s.says(s.want("open", removal)[0], "is older than the line")
	s.down.Git("commit", "--allow-empty", "-m", "Fix\n\n(cherry picked from commit "+fix+")\nUpstream-Commit: "+removal)
	c := s.want("open carried", fix, removal)
	s.says(c[0], "although our commit "+s.down.Git("rev-parse", "--short=12", "HEAD")+" names it")
	if c[1].Content.State != Open {
		t.Errorf("by content alone, the removal is %s", c[1].Content.State)
	}
}

func TestDeclined(t *testing.T) {
	s := newScene(t)
	one := s.up.Commit(files{"src/p.c": source("p", lines{5: "phone_home();"})})
	two := s.up.Commit(files{"src/a.c": source("a", lines{5: "first();"}), "src/b.c": source("b", lines{5: "second();"})})
	s.declined = []baseline.Declined{{Commit: id(one), Reason: "It phones home."}, {Commit: id(two), Source: "src/a.c", Reason: "Ours is enough."}}
	s.says(s.want("declined open", one, two)[0], "It phones home.")
	s.down.Write(files{"lib/p.c": source("p", lines{5: "phone_home();"}), "lib/b.c": source("b", lines{5: "second();"})})
	s.says(s.want("carried declined", one, two)[1], "Ours is enough.")
}

func TestAShallowUpstreamCannotTellItsOldestChange(t *testing.T) {
	s := newScene(t)
	fix := s.up.Commit(files{"src/a.c": source("a", lines{5: "fix();"})})
	shallow := gittest.New(t)
	shallow.Git("pull", "-q", "--depth=1", "file://"+s.up.Dir, "main")
	s.configure(s.up.Dir, shallow.Dir)
	side, options := s.load()
	if _, err := Judge(side, []object.ID{id(fix)}, options); !errors.Is(err, git.ErrNoRevision) || !strings.Contains(err.Error(), "--unshallow") {
		t.Errorf("got %v, want advice to fetch the history", err)
	}
}

func TestAURLWithProgress(t *testing.T) {
	s := newScene(t)
	s.up.Git("config", "uploadpack.allowFilter", "true")
	s.up.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	s.up.Commit(files{"src/a.c": source("a", lines{5: "fix();"}), "src/b.c": source("b", lines{5: "fix();"})})
	s.up.Commit(files{"src/a.c": source("a", lines{5: "better();"})})
	s.configure(s.up.Dir, "file://"+s.up.Dir)
	s.down.Write(files{"lib/a.c": source("a", lines{5: "better();"})})
	side, options := s.load()
	var progress strings.Builder
	options.Progress = &progress
	commits, err := Between(side, side.Baseline.Pin(), side.Commit, options)
	if s.must(err); len(commits) != 2 || commits[0].State != Carried || commits[1].State != Partly {
		t.Errorf("got %+v, want one carried and one partly", commits)
	}
	if !strings.HasSuffix(progress.String(), "100% (2/2 files)\x1b[K\r\x1b[K") {
		t.Errorf("the meter wrote %q", progress.String())
	}
}
