package service_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func cleanFix() files { return files{"src/p.c": gittest.Source("p", lines{5: "a fix"})} }

func onePullFollowsUpstream(s *scene) {
	s.push("main")
	same(s, "verdict", s.idle().Verdict, board.Pass)

	s.up.Commit(cleanFix())
	shown := s.handled().Upstreams[0]
	first, tip := s.onlyPull(), s.fetch(branch)
	same(s, "shown", fmt.Sprintln(shown.Verdict, shown.Behind.Files, shown.Behind.Commits, shown.Sync.State, shown.Sync.Number), "FAIL 1 1 open 1\n")
	same(s, "draft", first.Draft, false)
	contains(s, first.Body, "driftgate review: PASS", "lib/p.c")
	contains(s, s.down.Git("show", tip+":lib/p.c"), "a fix", "int ours;")
	contains(s, s.down.Git("log", "-1", "--format=%(trailers)", tip),
		"Driftgate-Tree: "+s.down.Git("rev-parse", tip+"^{tree}"), "Driftgate-Parent: "+s.down.Git("rev-parse", "main"))
	same(s, "status", s.status(tip).Status, "success")
	s.green(tip)

	s.idle()
	same(s, "fetches in an idle cycle", s.forge.count("FETCH")+s.upstream.count("FETCH"), 0)
	same(s, "reads of the status, which a second review would double", s.forge.count("GET", "statuses"), 1)
	s.up.Commit(files{"README": "out of scope\n"})
	s.idle()
	cache := filepath.Join(s.folder, "cache")
	must(s, os.RemoveAll(cache))
	s.idle()
	packs, _ := filepath.Glob(filepath.Join(cache, "*", "*", "objects", "pack", "*"))
	for _, pack := range packs {
		must(s, os.Remove(pack)) // As a deletion that was cut short.
	}
	s.idle()

	s.up.Remove("src/b.c")
	s.up.Commit(files{"src/new/n.c": "new\n"})
	s.handled()
	same(s, "number", s.onlyPull().Number, first.Number)
	contains(s, s.onlyPull().Body, "lib/p.c", "lib/new/n.c")
	s.green(s.fetch(branch))
	s.down.Git("fsck", "--strict")
}

func defaultBranchMoves(s *scene) {
	s.start(cleanFix())
	s.down.Commit(files{"README": "unrelated\n"})
	s.push("main")
	s.idle()

	moved := s.replace("drift-baseline.tsv", "Our allocator", "Our new allocator")
	s.push("main")
	s.handled()
	same(s, "parent", s.down.Git("rev-parse", s.fetch(branch)+"^"), moved)
	same(s, "pull requests", len(s.pulls("all")), 1)
}

func conflictMakesDraft(s *scene) {
	draft := s.start(files{"src/p.c": gittest.Source("p", lines{30: "int theirs;"}), "src/a.c": "clean\n"})
	same(s, "draft", draft.Draft, true)
	contains(s, draft.Body, "- `lib/p.c` (conflict): ", "driftgate sync --continue --commit")
	contains(s, draft.Body, "Upstream: [`", "]("+s.upstream.URL+"/up)")
	tip := s.fetch(branch)
	contains(s, s.down.Git("show", tip+":lib/p.c"), "<<<<<<<", "int ours;", "int theirs;")
	same(s, "status", s.status(tip).Status, "failure")
	same(s, "state", s.idle().Upstreams[0].Sync.State, board.Draft)

	s.up.Commit(cleanFix())
	s.handled()
	same(s, "draft once the conflict is gone", s.onlyPull().Draft, false)
	same(s, "status", s.status(s.fetch(branch)).Status, "success")
}

func proposalsWaitForTheirRecord(s *scene) {
	s.replace("driftgate.toml", "[[upstream]]", "[[upstream]]\nconflicts = \"assisted\"")
	draft := s.start(files{"src/p.c": gittest.Source("p", lines{31: "int neighbour;"})})
	same(s, "draft", draft.Draft, true)
	contains(s, draft.Body, "### Proposed resolutions", "- `lib/p.c`, at line 30")
	tip := s.fetch(branch)
	contains(s, s.down.Git("show", tip+":lib/p.c"), "int ours;\nint neighbour;\n")
	same(s, "status", s.status(tip).Status, "failure")

	tip = s.onBranch(func() { s.down.Commit(files{"NOTES": "looks right\n"}) })
	s.handled()
	same(s, "status without a record", s.status(tip).Status, "failure")
}

