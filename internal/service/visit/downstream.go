package visit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// downstream is a watched repository, open for one visit.
type downstream struct {
	forge.Repo
	site   *Site
	self   forge.Identity
	asked  time.Time // Nothing that was read before this moment is believed.
	now    time.Time
	remote *git.Remote
	listed git.Listing
	main   history.Commit // The default branch's tip.
	pushed map[string]object.ID

	trees     *git.TreeCache
	upstreams map[string]*git.Remote
	reviews   map[[2]object.ID]*report.Run // By head and base.
}

func (s *Site) open(ctx context.Context, repo forge.Repo, asked time.Time) (*downstream, error) {
	self, err := s.Forge.Identity(ctx)
	if err != nil {
		return nil, err
	}
	d := &downstream{
		Repo: repo, site: s, self: self, asked: asked, now: time.Now(), pushed: map[string]object.ID{},
		trees: &git.TreeCache{}, upstreams: map[string]*git.Remote{}, reviews: map[[2]object.ID]*report.Run{},
	}
	if d.remote, err = git.OpenRemote(ctx, repo.CloneURL, s.access(self, true), true, d.trees); err != nil {
		return nil, err
	}
	d.listed, err = d.remote.List()
	if err == nil {
		d.main, err = d.fetchBranch(repo.DefaultBranch)
	}
	if err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *downstream) close() {
	d.remote.Close()
	for _, remote := range d.upstreams {
		remote.Close()
	}
}

func (d *downstream) git() *git.Repo { return d.remote.Cache() }

// tip returns where a branch is, as far as this visit knows, or the zero ID.
func (d *downstream) tip(branch string) object.ID {
	if id, pushed := d.pushed[branch]; pushed {
		return id
	}
	return d.listed.Branch(branch)
}

func (d *downstream) fetchBranch(branch string) (history.Commit, error) {
	if d.tip(branch).IsZero() {
		return history.Commit{}, fmt.Errorf("%s has no branch %s", d.FullName, quote.Path(branch))
	}
	return d.remote.Commit(d.tip(branch))
}

func (d *downstream) push(commit object.ID, branch string) error {
	err := d.remote.Push(commit, branch, d.tip(branch))
	if err == nil {
		d.pushed[branch] = commit
	}
	return err
}

// workspace opens a fetched commit. Whatever its config says, it reaches upstreams only through the trust rules.
func (d *downstream) workspace(ctx context.Context, commit object.ID, options workspace.Options) (*workspace.Workspace, error) {
	options.Rev, options.History, options.Now = commit.String(), true, d.now
	options.Connect = func(location string) (source.Source, error) { return d.connect(ctx, location) }
	options.AdmitArchive, options.Access = d.site.Trust.AdmitArchive, d.site.access(d.self, false)
	return workspace.In(ctx, d.git(), d.trees, options)
}

func (d *downstream) connect(ctx context.Context, location string) (source.Source, error) {
	grant, err := d.site.Trust.Admit(d.Repo, location, func(name string) (forge.Repo, error) {
		return d.site.repos.get(ctx, name, d.asked, func() (forge.Repo, error) { return d.site.Forge.Repo(ctx, name) })
	})
	if err != nil {
		return nil, err
	}
	if remote, open := d.upstreams[grant.URL]; open {
		return source.Remote(remote), nil
	}
	remote, err := d.openUpstream(ctx, grant.URL, !grant.Anonymously)
	if err != nil && grant.Anonymously && grant.WithToken {
		remote, err = d.openUpstream(ctx, grant.URL, true)
	}
	if err != nil {
		return nil, errors.Join(err, grant.Refusal)
	}
	d.upstreams[grant.URL] = remote
	return source.Remote(remote), nil
}

func (d *downstream) openUpstream(ctx context.Context, url string, withToken bool) (*git.Remote, error) {
	remote, err := git.OpenRemote(ctx, url, d.site.access(d.self, withToken), true, d.trees)
	if err != nil {
		return nil, err
	}
	// Listing comes first even for a pin: the cache must not answer for an upstream that has been locked since.
	listing, err := d.site.listings.get(ctx, fmt.Sprint(url, " ", withToken), d.asked, remote.List)
	if err != nil {
		return nil, err
	}
	remote.Assume(listing)
	return remote, nil
}

// review audits one fetched commit against another, once in a visit.
func (d *downstream) review(ctx context.Context, head, base object.ID) *report.Run {
	key := [2]object.ID{head, base}
	if run, done := d.reviews[key]; done {
		return run
	}
	run := &report.Run{Command: report.Review, Version: d.site.Version}
	w, err := d.workspace(ctx, head, workspace.Options{Pinned: true})
	if err == nil {
		run.Result, err = review.Run(w, base.String())
	}
	run.Err, d.reviews[key] = err, run
	return run
}
