package audit

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/osv"
)

func (s *scene) ends(result Report, want gate.Verdict, advisories int, cause string) {
	s.Helper()
	if result.Verdict() != want || len(result.Upstreams[0].Advisories) != advisories || !strings.Contains(fmt.Sprint(result.Cause()), cause) {
		s.Errorf("want %s with %d advisories and %q, got %s: %+v", want, advisories, cause, result.Verdict(), result)
	}
}

func TestARecordConcernsAnUpstreamByItsNameOrItsCommits(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	const elsewhere = "repo=https://example.invalid/other"
	s.advise(elsewhere, always, "fixed="+s.change("a", 5, check))
	s.is(Affected)
	s.advise(elsewhere, always, "fixed="+unknown)
	s.ends(s.audit(), gate.Pass, 0, "")
	s.advise(elsewhere, always, "fixed=soon")
	if warnings := s.audit().Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], `TEST-1.json:1 was skipped: fixed is "soon"`) {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestAWithdrawnRecordIsOnlyCounted(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.advise(always)
	s.file("later.yaml", "id: TEST-1\nmodified: 2024-02-01T00:00:00Z\nwithdrawn: 2024-02-01T00:00:00Z\n")
	result := s.audit()
	if s.ends(result, gate.Pass, 0, ""); result.Upstreams[0].Withdrawn != 1 {
		t.Errorf("got %+v", result)
	}
	s.now = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	s.ends(s.audit(), gate.Fail, 1, "")
}

func TestAnUnreadableRecordIsNeverGreen(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.file("broken.json", "{")
	s.ends(s.audit(), gate.NotRun, 0, "no readable OSV record")
	s.advise(always, "fixed="+s.change("a", 5, check))
	s.ends(s.audit(), gate.Fail, 1, "broken.json")
	s.pinHere()
	s.ends(s.audit(), gate.NotRun, 1, "broken.json")
}

func TestAShallowUpstreamHasNoVerdict(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.advise(always, "fixed="+s.change("a", 5, check))
	s.change("b", 15, feature)
	s.pinHere()
	s.up = s.up.Clone("--depth=1")
	s.ends(s.audit(), gate.NotRun, 0, "git fetch --unshallow")
}

func TestTheAPIIsAskedAboutEveryVersion(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.advise(always, "fixed="+s.change("a", 5, check))
	s.pinHere()
	s.hold("a", nil)
	record, err := os.ReadFile(filepath.Join(s.database, "TEST-1.json"))
	must(t, err)
	// As OSV does, the mock calls no commit affected that descends from the fix.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if query, _ := io.ReadAll(r.Body); strings.Contains(string(query), `"name":"`+repository+`"`) {
			fmt.Fprintf(w, `{"vulns": [%s]}`, record)
		} else {
			fmt.Fprint(w, "{}")
		}
	}))
	defer server.Close()
	api := osv.NewClient(server.URL)
	api.Backoff = time.Millisecond
	s.ends(s.run(Options{API: api}), gate.Fail, 1, "")
	api.URL += "/\x7f"
	s.ends(s.run(Options{API: api}), gate.NotRun, 0, "asking the OSV API")
}

func TestProgressLeavesTheLineClear(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.advise(always, "fixed="+s.change("a", 5, check))
	var shown strings.Builder
	s.run(Options{Databases: []string{s.database}, Progress: &shown})
	if !strings.HasPrefix(shown.String(), "\rReading advisories: 1") || !strings.HasSuffix(shown.String(), "\r\x1b[K") {
		t.Errorf("shown %q", shown.String())
	}
}

func TestAnAcceptanceEndsOnItsDateOrWithItsFiles(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.advise(always, "fixed="+s.change("a", 5, check))
	s.now = time.Date(2030, 1, 31, 23, 0, 0, 0, time.UTC)
	must(t, s.accept(Acceptance{ID: "cve-0-1", Reason: "We never\tcall it.", Until: "2030-01-31"}))
	s.hold("b", lines{30: ours})
	s.is(Accepted, "We never\tcall it.", "otherwise affected")
	s.hold("a", lines{30: ours})
	s.is(Affected, "the files concerned have changed")
	s.hold("a", nil)
	s.now = s.now.Add(time.Hour)
	s.is(Affected, "ran out after 2030-01-31")
	must(t, s.accept(Acceptance{ID: "TEST-1", Reason: "Still."}))
	s.is(Accepted, "Still.")
	if baseline := s.down.Read("drift-baseline.tsv"); strings.Count(baseline, "TEST-1") != 1 {
		t.Errorf("the baseline is\n%s", baseline)
	}
	s.hold("a", lines{5: check})
	s.is(Fixed)
}

func TestAnAcceptanceWithoutKnownFilesEndsWithAnyChange(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.advise(always)
	must(t, s.accept(Acceptance{ID: "TEST-1", Reason: "Harmless."}))
	s.is(Accepted)
	s.hold("b", lines{30: ours})
	s.is(Affected, "has ended")
}

func TestARefusedAcceptanceWritesNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.advise(always, "fixed="+s.change("a", 5, check))
	s.pinHere()
	for says, acceptance := range map[string]Acceptance{
		"needs --reason":    {ID: "TEST-1", Reason: " "},
		"is not a date":     {ID: "TEST-1", Reason: "Why.", Until: "soon"},
		"already passed":    {ID: "TEST-1", Reason: "Why.", Until: "2001-01-01"},
		"no advisory":       {ID: "TEST-2", Reason: "Why."},
		"nothing to accept": {ID: "TEST-1", Reason: "Why."},
	} {
		if err := s.accept(acceptance); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("want %q, got %v", says, err)
		}
	}
	if status := s.down.Git("status", "--porcelain"); status != "" {
		t.Errorf("written: %s", status)
	}
}
