package service_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

// person has a clone of the scene's repository, and the command on their PATH.
type person struct {
	*scene
	clone *gittest.Repo
	bin   string
}

func (p person) try(script string) (string, error) {
	shell := exec.CommandContext(p.Context(), "sh", "-c", script)
	shell.Dir = p.clone.Dir
	shell.Env = append(os.Environ(), "PATH="+p.bin+string(os.PathListSeparator)+os.Getenv("PATH"), "XDG_CACHE_HOME="+filepath.Join(p.folder, "theirs"))
	out, err := shell.CombinedOutput()
	return string(out), err
}

func (p person) run(script string) {
	p.Helper()
	if out, err := p.try(script); err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// follow runs the commands that the description gives for a file, without the words around them.
func (p person) follow(body string) {
	p.Helper()
	_, advice, _ := strings.Cut(body, "For this file: `")
	advice, _, _ = strings.Cut(advice, "\n")
	for _, sentence := range strings.Split(advice, "`. ") {
		command := regexp.MustCompile(`(git add|driftgate record|driftgate sync --ours) lib/p\.c( --kind \w+| --reason ".*?")?`).FindString(sentence)
		same(p, "a command in "+sentence, command != "", true)
		p.run(command)
	}
}

// buildCommand returns a directory that holds the command.
func buildCommand(t *testing.T) string {
	t.Helper()
	bin := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", bin, "../../cmd/driftgate").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return bin
}

func TestADraftCanBeFinishedOnItsBranch(t *testing.T) {
	s := newScene(t, mockGitHub(t))
	draft := s.start(files{"src/p.c": gittest.Source("p", lines{30: "int theirs;"})})
	s.up.Commit(files{"src/p.c": gittest.Source("p", lines{3: "int later;", 30: "int theirs;"})})

	p := person{s, gittest.New(t), buildCommand(t)}
	p.clone.Git("remote", "add", "origin", s.host.Remote(s.repo))
	p.run("git fetch origin && git switch " + branch)
	p.clone.Write(files{"lib/p.c": gittest.Source("p", lines{30: "int theirs;\nint ours;"})})
	p.follow(draft.Body)
	p.run("git commit --all --message Resolve && git push origin HEAD")

	s.handled()
	same(s, "status", s.status(s.fetch(branch)).Status, "success")
}

func TestTheStepsOfADraftFinishIt(t *testing.T) {
	bin := buildCommand(t)
	conflict := files{"src/p.c": gittest.Source("p", lines{30: "int theirs;"}), "src/a.c": "clean\n"}
	resolve := func(line string) func(person, string) {
		return func(p person, body string) {
			p.clone.Write(files{"lib/p.c": gittest.Source("p", lines{30: line})})
			p.follow(body)
		}
	}
	configure := func(text string) func(*scene) {
		return func(s *scene) { s.down.Commit(files{"driftgate.toml": s.down.Read("driftgate.toml") + text}) }
	}
	for name, c := range map[string]struct {
		prepare func(*scene)
		change  files
		decide  func(p person, body string)
		want    string // In lib/p.c afterwards.

		meetsColleague bool // Who has pushed to the branch, so that our push must fail.
	}{
		"both sides":  {change: conflict, decide: resolve("int theirs;\nint ours;"), want: "int theirs;\nint ours;"},
		"a colleague": {change: conflict, decide: resolve("int theirs;"), meetsColleague: true},
		"their side":  {change: conflict, decide: resolve("int theirs;"), want: "int theirs;"},
		"a patch without a reason": {
			prepare: func(s *scene) {
				s.replace("drift-baseline.tsv", "# Divergence: Our allocator needs it.\n", "")
				s.replace("drift-baseline.tsv", "\tpatch\n", "\tunreviewed\n")
			},
			change: files{"src/p.c": gittest.Source("p", lines{31: "int neighbour;"})}, decide: person.follow, want: "int ours;\nint neighbour;",
		},
		"a proposal":    {change: files{"src/p.c": gittest.Source("p", lines{31: "int neighbour;"})}, decide: person.follow, want: "int ours;\nint neighbour;"},
		"a binary file": {change: files{"src/p.c": "binary\x00"}, decide: person.follow, want: "int ours;"},
		"a new licence": {
			prepare: (*scene).stopForLicences, change: files{"LICENSE": newLicence()["LICENSE"], "src/p.c": conflict["src/p.c"]},
			decide: resolve("int theirs;\nint ours;"), want: "int theirs;",
		},
		"a conflict that the pin has passed": {
			prepare: func(s *scene) {
				oldPin := s.up.Git("rev-parse", "HEAD")
				s.replace("drift-baseline.tsv", oldPin, s.up.Commit(files{"src/p.c": "binary\x00"}))
			},
			change: files{"src/a.c": "clean\n"}, decide: person.follow, want: "int ours;",
		},
		"a generator": {
			prepare: configure("[[upstream.generate]]\ninputs = ['src/a.c']\noutputs = ['all.c']\nrun = ['sh', '-c', 'cp $DRIFTGATE_UPSTREAM/src/a.c all.c']\n"),
			change:  files{"src/a.c": "clean\n"}, decide: func(person, string) {}, want: "int ours;",
		},
		"an archive": {
			prepare: func(s *scene) {
				releases := s.TempDir()
				store := newWire(s, http.FileServer(http.Dir(releases)))
				s.allowed = append(s.allowed, store.URL)
				s.followArchives(store.URL, releases)
				s.up.Commit(conflict)
				s.release(releases, "1.1")
			},
			decide: resolve("int theirs;\nint ours;"), want: "int theirs;\nint ours;",
		},
		"a formatter": {
			prepare: configure("[[upstream.format]]\npaths = ['lib/p.c']\nrun = ['cat']\n"), change: cleanFix(), decide: func(person, string) {}, want: "a fix",
		},
		"a rule that undoes a fix": {
			prepare: configure("[[upstream.transform]]\nreplace = 'check(length);'\nwith = 'int a_5 = 5;'\n"),
			change:  files{"src/a.c": gittest.Source("a", lines{5: "check(length);"})},
			decide: func(p person, _ string) {
				kept, _, _ := strings.Cut(p.clone.Read("driftgate.toml"), "[[upstream.transform]]")
				p.clone.Write(files{"driftgate.toml": kept})
			},
			want: "int ours;",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, mockGitHub(t))
			if c.prepare != nil {
				c.prepare(s)
			}
			draft := s.start(c.change)
			same(s, "draft", draft.Draft, true)
			blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(draft.Body, -1)
			same(s, "blocks of commands", len(blocks), 2)
			s.up.Commit(files{"src/b.c": "later, and no part of this sync\n"})

			p := person{s, gittest.New(t), bin}
			p.clone.Git("remote", "add", "origin", s.host.Remote(s.repo))
			out, _ := p.try(blocks[0][1]) // It exits 1 on a conflict.
			t.Log(out)
			c.decide(p, draft.Body)
			if c.meetsColleague {
				theirs := s.onBranch(func() { s.down.Commit(files{"NOTES": "a colleague's work\n"}) })
				p.clone.Git("fetch", "--quiet", "origin")
				out, _ = p.try(blocks[1][1])
				contains(s, out, "stale info")
				same(s, "the branch", s.fetch(branch), theirs)
				return
			}
			p.run(blocks[1][1])

			tip := s.fetch(branch)
			same(s, "parent", s.down.Git("rev-parse", tip+"^"), s.down.Git("rev-parse", "main"))
			contains(s, s.down.Git("show", tip+":lib/p.c"), c.want)
			same(s, "a file that upstream changed later", s.down.Git("rev-parse", tip+":lib/b.c"), s.down.Blob("lib/b.c"))
			s.handled()
			same(s, "status, "+s.status(tip).Description, s.status(tip).Status, "success")
			same(s, "the branch after the next run", s.fetch(branch), tip)
		})
	}
}
