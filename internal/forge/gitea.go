package forge

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net/http"

	"code.gitea.io/sdk/gitea"
)

// Gitea states no limit on bodies or descriptions, but takes seconds over a body of a megabyte.
func giteaDialect() dialect {
	return dialect{bodyLimit: 65_536, descriptionLimit: 255, targetURLLimit: 2048, draftPrefixes: []string{"WIP:", "[WIP]"}}
}

type giteaDriver struct {
	site string
	http *http.Client
}

func newGiteaDriver(site string, client *http.Client) *giteaDriver {
	client.Transport = asciiJSON{next: client.Transport}
	return &giteaDriver{site: site, http: client}
}

// api makes a client for one call, because the SDK keeps the context in the client.
func (g *giteaDriver) api(ctx context.Context) *gitea.Client {
	// NewClient fails only in its version check, which the empty version turns off.
	api, _ := gitea.NewClient(g.site, gitea.SetHTTPClient(g.http), gitea.SetContext(ctx), gitea.SetGiteaVersion(""))
	return api
}

func giteaPages[T any](list func(gitea.ListOptions) ([]*T, *gitea.Response, error)) iter.Seq2[*T, error] {
	return pages(func(number int) (page[T], error) {
		items, response, err := list(gitea.ListOptions{Page: number, PageSize: pageSize})
		if err != nil {
			return page[T]{}, err
		}
		return page[T]{items: items, next: response.NextPage, header: response.Header}, nil
	})
}

func giteaLogin(user *gitea.User) string {
	if user == nil {
		return ""
	}
	return user.UserName
}

func (g *giteaDriver) identity(ctx context.Context) (Identity, error) {
	user, _, err := g.api(ctx).GetMyUserInfo()
	if err != nil {
		return Identity{}, err
	}
	return Identity{Login: user.UserName, Name: cmp.Or(user.FullName, user.UserName), Email: user.Email, GitUser: user.UserName}, nil
}

func (g *giteaDriver) repo(ctx context.Context, repo string) (Repo, error) {
	found, _, err := g.api(ctx).GetRepo(ownerAndName(repo))
	if err != nil {
		return Repo{}, err
	}
	return giteaRepo(found), nil
}

func (g *giteaDriver) ownedRepos(ctx context.Context, owner string) ([]Repo, error) {
	repos, err := collect(converted(giteaPages(func(list gitea.ListOptions) ([]*gitea.Repository, *gitea.Response, error) {
		return g.api(ctx).ListOrgRepos(owner, gitea.ListOrgReposOptions{ListOptions: list})
	}), giteaRepo))
	if !errors.Is(err, ErrNotFound) {
		return repos, err
	}
	return collect(converted(giteaPages(func(list gitea.ListOptions) ([]*gitea.Repository, *gitea.Response, error) {
		return g.api(ctx).ListUserRepos(owner, gitea.ListReposOptions{ListOptions: list})
	}), giteaRepo))
}

// confirmEmpty asks git, since Gitea's flag lags behind the first push.
func (g *giteaDriver) confirmEmpty(ctx context.Context, repo string) (bool, error) {
	owner, name := ownerAndName(repo)
	refs, _, err := g.api(ctx).GetRepoRefs(owner, name, "heads")
	if errors.Is(err, ErrNotFound) {
		return true, nil
	}
	return len(refs) == 0, err
}

func giteaRepo(repo *gitea.Repository) Repo {
	// A repository that is not private is still no more visible than its owner.
	visibility := Private
	if !repo.Private && !repo.Internal && repo.Owner != nil {
		switch repo.Owner.Visibility {
		case gitea.VisibleTypePublic:
			visibility = Public
		case gitea.VisibleTypeLimited:
			visibility = Internal
		case gitea.VisibleTypePrivate:
		}
	}
	return Repo{
		FullName: repo.FullName, WebURL: repo.HTMLURL, DefaultBranch: repo.DefaultBranch,
		Visibility: visibility, Archived: repo.Archived, Empty: repo.Empty,
	}
}

// status reads every page: the list is sorted by the second, which leaves ties.
func (g *giteaDriver) status(ctx context.Context, repo, commit, statusContext string) (Status, error) {
	owner, name := ownerAndName(repo)
	var newest *gitea.Status
	for status, err := range giteaPages(func(list gitea.ListOptions) ([]*gitea.Status, *gitea.Response, error) {
		return g.api(ctx).ListStatuses(owner, name, commit, gitea.ListStatusesOption{ListOptions: list})
	}) {
		if err != nil {
			return Status{}, err
		}
		if status.Context == statusContext && (newest == nil || status.ID > newest.ID) {
			newest = status
		}
	}
	if newest == nil {
		return Status{}, nil
	}
	return Status{
		Context: statusContext, State: knownState(string(newest.State)),
		Description: newest.Description, TargetURL: newest.TargetURL, Author: giteaLogin(newest.Creator),
	}, nil
}

func (g *giteaDriver) setStatus(ctx context.Context, repo string, head Head, status Status) error {
	owner, name := ownerAndName(repo)
	_, _, err := g.api(ctx).CreateStatus(owner, name, head.Commit, gitea.CreateStatusOption{
		Context: status.Context, State: gitea.StatusState(status.State),
		Description: status.Description, TargetURL: status.TargetURL,
	})
	return err
}
