// Package audit says, for each OSV advisory about an upstream, whether our copy is affected.
//
// Start with [Run]. It does first what a version scanner does, and then lets content refine that. For each upstream:
//
//   - It finds the names of our packages and of their repository (manifests.go, names.go), and keeps
//     the records that concern those (records.go).
//   - It finds our version among the package's tags (series.go), and asks whether a record lists it (versions.go).
//   - It plans what the content must be asked (inquiry.go). A listed release is affected unless we have the fix or none
//     of its files (listed.go). One that is left out is safe unless our edits spoil it (leftout.go).
//   - Where versions cannot tell, each start of a range in upstream's graph becomes a question: which commits introduced
//     the bug, and which would remedy it (graph.go, ranges.go)? A record often names a release and not the fix,
//     and then every commit that leads to that release is a candidate (releases.go).
//   - It drops the commits that our edits cannot have brought in or undone (edits.go), compares our copy with the rest in one pass
//     (copy.go, fixes.go), and answers (answer.go, introduced.go).
//     Only strong evidence makes a copy safe, and even that is withdrawn if we hold the code in another file (moved.go).
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// State is how an advisory stands with our copy.
type State string

// The states, as the output spells them.
const (
	Affected    State = "affected"
	Unclear     State = "unclear"
	Accepted    State = "accepted"
	Fixed       State = "fixed"
	NotAffected State = "not-affected"
)

// States returns the states, the gravest first.
func States() []State { return []State{Affected, Unclear, Accepted, Fixed, NotAffected} }

// Fails reports whether the state fails the audit.
func (s State) Fails() bool { return s == Affected || s == Unclear }

func gravestFirst(a, b Finding) int {
	return slices.Index(States(), a.State) - slices.Index(States(), b.State)
}

// Finding is a state with what shows it.
type Finding struct {
	State    State
	Evidence string   // A sentence.
	Paths    []string // Our files that it concerns. None, if those are not known or we hold none.
	Fix      Fix

	// otherPaths are those that content alone gives for a listed release. An acceptance may have been written for them.
	otherPaths *[]string
}

// Advisory is one record, judged.
type Advisory struct {
	ID       string
	Aliases  []string
	Summary  string
	Severity osv.Severity
	Finding
	// These are set only if the state is Accepted.
	Unaccepted    State // What the content says.
	Reason, Until string
}

// Upstream is the audit of one upstream's copies.
type Upstream struct {
	Name       string
	URL        string // As the config has it.
	IsNameless bool   // It has no package and no address, so records are matched by their commits alone.
	IsPrivate  bool   // By its URL's login or the config, so the API was asked only about its commits.
	Packages   []osv.Package
	Pin        object.ID
	Releases   []string // The purl and version of each package of which the pin is a release.
	Files      string   // A digest of the files that we hold.
	Upgrade    Upgrade
	Advisories []Advisory // The gravest state first, and then the highest severity.
	Withdrawn  int        // How many records about it no longer stand.
	Err        error      // Why it could not be audited.
}

// Report is the audit of a workspace.
type Report struct {
	Snapshot  string
	Time      time.Time
	Upstreams []Upstream
	Databases []string // As the user typed them; none for the API.
	Records   int      // How many were read.
	// Unreadable holds an error for each record that could not be read. It might have been about us.
	Unreadable []error
	// Warnings tell of records that are readable, but name no commit that could be looked for.
	Warnings []string
	Err      error // Why nothing could be audited.

	several bool // The config has other upstreams, so a command needs --name.
}

// failure says which upstreams could not be audited, or is nil.
func (r *Report) failure() error {
	causes := []error{r.Err}
	for _, u := range r.Upstreams {
		causes = append(causes, u.Err)
	}
	return errors.Join(causes...)
}

// Cause says why the audit is incomplete, or is nil.
func (r *Report) Cause() error {
	if err := r.failure(); err != nil || len(r.Unreadable) == 0 {
		return err
	}
	return r.Unreadable[0]
}

