package service_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/driftgate/driftgate/internal/forge/forgetest"
	"github.com/driftgate/driftgate/internal/service"
	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

// publish writes an advisory that a commit fixes, and has the service read its folder.
func (s *scene) publish(id, fix string) {
	s.Helper()
	folder := filepath.Join(s.folder, "osv")
	must(s, os.MkdirAll(folder, 0o700))
	must(s, os.WriteFile(filepath.Join(folder, id+".json"), s.advisory(id, fix), 0o600))
	s.topKeys = `osv = ["osv"]`
}

func (s *scene) advisory(id, fix string) []byte {
	return fmt.Appendf(nil, `{"id": %q, "modified": "2026-01-01T00:00:00Z", "summary": "<b>An overflow</b>", "aliases": ["CVE-2026-1"], "affected": [{"ranges":
		[{"type": "GIT", "repo": "https://example.invalid/core", "events": [{"introduced": "0"}, {"fixed": %q}]}]}]}`, id, fix)
}

func (s *scene) fixWhatWeOmit() string {
	return s.up.Commit(files{"src/o.c": gittest.Source("o", lines{5: "a fix"})})
}

func outline(u board.Upstream) string {
	var advisories []string
	for _, advisory := range u.Audit.Advisories {
		advisories = append(advisories, advisory.ID+" "+advisory.State)
	}
	return fmt.Sprint(u.Audit.Verdict, " ", advisories, " safe ", u.Audit.Safe, " mends ", u.Sync.Mends)
}

func auditShowsTheFlawAndItsMend(s *scene) {
	s.push("main")
	s.publish("OSV-1", s.up.Commit(cleanFix()))
	s.publish("OSV-2", s.fixWhatWeOmit())
	shown := s.handled().Upstreams[0]
	same(s, "audit", outline(shown), "FAIL [OSV-1 affected] safe 1 mends [OSV-1]")
	same(s, "pin", shown.Pin.Commit+shown.Pin.Date.Format(" 2006-01-02"), s.up.Git("log", "-1", "--format=%H %cs", "HEAD~2"))
	contains(s, s.onlyPull().Body, "this sync fixes 1 advisory", "`OSV-1, CVE-2026-1` `<b>An overflow</b>`")
	same(s, "edits after opening", s.forge.count("PATCH"), 0)
	same(s, "audit by a new service", outline(s.idle().Upstreams[0]), outline(shown))

	s.host.Squash(s, s.repo, 1)
	same(s, "audit after the merge", outline(s.handled().Upstreams[0]), "PASS [] safe 2 mends []")
}

func laterAdvisoryMarksTheSync(s *scene) {
	s.publish("OSV-0", s.fixWhatWeOmit())
	before := s.start(cleanFix())
	running := s.serve()
	same(s, "audit", running.waitFor(board.Fail).Upstreams[0].Audit.Verdict, board.Pass)

	s.publish("OSV-1", s.up.Git("rev-parse", "HEAD"))
	running.hook("push", s.repo, hookSecret)
	forgetest.WaitFor(s, "the audit", func() bool { return strings.Contains(running.page("/upstreams?q=cve-2026-1"), "fixes OSV-1") })
	contains(s, running.page("/report?upstream=core&forge="+s.forge.URL+"&repo="+s.repo), "Vendored code in "+s.repo, ">1 affected<", ">OSV-1<")
	contains(s, s.onlyPull().Body, "this sync fixes 1 advisory", "driftgate review: PASS")

	must(s, os.Remove(filepath.Join(s.folder, "osv", "OSV-1.json")))
	running.hook("push", s.repo, hookSecret)
	forgetest.WaitFor(s, "the body as it was", func() bool { return s.onlyPull().Body == before.Body })
}

func conflictMendsNothing(s *scene) {
	s.push("main")
	s.publish("OSV-1", s.up.Commit(cleanFix()))
	s.up.Commit(files{"src/p.c": gittest.Source("p", lines{5: "a fix", 30: "int theirs;"})})
	same(s, "audit", outline(s.handled().Upstreams[0]), "FAIL [OSV-1 affected] safe 0 mends []")
	same(s, "marked", strings.Contains(s.onlyPull().Body, "Security"), false)
}

func failedAuditIsNotClean(s *scene) {
	s.push("main")
	s.up.Commit(cleanFix())
	s.topKeys = `osv = ["osv"]`
	result := s.once()
	contains(s, result.Error, "check osv")
	same(s, "audit without its source", outline(result.Upstreams[0]), "NOT_RUN [] safe 0 mends []")
	same(s, "status of the sync, which goes on", s.status(s.fetch(branch)).Status, "success")

	s.publish("OSV-0", s.fixWhatWeOmit())
	must(s, os.WriteFile(filepath.Join(s.folder, "osv", "cut.json"), []byte(`{"id": `), 0o600))
	audit := s.once().Upstreams[0].Audit
	same(s, "audit with a record that is cut short", audit.Verdict, board.NotRun)
	contains(s, audit.Error, "cut.json")
}

