package visit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/workspace"
)

// attempts bounds how often a visit starts over because someone else got in first.
const attempts = 3

// Visit brings one repository up to date with what was true at the moment
// asked, or later. Last is its previous result, which names it.
func (s *Site) Visit(ctx context.Context, last board.Repo, asked time.Time) board.Repo {
	for attempt := 1; ; attempt++ {
		result := Unjudged(last)
		mayStartOver := attempt < attempts
		err := s.visit(ctx, &result, last, asked, mayStartOver)
		if errors.Is(err, git.ErrMoved) && mayStartOver {
			continue
		}
		if err != nil {
			result.Error = s.Describe(err)
		}
		return result
	}
}

// Unjudged returns the result of a run that starts now and reaches no verdict.
func Unjudged(last board.Repo) board.Repo {
	result := board.Repo{Key: last.Key, Account: last.Account, WebURL: last.WebURL, Verdict: board.NotRun, LastRun: time.Now().UTC()}
	for _, upstream := range last.Upstreams {
		unjudged := board.Upstream{Name: upstream.Name, URL: upstream.URL, Verdict: board.NotRun, Pin: upstream.Pin, Releases: upstream.Releases, Patched: upstream.Patched, Sync: upstream.Sync}
		if upstream.Audit.Verdict != "" {
			unjudged.Audit = board.Audit{Verdict: board.NotRun, Error: "the repository could not be read"}.WithLastKnown(upstream.Audit)
		}
		result.Upstreams = append(result.Upstreams, unjudged)
	}
	return result
}

func skip(result *board.Repo, why string) {
	result.Verdict, result.Note, result.Upstreams = board.Skipped, why, nil
}

func (s *Site) visit(ctx context.Context, result *board.Repo, last board.Repo, asked time.Time, mayStartOver bool) error {
	repo, err := s.Forge.Repo(ctx, result.Name)
	if err != nil {
		return err
	}
	result.WebURL = repo.WebURL
	switch {
	case repo.Archived:
		skip(result, "it is archived")
		return nil
	case repo.Empty:
		skip(result, "it is empty")
		return nil
	}
	d, err := s.open(ctx, repo, asked)
	if err != nil {
		return err
	}
	defer d.close()
	result.Commit = d.main.ID.String()

	w, configErr := d.workspace(ctx, d.main.ID, workspace.Options{})
	if errors.Is(configErr, workspace.ErrNoConfig) {
		skip(result, "no "+drift.ConfigFile+" on "+repo.DefaultBranch)
		if len(d.listed.BranchesStarting(branchPrefix)) == 0 {
			return nil
		}
	}
	pulls, err := d.listPulls(ctx)
	switch {
	case errors.Is(configErr, workspace.ErrNoConfig):
		return errors.Join(err, d.closeRemovedUpstreams(ctx, pulls, nil))
	case configErr != nil:
		return errors.Join(configErr, err, d.gatePulls(ctx, pulls))
	}
	err = errors.Join(err, d.followUpstreams(ctx, w, pulls, result, last))
	if errors.Is(err, git.ErrMoved) && mayStartOver {
		return err // The last attempt goes on, so that a sync that is stuck keeps no pull request from its status.
	}
	return errors.Join(err, d.closeRemovedUpstreams(ctx, pulls, w.Scopes), d.gatePulls(ctx, pulls))
}

// followUpstreams judges, audits and syncs each upstream. One that fails does not stop the next.
func (d *downstream) followUpstreams(ctx context.Context, w *workspace.Workspace, pulls *openPulls, result *board.Repo, last board.Repo) error {
	checked, _ := task.Check(w, task.CheckOptions{}) // Its error is among the failures below.
	result.Verdict = board.Verdict(checked.Verdict)
	var failures []error
	result.Upstreams = nil
	for _, judged := range checked.Judged {
		shown, err := follow(ctx, w, newSyncBranch(d, pulls, branchPrefix+judged.Name), judged, lastOf(last, judged.Name))
		if err != nil {
			failures = append(failures, fmt.Errorf("upstream %s: %w", judged.Name, err))
		}
		result.Upstreams = append(result.Upstreams, shown)
	}
	return errors.Join(failures...)
}

