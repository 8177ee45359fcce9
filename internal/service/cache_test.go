package service_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/forge/forgetest"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/service"
)

// cached returns the folders of the repositories that the account has in the cache.
func (s *scene) cached() []string {
	folders, err := filepath.Glob(filepath.Join(s.folder, "cache", "account-*", "*.git"))
	must(s, err)
	return folders
}

func cacheShedsTheOldest(s *scene) {
	s.push("main")
	s.repos = []string{s.copyTo("-old")}
	s.cycle(service.Options{})
	old := s.cached()[0]
	s.repos = []string{s.repo}
	whole := s.cycle(service.Options{}).Usage.CacheBytes
	same(s, "repositories under the limit", len(s.cached()), 2)

	foreign := filepath.Join(filepath.Dir(old), "not-ours.git")
	must(s, os.Mkdir(foreign, 0o700))
	must(s, os.Chtimes(foreign, time.Unix(1, 0), time.Unix(1, 0)))
	s.topKeys = fmt.Sprintf("cache_limit = '%d'", whole-30_000) // More than the old repository's answers.
	rest := s.cycle(service.Options{}).Usage
	same(s, "within the limit", rest.CacheBytes <= rest.CacheLimit, true)
	same(s, "the oldest is kept", slices.Contains(s.cached(), old), false)
	same(s, "what is not ours is kept", slices.Contains(s.cached(), foreign), true)
	s.idle()
	same(s, "fetches of what was used last", s.forge.count("FETCH")+s.upstream.count("FETCH"), 0)
}

func cacheSparesWhatIsInUse(s *scene) {
	s.push("main")
	s.up.Commit(cleanFix())
	s.topKeys = "cache_limit = '1'\ninterval = '20ms'"
	running := s.serve()
	forgetest.WaitFor(s, "the sync", func() bool { return len(s.pulls("open")) == 1 })
	same(s, "every run was handled", strings.Contains(running.page("/metrics"), `driftgate_runs_total{result="failed"} 0`+"\n"), true)
}

func TestACacheThatWasUsedSinceItWasMeasuredStays(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "cache.git")
	must(t, os.Mkdir(folder, 0o700))
	for _, age := range []time.Duration{time.Hour, -time.Hour} {
		dropped, err := git.DropCache(folder, time.Now().Add(-age))
		must(t, err)
		same(t, fmt.Sprint("dropped when measured ", age, " ago"), dropped, age < 0)
	}
}