func holdersShareOneReading(s *scene) {
	record := s.advisory("OSV-1", s.up.Commit(cleanFix()))
	tip := s.up.Git("rev-parse", "HEAD")
	var readings atomic.Int64
	api := newWire(s, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if query, _ := io.ReadAll(r.Body); strings.Contains(string(query), tip) {
			readings.Add(1)
		}
		fmt.Fprintf(w, `{"vulns": [%s]}`, record)
	}))
	s.topKeys = fmt.Sprintf("osv_api = %q", api.URL)
	s.push("main")
	s.handled()
	alone := api.count()
	same(s, "readings, for the default branch's pin and the sync's", readings.Load(), 2)

	api.reset()
	s.repos = []string{s.repo, s.copyTo("-a"), s.copyTo("-b")}
	status := s.cycle(service.Options{})
	same(s, "requests for three, against those for one", api.count(), alone)
	same(s, "holders who lack the fix", len(status.ByUpstream("osv-1")[0].Holders), 3)
}

// The sync's commit has the fix only because it starts from before the default branch lost it.
func olderSyncMendsNoLaterFlaw(s *scene) {
	flawed := s.down.Read("lib/a.c")
	s.publish("OSV-1", s.up.Commit(files{"src/a.c": flawed + "a fix\n"}))
	s.start(nil)
	s.host.Squash(s, s.repo, 1)
	s.down.Git("merge", "--quiet", "--ff-only", s.fetch("main"))
	s.publish("OSV-2", s.up.Commit(cleanFix()))
	s.handled()

	s.down.Commit(files{"lib/a.c": flawed, "README": "new\n"})
	s.push("main")
	same(s, "audit", outline(s.handled().Upstreams[0]), "FAIL [OSV-1 affected OSV-2 affected] safe 0 mends [OSV-2]")
}

// A running service remembers its audits, and must not show one that no longer holds.
func rememberedAuditEnds(s *scene) {
	s.push("main")
	s.publish("OSV-1", s.up.Commit(cleanFix()))
	running := s.serve()
	running.waitFor(board.Fail)
	expect := func(verdict board.Verdict) {
		s.Helper()
		running.hook("push", s.repo, hookSecret)
		same(s, "audit", running.waitFor(verdict).Upstreams[0].Audit.Verdict, verdict)
	}
	s.host.Squash(s, s.repo, 1)
	expect(board.Pass)
	for _, server := range []*wire{s.upstream, s.forge} {
		server.refuse("/info/refs")
		expect(board.NotRun)
		server.stepIn(nil)
		expect(board.Pass)
	}
}

func outageForgetsNothing(s *scene) {
	s.push("main")
	s.publish("OSV-1", s.up.Commit(cleanFix()))
	running := s.serve()
	running.waitFor(board.Fail)
	for _, outage := range []struct {
		server *wire
		part   string
	}{{s.forge, "/"}, {s.upstream, "/"}, {s.forge, "/info/refs"}} {
		before := running.waitFor(board.Fail).Upstreams[0]
		outage.server.refuse(outage.part)
		running.hook("push", s.repo, hookSecret)
		during := running.waitFor(board.NotRun).Upstreams[0]
		same(s, "audit", outline(during), "NOT_RUN [OSV-1 affected] safe 0 mends [OSV-1]")
		same(s, "its time and the pin", fmt.Sprint(during.Audit.Time, during.Pin), fmt.Sprint(before.Audit.Time, before.Pin))
		contains(s, running.page("/upstreams?q=CVE-2026-1"), "1 with open advisories", " ago: 1 open", "OSV-1</a> affected")
		contains(s, running.page("/metrics"), `state="affected"} 1`, "upstream_audit_timestamp_seconds{", `verdict="NOT_RUN"} 1`)
		outage.server.stepIn(nil)
		running.hook("push", s.repo, hookSecret)
	}
}

func editDuringAnAuditSurvives(s *scene) {
	opened := s.start(cleanFix())
	record := s.advisory("OSV-1", s.up.Git("rev-parse", "HEAD"))
	api := newWire(s, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.host.SetBody(s, s.repo, opened.Number, opened.Body+"\n\nA remark.")
		s.mock.SetTitle(s.repo, opened.Number, "My title")
		fmt.Fprintf(w, `{"vulns": [%s]}`, record)
	}))
	s.topKeys = fmt.Sprintf("osv_api = %q", api.URL)
	s.handled()
	contains(s, s.onlyPull().Title+s.onlyPull().Body, "this sync fixes 1 advisory", "A remark.", "My title")
}
