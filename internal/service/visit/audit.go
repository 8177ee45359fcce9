package visit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/workspace"
)

// auditMain audits one upstream of the default branch. It returns an error only if the source of advisories has failed.
func (d *downstream) auditMain(ctx context.Context, judged *task.Judged, last board.Audit) (board.Audit, error) {
	switch {
	case d.site.Advisories == nil:
		return board.Audit{}, nil
	case judged.Side == nil:
		return d.failedAudit(judged.Err), nil
	case judged.Side.Scope.SameRepository:
		return board.Audit{Verdict: board.Skipped}, nil // No advisory is about our own code.
	}
	edition, err := d.site.Advisories.edition(ctx, d)
	if err != nil {
		return d.failedAudit(err), err
	}
	basis := digest(edition, d.main.ID.String(), judged.Commit)
	if last.Basis == basis {
		if last.Verdict != board.NotRun {
			last.Time = d.now.UTC()
		}
		return last, nil
	}
	result := d.auditCommit(ctx, d.main.ID, judged.Name, edition)
	if result.Err != nil {
		return d.failedAudit(result.Err), result.Err
	}
	if err := result.Upstreams[0].Err; err != nil {
		return d.failedAudit(err), nil
	}
	shown := d.shownAudit(&result)
	shown.Basis = basis
	return shown, nil
}

func (d *downstream) failedAudit(cause error) board.Audit {
	return board.Audit{Verdict: board.NotRun, Error: d.site.Describe(cause)}
}

// auditCommit audits the upstream of that name. The report has either an Err, or just that upstream.
func (d *downstream) auditCommit(ctx context.Context, commit object.ID, name, edition string) audit.Report {
	w, err := d.workspace(ctx, commit, workspace.Options{Name: name})
	if err != nil {
		return audit.Report{Err: err}
	}
	// A slow source must leave the visit the time to gate its pull requests.
	if deadline, isSet := ctx.Deadline(); isSet {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Until(deadline)/2, errors.New("reading the advisories took too long; raise timeout"))
		defer cancel()
	}
	return audit.Run(ctx, w, d.site.Advisories.options(ctx, edition, d.asked))
}

// auditNow is auditCommit with the advisories as they are at present.
func (d *downstream) auditNow(ctx context.Context, commit object.ID, name string) audit.Report {
	edition, err := d.site.Advisories.edition(ctx, d)
	if err != nil {
		return audit.Report{Err: err}
	}
	return d.auditCommit(ctx, commit, name, edition)
}

func isSafe(state audit.State) bool { return state == audit.Fixed || state == audit.NotAffected }

func (d *downstream) shownAudit(result *audit.Report) board.Audit {
	shown := board.Audit{Verdict: board.Verdict(result.Verdict())}
	if shown.Verdict != board.NotRun {
		shown.Time = d.now.UTC()
	}
	if err := result.Cause(); err != nil {
		shown.Error = d.site.Describe(err)
	}
	for _, advisory := range result.Upstreams[0].Advisories {
		if isSafe(advisory.State) {
			shown.Safe++
		} else {
			shown.Advisories = append(shown.Advisories, board.Advisory{
				ID: advisory.ID, Aliases: advisory.Aliases, Summary: advisory.Summary, State: string(advisory.State),
			})
		}
	}
	return shown
}

// fixes is what a sync does for the advisories of the default branch.
type fixes struct {
	advisories []board.Advisory
	basis      string // "" if they are not known.
}

func (m fixes) ids() (ids []string) {
	for _, advisory := range m.advisories {
		ids = append(ids, advisory.ID)
	}
	return ids
}

