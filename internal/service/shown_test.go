package service_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/driftgate/driftgate/internal/forge/forgetest"
	"github.com/driftgate/driftgate/internal/service"
	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func redStatusLeadsToItsReview(s *scene) {
	const dashboard = "https://gate.example.com/drift"
	green, red := s.propose("fine", harmless()), s.propose("edit", drifting())
	s.handled()
	same(s, "link without the dashboard's address", s.status(red).URL, "")

	s.topKeys = "dashboard_url = '" + dashboard + "/'"
	s.handled()
	s.idle()
	same(s, "link of a success", s.status(green).URL, "")
	path, isOurs := strings.CutPrefix(s.status(red).URL, dashboard)
	same(s, "the link is to the dashboard", isOurs, true)
	running := s.serve()
	running.waitFor(board.Pass)
	contains(s, running.page(path), "FAIL: 1 finding", "lib/a.c", "driftgate record")
	contains(s, running.page(strings.Replace(path, red, s.down.Git("rev-parse", "main"), 1)), "no open pull request has that commit")
}

func releasesAreNamed(s *scene) {
	pin := s.up.Git("rev-parse", "HEAD")
	s.up.Git("tag", "v1.6.55")
	s.replace("driftgate.toml", `ref = "main"`, `tags = "^1"`)
	s.push("main")
	tip := s.up.Commit(cleanFix())
	s.up.Git("tag", "v1.6.58")
	running := s.serve()
	shown := running.waitFor(board.Fail).Upstreams[0]
	same(s, "versions", fmt.Sprint([]string{shown.Version, shown.Target, shown.Newest}), "[1.6.55 1.6.58 1.6.58]")
	for _, page := range []string{"/", "/upstreams"} {
		contains(s, running.page(page), fmt.Sprintf(`"Version">1.6.55<small>%.10s`, pin), `"Newer"><b>1.6.58</b>`, `"Our patches">1 file<`)
	}
	contains(s, s.onlyPull().Title, "core 1.6.55 to 1.6.58 ("+tip[:7])
	contains(s, s.onlyPull().Body, fmt.Sprintf("from `1.6.55` (`%.12s`) to `1.6.58` (`%.12s`)", pin, tip))
}

// The rule matches nothing at the pin, and then undoes upstream's fix. Only the balance sees that.
func undoneFixMakesADraft(s *scene) {
	s.down.Commit(files{"driftgate.toml": s.down.Read("driftgate.toml") + "[[upstream.transform]]\nreplace = 'check(length);'\nwith = 'int a_5 = 5;'\n"})
	opened := s.start(files{"src/a.c": gittest.Source("a", lines{5: "check(length);"})})
	same(s, "a draft", opened.Draft, true)
	contains(s, opened.Body, "a person must decide 1 path", "lib/a.c", "check(length);")
	same(s, "status", s.status(s.fetch(branch)).Status, "failure")
}

func secretInAURLIsNeverShown(s *scene) {
	const secret = "made-up-secret"
	plain := s.upstream.URL + "/up"
	withLogin := strings.Replace(plain, "://", "://ann:"+secret+"@", 1)
	s.upstream.stepIn(func(_ string, w http.ResponseWriter, r *http.Request) bool {
		switch r.URL.Path {
		case "/signed.tar":
			http.Redirect(w, r, "/gone.tar?X-Amz-Signature="+secret, http.StatusFound)
		case "/login.tar":
			http.Redirect(w, r, withLogin, http.StatusFound)
		default:
			return false
		}
		return true
	})
	s.publish("OSV-1", s.up.Commit(cleanFix()))
	s.topKeys += "\ndashboard_url = 'https://gate.example.com'"
	config, rows := s.down.Read("driftgate.toml"), s.down.Read("drift-baseline.tsv")
	archived := strings.Replace(rows, "1\n# upstream-commit: "+s.up.Git("rev-parse", "HEAD~"), "2\n# upstream-archive: 1.0\tsha256="+strings.Repeat("a", 64), 1)
	asArchive := func(location string) files {
		return files{"driftgate.toml": strings.NewReplacer("url =", "archive =", plain, location, `"main"`, `"1.0"`).Replace(config), "drift-baseline.tsv": archived}
	}
	asURL := func(location string) files {
		return files{"driftgate.toml": strings.Replace(config, plain, location, 1), "drift-baseline.tsv": rows}
	}
	changes := []files{
		asURL(withLogin), asURL(strings.Replace(withLogin, "ann:", "", 1)), asURL(plain + "?access_token=" + secret), asURL(withLogin + `" junk "`),
		asArchive(withLogin + ".tar"), asArchive(plain + ".tar?private_token=" + secret),
		asArchive(s.upstream.URL + "/signed.tar"), asArchive(s.upstream.URL + "/login.tar"),
	}
	// Each is a pull request of a sound repository, and the default branch of another, whose pull request takes the secret out.
	var heads [][2]string
	for i, change := range changes {
		name := fmt.Sprint("topic-", i)
		other := s.repo + "-" + name
		heads = append(heads, [2]string{s.repo, s.propose(name, change)})
		heads = append(heads, [2]string{other, s.branchOff(name+"-mended", func() {
			s.down.Git("merge", "--quiet", "--ff-only", name)
			s.down.Commit(asURL(plain))
		})})
		s.pushTo(other, name+":refs/heads/main", name+"-mended")
		s.host.OpenPull(s, other, name+"-mended", "main")
		s.repos = append(s.repos, other)
	}
	shown := map[string]string{}
	status := s.cycle(service.Options{})
	same(s, "repositories without a verdict", status.Unhandled(), len(changes))
	shown["log"], shown["pull requests"] = s.log, fmt.Sprint(s.pulls("open"))
	running := s.serve()
	forgetest.WaitFor(s, "all visits", func() bool {
		text := running.page("/status.json")
		return strings.Contains(text, "last_run") && !strings.Contains(text, string(board.Pending))
	})
	pages := []string{"/", "/upstreams", "/status.json", "/metrics"}
	for _, head := range heads {
		key := board.Key{Forge: s.forge.URL, Name: head[0]}
		pages = append(pages, "/"+board.ReviewPath(key, head[1]), "/report?upstream=core&forge="+key.Forge+"&repo="+key.Name)
		given := s.host.Status(s, head[0], head[1])
		same(s, "a status on "+head[0], given.Status != "", true)
		shown["status of "+head[1]] = fmt.Sprint(given)
	}
	for _, page := range pages {
		shown[page] = running.page(page)
	}
	must(s, filepath.WalkDir(s.folder, func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path) // The service is at work there.
		shown[path] = path + string(content)
		return nil
	}))
	for place, text := range shown {
		if before, _, isShown := strings.Cut(text, secret); isShown {
			s.Errorf("the secret is in %s, after %q", place, before[max(0, len(before)-150):])
		}
	}
}
