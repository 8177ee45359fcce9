// Package board holds the last result of each repository, and serves the dashboard, the reports,
// the metrics, the probes and the webhook. It is only a view: the service loses nothing when it
// starts with an empty one. Start with [Board] and [Handler].
package board

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task/audit"
)

// Board is safe for concurrent use.
type Board struct {
	staleAfter time.Duration

	mutex    sync.Mutex
	repos    map[Key]Repo
	problems map[int][]Problem // By the forge's place in the config.
	runs     Runs
	usage    Usage
}

// New returns an empty board for a service that runs every interval.
func New(interval time.Duration) *Board {
	return &Board{staleAfter: 2 * interval, repos: map[Key]Repo{}, problems: map[int][]Problem{}}
}

// Watch adds a repository, unless it is there.
func (b *Board) Watch(key Key, account int) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if _, watched := b.repos[key]; !watched {
		b.repos[key] = Repo{Key: key, Account: account, Verdict: Pending}
	}
}

// Forget removes a repository.
func (b *Board) Forget(key Key) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	delete(b.repos, key)
}

// Last returns a repository's result as it was posted.
func (b *Board) Last(key Key) (result Repo, watched bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	result, watched = b.repos[key]
	return result, watched
}

// Post replaces a watched repository's result.
func (b *Board) Post(result Repo, took time.Duration) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.runs.Took += took
	if result.Error == "" {
		b.runs.Handled++
	} else {
		b.runs.Failed++
	}
	if _, watched := b.repos[result.Key]; watched {
		b.repos[result.Key] = result
	}
}

// PostProblems replaces the problems of the forge at a place in the config.
func (b *Board) PostProblems(place int, problems []Problem) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.problems[place] = problems
}

// PostCache records the size of the cache.
func (b *Board) PostCache(bytes, limit int64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.usage.CacheBytes, b.usage.CacheLimit = bytes, limit
}

// PostQuota replaces an account's rate limit.
func (b *Board) PostQuota(quota Quota) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.usage.Quotas = slices.DeleteFunc(slices.Clone(b.usage.Quotas), func(old Quota) bool { return old.Account == quota.Account })
	b.usage.Quotas = append(b.usage.Quotas, quota)
}

// Status returns a copy of the board, sorted by name, in which old results are [Stale].
func (b *Board) Status(now time.Time) Status {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	status := Status{Schema: 1, Time: now.UTC(), Runs: b.runs, Usage: b.usage, Problems: []Problem{}, Repos: make([]Repo, 0, len(b.repos))}
	for _, place := range slices.Sorted(maps.Keys(b.problems)) {
		status.Problems = append(status.Problems, b.problems[place]...)
	}
	for _, repo := range b.repos {
		stale := repo.Verdict != Pending && now.Sub(repo.LastRun) > b.staleAfter
		if stale {
			repo.Verdict = Stale
		}
		repo.Upstreams = append([]Upstream{}, repo.Upstreams...)
		for i := range repo.Upstreams {
			upstream := &repo.Upstreams[i]
			upstream.Report = "report?" + url.Values{"forge": {repo.Forge}, "repo": {repo.Name}, "upstream": {upstream.Name}}.Encode()
			if stale {
				upstream.Verdict = Stale
			}
			if stale && upstream.Audit.Verdict != "" {
				upstream.Audit.Verdict = Stale
			}
		}
		status.Repos = append(status.Repos, repo)
	}
	slices.SortFunc(status.Repos, func(x, y Repo) int { return cmp.Or(cmp.Compare(x.Forge, y.Forge), cmp.Compare(x.Name, y.Name)) })
	return status
}

// Verdict is the gate's, or says why the board has none to show.
type Verdict string

// The verdicts.
const (
	Pass    Verdict = "PASS"
	Fail    Verdict = "FAIL"
	NotRun  Verdict = "NOT_RUN"
	Stale   Verdict = "STALE"   // The last run is more than two intervals ago.
	Pending Verdict = "PENDING" // There has been no run yet.
	Skipped Verdict = "SKIPPED" // There is nothing to check, for the reason in Note.
)

// Key names a watched repository.
type Key struct {
	Forge string `json:"forge"` // Its URL.
	Name  string `json:"name"`
}

// Repo is the result of the last run on a repository.
type Repo struct {
	Key
	Account   int        `json:"-"` // The place in the config of the [[forge]] table that watches it.
	WebURL    string     `json:"url,omitempty"`
	Verdict   Verdict    `json:"verdict"`
	Commit    string     `json:"commit,omitempty"` // Of the default branch.
	Note      string     `json:"note,omitempty"`
	Error     string     `json:"error,omitempty"` // What could not be done, for any upstream or pull request.
	LastRun   time.Time  `json:"last_run,omitzero"`
	Upstreams []Upstream `json:"upstreams"`
}

// Upstream is how a repository's default branch stands to one upstream.
type Upstream struct {
	Name    string  `json:"name"`
	URL     string  `json:"url"`
	Verdict Verdict `json:"verdict"`
	Commit  string  `json:"commit,omitempty"`
	Pin     Pin     `json:"pin,omitzero"`
	Releases
	Patched int    `json:"patched_files"` // How many of upstream's files we hold with an edit.
	Behind  Behind `json:"behind"`
	Sync    Sync   `json:"sync"`
	Audit   Audit  `json:"audit,omitzero"` // Zero where the operator has set no source of advisories.
	Report  string `json:"report"`         // Relative to the dashboard.
}

