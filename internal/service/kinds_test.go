package service_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
)

// release tags upstream's tip, puts its archive into a folder, and returns the SHA-256 of that.
func (s *scene) release(folder, version string) string {
	s.up.Git("tag", "v"+version)
	path := filepath.Join(folder, version+".tar")
	s.up.Git("archive", "--prefix=core/", "--output", path, "HEAD")
	content, err := os.ReadFile(path)
	must(s, err)
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

// followArchives releases 1.0 into a folder, and pins the copy to it at the address that serves the folder.
func (s *scene) followArchives(address, folder string) {
	s.replace("driftgate.toml", `ref = "main"`, fmt.Sprintf("tags = '^1'\narchive = '%s/{version}.tar'", address))
	s.replace("drift-baseline.tsv", "1\n# upstream-commit: "+s.up.Git("rev-parse", "HEAD"), "2\n# upstream-archive: 1.0\tsha256="+s.release(folder, "1.0")+"\ttag=v1.0")
}

// archiveIsSynced has the upstream's tags name the releases, which come from another server.
func archiveIsSynced(s *scene) {
	releases := s.TempDir()
	store := newWire(s, http.FileServer(http.Dir(releases)))
	s.upstream.stepIn(func(_ string, w http.ResponseWriter, r *http.Request) bool {
		name, isRelease := strings.CutPrefix(r.URL.Path, "/releases/")
		if isRelease {
			http.Redirect(w, r, store.URL+"/"+name, http.StatusFound)
		}
		return isRelease
	})
	s.followArchives(s.upstream.URL+"/releases", releases)
	s.push("main")
	contains(s, s.once().Error, "allow_upstreams does not cover "+store.URL)
	same(s, "requests behind a redirect that is not allowed", store.count(), 0)

	s.allowed = append(s.allowed, store.URL)
	same(s, "pin", s.idle().Upstreams[0].Pin, board.Pin{Version: "1.0"})
	s.up.Commit(cleanFix())
	s.release(releases, "1.1")
	s.handled()
	tip := s.fetch(branch)
	contains(s, s.down.Git("show", tip+":lib/p.c"), "a fix", "int ours;")
	same(s, "status", s.status(tip).Status, "success")
	s.idle()
}

func commandsMakeADraft(s *scene) {
	ran := filepath.Join(s.folder, "ran")
	s.down.Commit(files{"driftgate.toml": s.down.Read("driftgate.toml") + fmt.Sprintf(
		"[[upstream.format]]\npaths = ['lib/p.c']\nrun = ['touch', %[1]q]\n"+
			"[[upstream.generate]]\ninputs = ['src/a.c']\noutputs = ['all.c']\nrun = ['touch', %[1]q]\n", ran)})
	draft := s.start(cleanFix())
	same(s, "draft", draft.Draft, true)
	contains(s, draft.Body, "lib/p.c", "format", "all.c", "generate")
	same(s, "status", s.status(s.fetch(branch)).Status, "failure")
	if _, err := os.Stat(ran); err == nil {
		s.Fatal("a command ran")
	}
	s.idle()
}

func archiveAloneIsNotAudited(s *scene) {
	releases := s.TempDir()
	s.up.Git("archive", "--prefix=core/", "--output", filepath.Join(releases, "1.0.tar"), "HEAD")
	content, err := os.ReadFile(filepath.Join(releases, "1.0.tar"))
	must(s, err)
	store := newWire(s, http.FileServer(http.Dir(releases)))
	s.allowed = []string{store.URL}
	s.replace("driftgate.toml", `ref = "main"`, "ref = '1.0'")
	s.down.Commit(files{"driftgate.toml": regexp.MustCompile(`url = .*`).ReplaceAllString(s.down.Read("driftgate.toml"), "archive = '"+store.URL+"/{version}.tar'")})
	s.replace("drift-baseline.tsv", "1\n# upstream-commit: "+s.up.Git("rev-parse", "HEAD"), fmt.Sprintf("2\n# upstream-archive: 1.0\tsha256=%x", sha256.Sum256(content)))
	s.push("main")
	s.publish("OSV-1", s.up.Commit(cleanFix()))
	shown := s.handled().Upstreams[0]
	same(s, "verdicts of the gate and the audit", fmt.Sprint(shown.Verdict, " ", shown.Audit.Verdict), "PASS NOT_RUN")
}

// sharedPatchIsNotTakenAway has two copies with one patch, which only the upstream of the first takes.
func sharedPatchIsNotTakenAway(s *scene) {
	patched := files{"src/p.c": gittest.Source("p", lines{30: "int ours;"})}
	s.up.Git("branch", "old")
	s.up.Write(patched)
	table := "[[upstream]]\nname = %[1]q\nbaseline = '%[1]s.tsv'\nurl = %[2]q\nref = %[3]q\n" +
		"[[upstream.map]]\nfrom = 'src'\nto = %[1]q\nonly_existing = true\n[[upstream.transform]]\npatches = '*.patch'\n"
	url := s.upstream.URL + "/up"
	s.down.Commit(files{
		"driftgate.toml": fmt.Sprintf(table, "core", url, "main") + fmt.Sprintf(table, "old", url, "old"),
		"ours.patch":     s.up.Git("diff") + "\n", "core/p.c": patched["src/p.c"], "old/p.c": patched["src/p.c"],
	})
	checkout, err := task.Lock(s.Context(), s.down.Dir, false)
	must(s, err)
	defer checkout.Close()
	_, err = adopt.Init(checkout, adopt.Request{Options: workspace.Options{Dir: s.down.Dir, Access: git.Access{CacheDir: s.TempDir()}}})
	must(s, err)
	s.down.Commit(nil)
	s.push("main")
	same(s, "verdict", s.idle().Verdict, board.Pass)

	s.up.Commit(patched)
	result := s.once()
	same(s, "open pull requests", len(s.pulls("open")), 0)
	contains(s, result.Error, "core has to change a part of ours.patch that old applies too")
}
