// Package audit says, for each OSV advisory about an upstream, whether our copy is affected.
//
// Start with [Run]. For each upstream it takes four steps:
//
//   - It keeps the records that concern the upstream (records.go).
//   - It finds each record's ranges in upstream's graph of commits (graph.go, ranges.go). Each start of a range
//     becomes a question: which commits introduced the bug, and which would remedy it? A record often names
//     a release and not the fix, and then every commit that leads to that release is a candidate (releases.go).
//   - It compares our copy with all those commits in one pass (copy.go, fixes.go).
//   - It answers each question (answer.go, introduced.go). Only strong evidence makes a copy safe, and even that
//     is withdrawn if we hold the fixed code in another file than upstream does (moved.go).
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/git"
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
}

// Advisory is one record, judged.
type Advisory struct {
	ID      string
	Aliases []string
	Summary string
	Finding
	// These are set only if the state is Accepted.
	Unaccepted    State // What the content says.
	Reason, Until string
}

// Upstream is the audit of one upstream's copies.
type Upstream struct {
	Name       string
	URL        string // As the config has it.
	IsNameless bool   // It is known only by a path, so records are matched by their commits alone.
	Pin        object.ID
	Advisories []Advisory // The gravest first.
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
	for _, scope := range w.Scopes {
		if scope.SameRepository && someAreForeign {
			continue // No advisory is about our own code.
		}
		u := Upstream{Name: scope.Name, URL: cmp.Or(urls[scope.Name], scope.URL)}
		s, err := open(w, scope, u.URL)
		if err != nil {
			u.Err = w.About(scope, err)
		} else {
			u.Pin, u.IsNameless = s.Baseline.Pin(), len(s.urls) == 0
		}
		result.Upstreams, upstreams = append(result.Upstreams, u), append(upstreams, s)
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

// audited is one upstream under audit: its history, our copy, and the records that concern it.
type audited struct {
	*workspace.Side
	*graph
	copy    *ourCopy
	pin     object.ID
	now     time.Time
	urls    []string // Those of its locations that are no paths.
	records map[string]*osv.Record
}

func open(w *workspace.Workspace, scope *drift.Scope, configuredURL string) (*audited, error) {
	side, err := w.Load(scope)
	if err != nil {
		return nil, err
	}
	if err := workspace.NeedPin(scope, side.Baseline); err != nil {
		return nil, err
	}
	s := &audited{Side: side, pin: side.Baseline.Pin(), now: w.Now(), records: map[string]*osv.Record{}}
	s.urls = slices.DeleteFunc(slices.Compact([]string{configuredURL, scope.URL}), func(location string) bool { return !git.IsURL(location) })
	if s.graph, err = readGraph(side); err != nil {
		return nil, err
	}
	if s.copy, err = readCopy(side, s.graph); err != nil {
		return nil, err
	}
	return s, nil
}

// isAt reports whether a repository's key is that of the upstream.
func (s *audited) isAt(key string) bool {
	return key != "" && slices.ContainsFunc(s.urls, func(url string) bool { return osv.RepositoryKey(url) == key })
}

// isAbout reports whether a range names the upstream's repository, or a commit that it has.
func (s *audited) isAbout(span osv.Range) bool {
	hasCommit := func(e osv.Event) bool { return s.has(e.At) }
	return s.isAt(span.Repo) || slices.ContainsFunc(span.Events, hasCommit)
}

func (s *audited) isConcernedBy(record *osv.Record) bool {
	isOurFix := func(link osv.Link) bool { return s.isAt(link.Repo) || s.has(link.Commit) }
	return slices.ContainsFunc(record.Ranges, s.isAbout) || slices.ContainsFunc(record.Homes, s.isAt) || slices.ContainsFunc(record.Fixes, isOurFix)
}

// offer keeps a record if it concerns the upstream. Of two with one id, it keeps the later.
func (s *audited) offer(record *osv.Record) (concerns bool) {
	kept, isKnown := s.records[record.ID]
	// A withdrawal may come without the ranges.
	isRetraction := isKnown && !record.Withdrawn.IsZero()
	concerns = isRetraction || s.isConcernedBy(record)
	isOutdated := isKnown && record.Modified.Before(kept.Modified)
	if concerns && !isOutdated {
		s.records[record.ID] = record
	}
	return concerns
}

// judgeAll first works out which commits each record is about, so that the content is asked about all of them at once.
func (s *audited) judgeAll(u *Upstream, progress *meter, wanted func(*osv.Record) bool) error {
	var asked []*osv.Record
	var fixes []object.ID
	questions := map[string][]question{}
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
		var err error
		if questions[id], err = s.questions(record); err != nil {
			return fmt.Errorf("finding the commits of %s: %w", quote.Path(id), err)
		}
		asked, fixes = append(asked, record), append(fixes, fixesOf(questions[id])...)
	}
	progress.clear()
	if err := s.copy.judgeFixes(fixes, progress.out); err != nil {
		return err
	}
	for _, record := range asked {
		finding, err := s.answerAll(questions[record.ID])
		if err != nil {
			return fmt.Errorf("judging %s: %w", quote.Path(record.ID), err)
		}
		advisory := Advisory{ID: record.ID, Aliases: record.Aliases, Summary: record.Summary, Finding: finding}
		s.applyAcceptance(&advisory)
		u.Advisories = append(u.Advisories, advisory)
	}
	slices.SortStableFunc(u.Advisories, func(a, b Advisory) int { return gravestFirst(a.Finding, b.Finding) })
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