// Releases names an upstream's commits by their versions. Each is "" where there is none.
type Releases struct {
	Version string `json:"version,omitempty"`        // That the copy is.
	Target  string `json:"target_version,omitempty"` // That a sync would take it to.
	Newest  string `json:"newest_version,omitempty"`
	Basis   string `json:"-"` // A digest of their inputs. While it stays the same, they are not looked up again.
}

// Upgrade says what is newer than the copy.
func (r Releases) Upgrade() report.Upgrade { return report.UpgradeOf(r.Version, r.Target, r.Newest) }

// Pin is what the copies were last synced with.
type Pin struct {
	Commit  string    `json:"commit,omitempty"`
	Date    time.Time `json:"date,omitzero"`
	Version string    `json:"version,omitempty"` // Of an archive, which has no commit.
}

// Audit is how the copies stand to the advisories about their upstream.
type Audit struct {
	Verdict    Verdict    `json:"verdict"`
	Error      string     `json:"error,omitempty"`
	Advisories []Advisory `json:"advisories,omitempty"` // Those that the copies are not known to be safe from.
	Safe       int        `json:"safe"`                 // How many are fixed, or never applied.
	Time       time.Time  `json:"time,omitzero"`        // Of the last audit that had a verdict, whose advisories are listed.
	Basis      string     `json:"-"`                    // A digest of its inputs, which spares a repeat; "" if it must be tried again.
}

// WithLastKnown adds to an audit without a verdict what the last one knew, so that an outage hides no advisory.
func (a Audit) WithLastKnown(last Audit) Audit {
	if a.Verdict != NotRun || last.Time.IsZero() {
		return a
	}
	a.Advisories, a.Safe, a.Time = slices.Clone(a.Advisories), last.Safe, last.Time
	for _, known := range last.Advisories {
		if !slices.ContainsFunc(a.Advisories, func(other Advisory) bool { return other.ID == known.ID }) {
			a.Advisories = append(a.Advisories, known)
		}
	}
	return a
}

// IsRemembered reports whether the advisories are those of an earlier run.
func (a Audit) IsRemembered() bool { return !a.Time.IsZero() && a.Verdict != Pass && a.Verdict != Fail }

// LacksFix reports whether the copies are affected, or were when that was last known.
func (a Audit) LacksFix() bool {
	return a.Verdict == Fail || slices.ContainsFunc(a.Advisories, func(known Advisory) bool { return known.State == string(audit.Affected) })
}

// Count returns how many of the advisories have a state.
func (a Audit) Count(state string) (n int) {
	for _, known := range a.Advisories {
		if known.State == state {
			n++
		}
	}
	return n
}

// IsComplete reports whether every advisory was judged, so that one which is not listed does not apply.
func (a Audit) IsComplete() bool {
	return a.Error == "" && slices.Contains([]Verdict{Pass, Fail, Skipped}, a.Verdict)
}

// Advisory is an OSV record that concerns the copies.
type Advisory struct {
	ID      string   `json:"id"`
	Aliases []string `json:"aliases,omitempty"`
	Summary string   `json:"summary,omitempty"`
	State   string   `json:"state"` // "affected", "unclear" or "accepted".
}

// Behind measures the upstream changes that are not carried, deferred ones included.
type Behind struct {
	Files   int       `json:"files"`
	Commits int       `json:"commits"`
	Since   time.Time `json:"since,omitzero"` // The date of the oldest of those commits.
}

// SyncState says what became of an upstream's sync.
type SyncState string

// The states of a sync.
const (
	NoSync   SyncState = "none"
	Proposed SyncState = "open"
	Draft    SyncState = "draft"    // It needs a person.
	Held     SyncState = "held"     // A person has taken the branch over.
	Declined SyncState = "declined" // A person closed it.
)

// Sync is an upstream's pull request.
type Sync struct {
	State      SyncState `json:"state"`
	Number     int       `json:"number,omitempty"`
	URL        string    `json:"url,omitempty"`
	Mends      []string  `json:"mends,omitempty"` // The ids of the advisories that it fixes.
	Content    string    `json:"-"`               // The digest of the upstream content that was declined.
	MendsBasis string    `json:"-"`               // A digest of the inputs of Mends.
}

// Problem is a pattern of repositories that could not be listed.
type Problem struct {
	Forge string `json:"forge"`
	Error string `json:"error"`
}

// Status is the whole board at one moment.
type Status struct {
	Schema   int       `json:"schema"`
	Time     time.Time `json:"time"`
	Problems []Problem `json:"problems"`
	Repos    []Repo    `json:"repositories"`
	Runs     Runs      `json:"-"`
	Usage    Usage     `json:"-"`
}

// Usage is what the service has taken of what is limited.
type Usage struct {
	CacheBytes, CacheLimit int64
	Quotas                 []Quota
}

// Quota is what a forge last said of an account's rate limit.
type Quota struct {
	Forge            string
	Account          int // The place in the config of its [[forge]] table.
	Limit, Remaining int
}

// Runs counts the visits to repositories since the service started.
type Runs struct {
	Handled, Failed int
	Took            time.Duration
}

// Unhandled counts the repositories and the patterns that the last run could not deal with, or did not reach.
func (s *Status) Unhandled() int {
	count := len(s.Problems)
	for i := range s.Repos {
		if s.Repos[i].Error != "" || s.Repos[i].Verdict == Pending {
			count++
		}
	}
	return count
}