func (s *scene) stopForLicences() {
	s.replace("driftgate.toml", "[[upstream]]", "[[upstream]]\nlicence_changes = \"stop\"")
}

func newLicence() files {
	return files{"LICENSE": "Business Source License 1.1\n", "src/a.c": "clean\n"}
}

func newLicenceMakesDraft(s *scene) {
	s.stopForLicences()
	draft := s.start(newLicence())
	same(s, "draft", draft.Draft, true)
	contains(s, draft.Body, "Upstream's licence changes", "Business Source License 1.1")
	s.idle()
}

// The pin has moved and left a binary file's row behind. The sync then changes no byte, and a review excuses the row.
func inheritedConflictStaysRed(s *scene) {
	oldPin := s.up.Git("rev-parse", "HEAD")
	s.replace("drift-baseline.tsv", oldPin, s.up.Commit(files{"src/p.c": "binary\x00"}))
	draft := s.start(files{"README": "later\n"})
	tip := s.fetch(branch)
	same(s, "changed files", s.down.Git("diff", "--name-only", "main", tip), "")
	same(s, "draft", draft.Draft, true)
	contains(s, draft.Body, "lib/p.c", "driftgate sync --ours lib/p.c")
	contains(s, s.status(tip).Description, "FAIL: a person must decide 1 path")
	s.idle()

	tip = s.onBranch(func() { s.down.Commit(files{"NOTES": "no fix\n"}) })
	s.handled()
	same(s, "status after a commit that settles nothing", s.status(tip).Status, "failure")
}

func deferralRunsOut(s *scene) {
	oldPin, oldBlob := s.up.Git("rev-parse", "HEAD"), s.up.Blob("src/a.c")
	s.replace("drift-baseline.tsv", oldPin, s.up.Commit(files{"src/a.c": "later\n"}))
	s.replace("drift-baseline.tsv", "lib/a.c\t"+oldBlob,
		fmt.Sprintf("# Divergence: Not now.\nlib/a.c\t%s\t%s\tdeferred\tuntil=2999-01-01\tbase=%[2]s\twas=mirror", s.up.Blob("src/a.c"), oldBlob))
	s.push("main")
	same(s, "verdict", s.idle().Verdict, board.Pass)

	s.replace("drift-baseline.tsv", "2999", "2001")
	s.push("main")
	s.handled()
	same(s, "draft", s.onlyPull().Draft, false)
	s.green(s.fetch(branch))
}

func withdrawnOpensAgain(s *scene) {
	change := files{"src/o.c": "only a row moves\n"}
	contains(s, s.start(change).Body, "omitted")
	same(s, "changed files", s.down.Git("diff", "--name-only", "main", s.fetch(branch)), "drift-baseline.tsv")

	s.up.Commit(files{"src/o.c": gittest.Source("o", nil)})
	same(s, "verdict", s.handled().Verdict, board.Pass)
	same(s, "open pull requests", len(s.pulls("open")), 0)

	s.up.Commit(change)
	s.handled()
	same(s, "number", s.onlyPull().Number, 2)
}

func removedUpstreamIsWithdrawn(s *scene) {
	s.start(cleanFix())
	s.down.Remove("driftgate.toml")
	s.down.Commit(nil)
	s.push("main")
	result := s.handled()
	same(s, "verdict", result.Verdict, board.Skipped)
	contains(s, result.Note, "no driftgate.toml")
	same(s, "open pull requests", len(s.pulls("open")), 0)
}

// A refused request leaves git and the forge as a kill just before it does.
func recoversAfterPush(s *scene) {
	s.push("main")
	s.up.Commit(cleanFix())
	s.forge.refuse("POST", "/pulls")
	contains(s, s.once().Error, "refused by the test")
	tip := s.fetch(branch)
	s.forge.stepIn(nil)
	must(s, os.RemoveAll(filepath.Join(s.folder, "cache")))
	s.handled()
	same(s, "pushes", s.forge.count("PUSH"), 0)
	same(s, "status", s.status(tip).Status, "success")

	s.up.Commit(files{"src/a.c": "new\n"})
	s.forge.refuse("PATCH")
	contains(s, s.once().Error, "refused by the test")
	s.forge.stepIn(nil)
	s.handled()
	same(s, "pushes", s.forge.count("PUSH"), 0)
	contains(s, s.onlyPull().Body, "lib/a.c")
	same(s, "pull requests", len(s.pulls("all")), 1)
}