// findFixes audits the sync's own commit: that upstream has a fix does not show that it reaches our copy.
func (b *syncBranch) findFixes(ctx context.Context, head *syncCommit, p *proposal, last board.Sync) (fixes, error) {
	if b.audited.Basis == "" {
		return fixes{}, nil
	}
	found := fixes{basis: digest(b.audited.Basis, head.ID.String())}
	fixed := last.Mends
	if len(b.audited.Advisories) > 0 && last.MendsBasis != found.basis {
		var err error
		if fixed, err = b.fixedBy(ctx, head, p); err != nil {
			return fixes{}, fmt.Errorf("auditing the sync: %w", err)
		}
	}
	for _, advisory := range b.audited.Advisories {
		if slices.Contains(fixed, advisory.ID) {
			found.advisories = append(found.advisories, advisory)
		}
	}
	return found, nil
}

// fixedBy returns the ids of the advisories that a sync's commit is safe from. It leaves out those about a
// file that the merge may still alter: one that waits for a person, or that the default branch has changed since.
func (b *syncBranch) fixedBy(ctx context.Context, head *syncCommit, p *proposal) (ids []string, err error) {
	result := b.auditNow(ctx, head.ID, p.Scope.Name)
	if result.Err != nil {
		return nil, result.Err
	}
	if err := result.Upstreams[0].Err; err != nil {
		return nil, err
	}
	parent, err := b.git().Commit(head.parent)
	if err != nil {
		return nil, err
	}
	unsettled, err := object.Changed(parent.Snapshot, b.main.Snapshot, nil)
	if err != nil {
		return nil, err
	}
	unsettled = slices.DeleteFunc(unsettled, func(path string) bool { return !p.Scope.Matches(path) })
	for _, step := range p.Plan.Open() {
		unsettled = append(unsettled, step.Path)
	}
	for _, advisory := range result.Upstreams[0].Advisories {
		concerns := func(path string) bool { return len(advisory.Paths) == 0 || slices.Contains(advisory.Paths, path) }
		if isSafe(advisory.State) && !slices.ContainsFunc(unsettled, concerns) {
			ids = append(ids, advisory.ID)
		}
	}
	return ids, nil
}

// Advisories is the operator's source of OSV records. It is safe for concurrent use.
type Advisories struct {
	Databases []string
	Dir       string      // Where a relative path starts.
	API       *osv.Client // Asked if there is no database.

	editions shared[string]
	readings shared[audit.SharedRecords]
}

func (a *Advisories) forgetBefore(moment time.Time) {
	a.editions.forgetBefore(moment)
	a.readings.forgetBefore(moment)
}

// edition returns a key that changes whenever an audit of the same commits could say something else. For
// the API, that is each hour. For databases, it is when a file changes, and each day, since acceptances expire.
func (a *Advisories) edition(ctx context.Context, d *downstream) (string, error) {
	if len(a.Databases) == 0 {
		return d.asked.UTC().Truncate(time.Hour).String(), nil // The same for all of a cycle, which shares its readings.
	}
	files, err := a.editions.get(ctx, "", d.asked, a.stamp)
	return files + d.now.UTC().Format(time.DateOnly), err
}

// stamp returns a digest of the name, size and time of each file in the databases.
func (a *Advisories) stamp() (string, error) {
	var parts []string
	for _, database := range a.Databases {
		if !filepath.IsAbs(database) {
			database = filepath.Join(a.Dir, database)
		}
		// A download is often put in place by moving a link.
		root, err := filepath.EvalSymlinks(database)
		if err == nil {
			err = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
				if info, statErr := os.Stat(path); statErr == nil {
					parts = append(parts, fmt.Sprint(path, info.Size(), info.ModTime().UnixNano()))
				}
				return err
			})
		}
		if err != nil {
			return "", fmt.Errorf("reading the advisories: %w; check osv in the service's config", err)
		}
	}
	return digest(parts...), nil
}

func (a *Advisories) options(ctx context.Context, edition string, asked time.Time) audit.Options {
	return audit.Options{
		Databases: a.Databases, Dir: a.Dir, API: a.API,
		Share: func(key string, read func() (audit.SharedRecords, error)) (audit.SharedRecords, error) {
			return a.readings.get(ctx, edition+key, asked, read)
		},
	}
}