// IsComplete reports whether every record was read, and every upstream was audited.
func (r *Report) IsComplete() bool { return r.Cause() == nil }

// Count returns how many advisories have a state.
func (r *Report) Count(state State) (n int) {
	for _, u := range r.Upstreams {
		for i := range u.Advisories {
			if u.Advisories[i].State == state {
				n++
			}
		}
	}
	return n
}

// Uncovered returns how many audited upstreams no record is about. That is no sign that they are safe.
func (r *Report) Uncovered() int {
	return len(only(r.Upstreams, func(u Upstream) bool { return u.Err == nil && len(u.Advisories)+u.Withdrawn == 0 }))
}

// Verdict is PASS only if every record was read, and every upstream was audited.
func (r *Report) Verdict() gate.Verdict {
	switch {
	case r.failure() != nil, len(r.Upstreams) == 0:
		return gate.NotRun
	case r.Count(Affected)+r.Count(Unclear) > 0:
		return gate.Fail // No record that was unreadable could change that.
	case len(r.Unreadable) > 0:
		return gate.NotRun
	}
	return gate.Pass
}

// Options says where the records come from.
type Options struct {
	Databases []string    // Files, folders and zip archives.
	Dir       string      // Where a relative path starts.
	API       *osv.Client // Asked if there is no database.
	Progress  io.Writer   // Gets a meter, if set.
	// Share, if set, may answer with what read gave another audit that had the same key.
	Share func(key string, read func() (SharedRecords, error)) (SharedRecords, error)
}

// Run audits each selected upstream. The workspace must have History set.
func Run(ctx context.Context, w *workspace.Workspace, options Options) Report {
	result, _ := run(ctx, w, options, func(*osv.Record) bool { return true })
	return result
}

// run judges the wanted records. It also returns the state of each upstream, which is nil for one that failed.
func run(ctx context.Context, w *workspace.Workspace, options Options, wanted func(*osv.Record) bool) (result Report, upstreams []*audited) {
	result = Report{Snapshot: w.Label, Time: w.Now(), Databases: options.Databases, several: len(w.AllScopes) > 1}
	urls, err := inspect.ConfiguredURLs(w)
	if err != nil {
		return Report{Err: err}, nil
	}
	someAreForeign := slices.ContainsFunc(w.Scopes, func(scope *drift.Scope) bool { return !scope.SameRepository })
	described, states := make([]*Upstream, len(w.Scopes)), make([]*audited, len(w.Scopes))
	// Each upstream also loads those that copy from our own files, and they may share a source with any other.
	takeTurns := slices.ContainsFunc(w.AllScopes, func(scope *drift.Scope) bool { return scope.SameRepository })
	var turn sync.Mutex
	_ = w.Each(func(i int) error { // An upstream that fails stops no other.
		if takeTurns {
			turn.Lock()
			defer turn.Unlock()
		}
		scope := w.Scopes[i]
		if scope.SameRepository && someAreForeign {
			return nil // No advisory is about our own code.
		}
		u := &Upstream{Name: scope.Name, URL: cmp.Or(urls[scope.Name], scope.URL)}
		s, err := open(ctx, w, scope, u.URL)
		if err != nil {
			u.Err = w.About(scope, err)
		} else {
			s.describe(u, len(options.Databases) == 0)
		}
		described[i], states[i] = u, s
		return nil
	})
	for i, u := range described {
		if u != nil {
			result.Upstreams = append(result.Upstreams, *u)
			upstreams = append(upstreams, states[i])
		}
	}
	opened := slices.DeleteFunc(slices.Clone(upstreams), func(s *audited) bool { return s == nil })
	if len(opened) == 0 {
		return result, upstreams
	}
	progress := &meter{out: options.Progress}
	defer progress.clear()
	collect := gather
	if options.Share != nil {
		collect = gatherShared
	}
	if result.Err = collect(ctx, opened, &options, progress, &result); result.Err != nil {
		return result, upstreams
	}
	for i, s := range upstreams {
		if s == nil {
			continue
		}
		if err := s.judgeAll(&result.Upstreams[i], progress, wanted); err != nil {
			result.Upstreams[i].Err = w.About(s.Scope, err)
		}
	}
	return result, upstreams
}