func rewrittenUpstream(s *scene) {
	s.start(cleanFix())
	s.up.Git("commit", "--quiet", "--amend", "--message=The same files")
	s.handled()
	tip := s.fetch(branch)
	contains(s, s.down.Git("show", tip+":drift-baseline.tsv"), s.up.Git("rev-parse", "HEAD"))

	s.up.Git("reset", "--quiet", "--soft", s.up.Git("commit-tree", "-m", "A new root", "HEAD^{tree}"))
	contains(s, s.once().Error, "a person must run driftgate sync", "--allow-rewind")
	same(s, "writes", s.forge.writes(), 0)
}

func releaseOnASideBranch(s *scene) {
	start := s.up.Git("rev-parse", "HEAD")
	s.replace("drift-baseline.tsv", start, s.up.Commit(files{"README": "Only the pin has this.\n"}))
	s.replace("driftgate.toml", `ref = "main"`, `tags = "^1"`)
	s.push("main")
	s.up.Git("checkout", "--quiet", "-b", "release", start)
	s.up.Commit(cleanFix())
	s.up.Git("tag", "v1.0.1")
	s.up.Commit(nil)
	s.up.Git("tag", "core_1.0.2")

	s.handled()
	contains(s, s.log, "cannot be read as a version", "core_1.0.2")
	same(s, "a weakening", strings.Contains(s.onlyPull().Body, "sideways"), false)
	same(s, "status", s.status(s.fetch(branch)).Status, "success")
}

func unsafePathIsNotPushed(s *scene) {
	s.push("main")
	s.up.Git("config", "core.protectNTFS", "false")
	s.up.Commit(files{"src/GIT~1/config": "x\n"})
	contains(s, s.once().Error, "GIT~1", "not safe")
	same(s, "writes", s.forge.writes(), 0)
}

func brokenUpstreamHidesNoOther(s *scene) {
	const second = "[[upstream]]\nname = 'docs'\nurl = '%s/up/.git'\nbaseline = 'docs.tsv'\n[[upstream.map]]\nfrom = 'README'\nto = 'THEIRS'\n"
	s.down.Commit(files{
		"driftgate.toml": s.down.Read("driftgate.toml") + fmt.Sprintf(second, s.upstream.URL),
		"docs.tsv":       fmt.Sprintf("# driftgate-baseline: 1\n# upstream-commit: %s\nTHEIRS\t%s\n", s.up.Git("rev-parse", "HEAD"), s.up.Blob("README")),
		"THEIRS":         s.up.Read("README"),
	})
	s.push("main")
	s.up.Commit(cleanFix())
	s.upstream.refuse("/up/.git")
	contains(s, s.once().Error, "upstream docs: cannot reach")
	same(s, "draft", s.onlyPull().Draft, true)
	same(s, "status", s.status(s.fetch(branch)).Status, "error")

	s.upstream.stepIn(nil)
	s.handled()
	same(s, "pushes", s.forge.count("PUSH"), 0)
	same(s, "draft", s.onlyPull().Draft, false)
	same(s, "status", s.status(s.fetch(branch)).Status, "success")
}

func refusedPushGivesTheReason(s *scene) {
	s.push("main")
	s.mock.RefusePushes(s, s.repo, "Commits must have verified signatures.")
	s.up.Commit(cleanFix())
	contains(s, s.once().Error, "the server refused it: pre-receive hook declined", "Commits must have verified signatures.", "signing_key_env")
	for code, advice := range map[int]string{http.StatusForbidden: "the right to write", http.StatusBadGateway: "tries again"} {
		s.forge.stepIn(func(request string, w http.ResponseWriter, _ *http.Request) bool {
			isPush := strings.Contains(request, "git-receive-pack")
			if isPush {
				http.Error(w, "See ticket 4031.", code)
			}
			return isPush
		})
		contains(s, s.once().Error, "See ticket 4031.", advice)
	}
	same(s, "pull requests", len(s.pulls("all")), 0)
}