func follow(ctx context.Context, w *workspace.Workspace, branch *syncBranch, judged *task.Judged, last board.Upstream) (board.Upstream, error) {
	d := branch.downstream
	var auditErr error
	branch.audited, auditErr = d.auditMain(ctx, judged, last.Audit)
	branch.audited = branch.audited.WithLastKnown(last.Audit)
	shown := board.Upstream{
		Name: judged.Name, URL: d.site.Forge.Hide(judged.URL), Commit: judged.Commit, Verdict: board.Verdict(judged.Verdict),
		Pin: pinOf(judged, last.Pin), Releases: releasesOf(d, judged, last.Releases), Behind: behind(ctx, judged), Sync: branch.state(), Audit: branch.audited,
		Patched: last.Patched,
	}
	if judged.Side != nil {
		shown.Patched = inspect.PatchedFiles(judged.Side)
	}
	if branch.open != nil && branch.open.Number == last.Sync.Number {
		shown.Sync.Mends = last.Sync.Mends // Until this visit knows better.
	}
	if !branch.pulls.known && last.Sync.State != "" {
		shown.Sync = last.Sync
	}
	if judged.Err != nil || !branch.pulls.known {
		return shown, errors.Join(judged.Err, auditErr)
	}
	proposed, err := propose(w, judged)
	if err == nil {
		shown.Sync, err = branch.reconcile(ctx, proposed, last.Sync)
	}
	return shown, errors.Join(err, auditErr)
}

func lastOf(last board.Repo, name string) board.Upstream {
	if i := slices.IndexFunc(last.Upstreams, func(u board.Upstream) bool { return u.Name == name }); i >= 0 {
		return last.Upstreams[i]
	}
	return board.Upstream{}
}

// closeRemovedUpstreams closes the pull requests of upstreams that the config no longer has.
func (d *downstream) closeRemovedUpstreams(ctx context.Context, pulls *openPulls, scopes []*drift.Scope) error {
	var failures []error
	for _, pull := range slices.Clone(pulls.all) {
		name, isSync := syncedUpstream(pull)
		if isSync && d.isOurs(pull) && !slices.ContainsFunc(scopes, func(scope *drift.Scope) bool { return scope.Name == name }) {
			_, err := newSyncBranch(d, pulls, pull.Head.Branch).reconcile(ctx, nil, board.Sync{})
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

// syncedUpstream names the upstream whose sync branch a pull request is from. A fork's branch is never one.
func syncedUpstream(pull forge.Pull) (name string, isSync bool) {
	name, isSync = strings.CutPrefix(pull.Head.Branch, branchPrefix)
	return name, isSync && pull.Head.SameRepo
}

func behind(ctx context.Context, j *task.Judged) board.Behind {
	waiting := workspace.Waiting(j.Compared)
	behind := board.Behind{Files: len(waiting)}
	commits, err := j.Side.NotCarried(waiting)
	if err != nil {
		zerolog.Ctx(ctx).Debug().Err(err).Msg("cannot count the commits that are not carried")
	} else if len(commits) > 0 {
		behind.Commits = len(commits)
		behind.Since = commits[len(commits)-1].Date
	}
	return behind
}

// releasesOf looks again only when a commit or the list of tags has changed.
func releasesOf(d *downstream, j *task.Judged, last board.Releases) board.Releases {
	if j.Side == nil {
		return last
	}
	tags, _ := j.Side.Source.Tags() // Without them, only an archive has a version.
	basis := digest(append(slices.Sorted(slices.Values(tags)), d.main.ID.String(), j.Commit)...)
	if last.Basis == basis {
		return last
	}
	known, pin := j.Side.Releases, j.Side.Baseline.Pin()
	return board.Releases{
		Version: known.Of(pin).Version, Target: known.Of(j.Side.Commit).Version,
		Newest: known.Newest(pin, j.Side.Commit, j.Side.Ref).Version, Basis: basis,
	}
}

// pinOf leaves the date out where upstream no longer has the commit.
func pinOf(j *task.Judged, last board.Pin) board.Pin {
	if j.Side == nil {
		return last
	}
	id := j.Side.Baseline.Pin()
	if archive := j.Side.Baseline.Archive(); archive.Version != "" {
		return board.Pin{Version: archive.Version}
	}
	if id.IsZero() || source.IsNoPin(id) {
		return board.Pin{}
	}
	if last.Commit == id.String() && !last.Date.IsZero() {
		return last
	}
	pin := board.Pin{Commit: id.String()}
	if commits, err := j.Side.Log(history.Query{From: []object.ID{id}, Limit: 1}); err == nil && len(commits) == 1 {
		pin.Date = commits[0].Date.UTC()
	}
	return pin
}