func (s *audited) describe(u *Upstream, asksAPI bool) {
	u.Pin, u.Files = s.configured.Baseline.Pin(), s.fingerprint(nil)
	u.IsNameless, u.IsPrivate = len(s.urls)+len(s.Packages) == 0, asksAPI && s.asksByCommitOnly()
	for _, m := range s.Packages {
		u.Packages = append(u.Packages, m.Package)
	}
}

// judgeAll first works out which commits each record is about, so that the content is asked about all of them at once.
func (s *audited) judgeAll(u *Upstream, progress *meter, wanted func(*osv.Record) bool) error {
	if len(s.records) == 0 {
		return s.err
	}
	if err := s.read(); err != nil {
		return err
	}
	var planned [][]*inquiry
	var fixes []object.ID
	for i, id := range slices.Sorted(maps.Keys(s.records)) {
		progress.show("Finding the advisories' commits: %d/%d", i+1, len(s.records))
		record := s.records[id]
		if !wanted(record) {
			continue
		}
		if !record.Withdrawn.IsZero() && !record.Withdrawn.After(s.now) {
			u.Withdrawn++
			continue
		}
		inquiries, err := s.inquiries(record)
		if err != nil {
			return fmt.Errorf("finding the commits of %s: %w", quote.Path(id), err)
		}
		planned = append(planned, inquiries)
		for _, q := range inquiries {
			fixes = append(fixes, q.fixes()...)
		}
	}
	progress.clear()
	if err := s.copy.judgeFixes(fixes, progress.out); err != nil {
		return err
	}
	fails := map[*osv.Record]bool{}
	for _, inquiries := range planned {
		record := inquiries[0].record
		finding, err := s.conclude(inquiries)
		if err != nil {
			return fmt.Errorf("judging %s: %w", quote.Path(record.ID), err)
		}
		advisory := Advisory{ID: record.ID, Aliases: record.Aliases, Summary: record.Summary, Severity: record.Severity, Finding: finding}
		s.applyAcceptance(&advisory)
		u.Advisories = append(u.Advisories, advisory)
		fails[record] = advisory.State.Fails()
	}
	slices.SortStableFunc(u.Advisories, func(a, b Advisory) int {
		return cmp.Or(gravestFirst(a.Finding, b.Finding), cmp.Compare(b.Severity, a.Severity))
	})
	u.Upgrade = s.upgrade(only(slices.Concat(planned...), func(q *inquiry) bool { return q.other == "" }), func(record *osv.Record) bool { return fails[record] })
	for _, m := range s.Packages {
		v, err := s.seriesOf(s.keyOf(m.Package))
		if err != nil {
			return err
		}
		if v.isExact && len(v.ours) > 0 && m.PURL("") != "" {
			u.Releases = append(u.Releases, m.PURL(v.releases[v.highest()].number))
		}
	}
	return nil
}

// meter shows what the audit is doing, on one line of a terminal.
type meter struct {
	out   io.Writer // Nil if nobody is watching.
	shown time.Time
}

func (m *meter) show(format string, args ...any) {
	const pause = 100 * time.Millisecond
	if m.out != nil && time.Since(m.shown) >= pause {
		fmt.Fprintf(m.out, "\r"+format+"\x1b[K", args...)
		m.shown = time.Now()
	}
}

// clear frees the line, and lets the next step show at once.
func (m *meter) clear() {
	if !m.shown.IsZero() {
		fmt.Fprint(m.out, "\r\x1b[K")
		m.shown = time.Time{}
	}
}

// only returns a new list of the items to keep.
func only[Item any](items []Item, keeps func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return !keeps(item) })
}

func all[Item any](items []Item, holds func(Item) bool) bool {
	return !slices.ContainsFunc(items, func(item Item) bool { return !holds(item) })
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }
