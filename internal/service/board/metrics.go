package board

import (
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/driftgate/driftgate/internal/task/audit"
)

// family is one metric. Prometheus's client library is not used, because
// importing it registers collectors at the start of every command.
type family struct{ *dto.MetricFamily }

// add takes the labels as names and values in turn.
func (f family) add(value float64, labels ...string) {
	sample := &dto.Metric{}
	for label := range slices.Chunk(labels, 2) {
		sample.Label = append(sample.Label, &dto.LabelPair{Name: &label[0], Value: &label[1]})
	}
	if f.GetType() == dto.MetricType_COUNTER {
		sample.Counter = &dto.Counter{Value: &value}
	} else {
		sample.Gauge = &dto.Gauge{Value: &value}
	}
	f.Metric = append(f.Metric, sample)
}

type families []family

func (all *families) declare(name, help string) family {
	kind := dto.MetricType_GAUGE
	if strings.HasSuffix(name, "_total") {
		kind = dto.MetricType_COUNTER
	}
	f := family{&dto.MetricFamily{Name: new("driftgate_" + name), Help: &help, Type: &kind}}
	*all = append(*all, f)
	return f
}

// metrics reads the board at each scrape, so a verdict turns stale, and a repository leaves, by itself.
func metrics(results *Board) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		status := results.Status(time.Now())
		var all families
		all.describeService(&status)
		all.describeUsage(status.Usage)
		all.describeRepos(status.Repos)
		all.describeAudits(status.Repos)
		w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
		for _, f := range all {
			if len(f.Metric) == 0 {
				continue // The encoder refuses a family without samples.
			}
			if _, err := expfmt.MetricFamilyToText(w, f.MetricFamily); err != nil {
				return // The scraper has gone.
			}
		}
	}
}

func (all *families) describeService(status *Status) {
	runs := all.declare("runs_total", "Runs on one repository.")
	runs.add(float64(status.Runs.Handled), "result", "handled")
	runs.add(float64(status.Runs.Failed), "result", "failed")
	all.declare("run_seconds_total", "Time spent in runs.").add(status.Runs.Took.Seconds())
	all.declare("listing_errors", "Patterns in repos that failed or matched nothing.").add(float64(len(status.Problems)))
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	all.declare("memory_bytes", "Memory that the Go runtime holds.").add(float64(memory.Sys - memory.HeapReleased))
	all.declare("goroutines", "Goroutines that exist.").add(float64(runtime.NumGoroutine()))
}

func (all *families) describeRepos(repos []Repo) {
	var (
		repoVerdict = all.declare("repository_verdict", "1 for the repository's present verdict.")
		repoError   = all.declare("repository_error", "1 if the last run could not do all of its work.")
		lastRun     = all.declare("repository_last_run_timestamp_seconds", "When the last run began.")
		verdict     = all.declare("upstream_verdict", "1 for the upstream's present verdict.")
		sync        = all.declare("upstream_sync", "1 for the state of the upstream's pull request.")
		files       = all.declare("upstream_behind_files", "Files whose upstream change is not carried.")
		commits     = all.declare("upstream_behind_commits", "Upstream commits that are not carried.")
	)
	for i := range repos {
		repo := &repos[i]
		labels := func(more ...string) []string {
			return append([]string{"forge", repo.Forge, "repo", repo.Name}, more...)
		}
		repoVerdict.add(1, labels("verdict", string(repo.Verdict))...)
		repoError.add(float64(min(len(repo.Error), 1)), labels()...)
		if !repo.LastRun.IsZero() {
			lastRun.add(float64(repo.LastRun.Unix()), labels()...)
		}
		for _, upstream := range repo.Upstreams {
			verdict.add(1, labels("upstream", upstream.Name, "verdict", string(upstream.Verdict))...)
			sync.add(1, labels("upstream", upstream.Name, "state", string(upstream.Sync.State))...)
			if upstream.Verdict != NotRun {
				files.add(float64(upstream.Behind.Files), labels("upstream", upstream.Name)...)
				commits.add(float64(upstream.Behind.Commits), labels("upstream", upstream.Name)...)
			}
		}
	}
}

func (all *families) describeUsage(usage Usage) {
	all.declare("cache_bytes", "The size of the cache, when it was last measured.").add(float64(usage.CacheBytes))
	all.declare("cache_limit_bytes", "The size past which the cache sheds.").add(float64(usage.CacheLimit))
	limit := all.declare("forge_rate_limit", "Requests that the forge allows an account in one period.")
	remaining := all.declare("forge_rate_limit_remaining", "Requests that are left in this period, as the forge last said.")
	for _, quota := range usage.Quotas {
		labels := []string{"forge", quota.Forge, "account", strconv.Itoa(quota.Account + 1)}
		limit.add(float64(quota.Limit), labels...)
		remaining.add(float64(quota.Remaining), labels...)
	}
}

// describeAudits keeps the last counts through an outage. It has none before the first verdict, since 0 would read as clean.
func (all *families) describeAudits(repos []Repo) {
	var (
		verdict    = all.declare("upstream_audit_verdict", "1 for the present verdict of the upstream's audit.")
		advisories = all.declare("upstream_advisories", "Advisories that the copies are not known to be safe from.")
		when       = all.declare("upstream_audit_timestamp_seconds", "When the audit that is counted had its verdict.")
		mends      = all.declare("upstream_sync_mends", "Advisories that the open sync mends.")
	)
	for i := range repos {
		for _, upstream := range repos[i].Upstreams {
			labels := func(more ...string) []string {
				return append([]string{"forge", repos[i].Forge, "repo", repos[i].Name, "upstream", upstream.Name}, more...)
			}
			if upstream.Audit.Verdict != "" {
				verdict.add(1, labels("verdict", string(upstream.Audit.Verdict))...)
			}
			if upstream.Audit.Time.IsZero() {
				continue
			}
			when.add(float64(upstream.Audit.Time.Unix()), labels()...)
			for _, state := range []audit.State{audit.Affected, audit.Unclear, audit.Accepted} {
				advisories.add(float64(upstream.Audit.Count(string(state))), labels("state", string(state))...)
			}
			mends.add(float64(len(upstream.Sync.Mends)), labels()...)
		}
	}
}
