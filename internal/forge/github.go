package forge

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/google/go-github/v93/github"
)

func githubDialect() dialect {
	return dialect{bodyLimit: 65_536, descriptionLimit: 140, targetURLLimit: 2048}
}

type githubEndpoints struct {
	root          *url.URL // both APIs are below it
	rest, graphQL string
	noReplyDomain string
}

// githubEndpointsOf knows that GitHub's own clouds serve the API from a host of
// its own, and Enterprise Server from a path.
func githubEndpointsOf(site *url.URL) githubEndpoints {
	host := strings.TrimPrefix(hostAndPort(site), "www.")
	if host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		root := &url.URL{Scheme: "https", Host: "api." + host}
		return githubEndpoints{root, root.String() + "/", root.String() + "/graphql", "users.noreply." + host}
	}
	root := site.JoinPath("api")
	return githubEndpoints{root, root.String() + "/v3/", root.String() + "/graphql", "users.noreply." + site.Hostname()}
}

type githubDriver struct {
	api       *github.Client
	endpoints githubEndpoints
	known     atomic.Pointer[githubAccount]
}

func newGitHubDriver(endpoints githubEndpoints, client *http.Client) (*githubDriver, error) {
	api, err := github.NewClient(github.WithHTTPClient(client),
		github.WithURLs(&endpoints.rest, &endpoints.rest), github.WithDisableRateLimitCheck())
	return &githubDriver{api: api, endpoints: endpoints}, err
}

func githubPages[T any](list func(github.ListOptions) ([]*T, *github.Response, error)) iter.Seq2[*T, error] {
	return pages(func(number int) (page[T], error) {
		items, response, err := list(github.ListOptions{Page: number, PerPage: pageSize})
		if err != nil {
			return page[T]{}, err
		}
		return page[T]{items: items, next: response.NextPage, header: response.Header}, nil
	})
}

func (g *githubDriver) repo(ctx context.Context, repo string) (Repo, error) {
	owner, name := ownerAndName(repo)
	found, _, err := g.api.Repositories.Get(ctx, owner, name)
	return githubRepo(found), err
}

func (g *githubDriver) ownedRepos(ctx context.Context, owner string) ([]Repo, error) {
	account, err := g.account(ctx)
	if err != nil {
		return nil, err
	}
	if account.installation {
		return githubRepos(func(list github.ListOptions) ([]*github.Repository, *github.Response, error) {
			installed, response, err := g.api.Apps.ListRepos(ctx, &list)
			if err != nil || installed == nil {
				return nil, response, err
			}
			return installed.Repositories, response, nil
		})
	}
	repos, err := githubRepos(func(list github.ListOptions) ([]*github.Repository, *github.Response, error) {
		return g.api.Repositories.ListByOrg(ctx, owner, &github.RepositoryListByOrgOptions{Sort: "full_name", ListOptions: list})
	})
	if errors.Is(err, ErrNotFound) {
		return g.userRepos(ctx, owner)
	}
	return repos, err
}

// userRepos joins two lists: a user's own shows only what is public.
func (g *githubDriver) userRepos(ctx context.Context, user string) ([]Repo, error) {
	public, err := githubRepos(func(list github.ListOptions) ([]*github.Repository, *github.Response, error) {
		return g.api.Repositories.ListByUser(ctx, user, &github.RepositoryListByUserOptions{ListOptions: list})
	})
	if err != nil {
		return nil, err
	}
	private, err := githubRepos(func(list github.ListOptions) ([]*github.Repository, *github.Response, error) {
		return g.api.Repositories.ListByAuthenticatedUser(ctx, &github.RepositoryListByAuthenticatedUserOptions{
			Visibility: "private", Affiliation: "owner,collaborator", ListOptions: list,
		})
	})
	return append(public, private...), err
}

func githubRepos(list func(github.ListOptions) ([]*github.Repository, *github.Response, error)) ([]Repo, error) {
	return collect(converted(githubPages(list), githubRepo))
}

// confirmEmpty looks for a branch: a small or new repository has the size 0 too.
func (g *githubDriver) confirmEmpty(ctx context.Context, repo string) (bool, error) {
	owner, name := ownerAndName(repo)
	branches, _, err := g.api.Repositories.ListBranches(ctx, owner, name, &github.BranchListOptions{ListOptions: github.ListOptions{PerPage: 1}})
	return len(branches) == 0, err
}

func githubRepo(repo *github.Repository) Repo {
	visibility := Public
	if repo.GetVisibility() == "internal" {
		visibility = Internal
	} else if repo.GetPrivate() {
		visibility = Private
	}
	return Repo{
		FullName: repo.GetFullName(), WebURL: repo.GetHTMLURL(), DefaultBranch: repo.GetDefaultBranch(),
		Visibility: visibility, Archived: repo.GetArchived(), Empty: repo.GetSize() == 0,
	}
}

// status takes the first match, since the list is newest first.
func (g *githubDriver) status(ctx context.Context, repo, commit, statusContext string) (Status, error) {
	owner, name := ownerAndName(repo)
	for status, err := range githubPages(func(list github.ListOptions) ([]*github.RepoStatus, *github.Response, error) {
		return g.api.Repositories.ListStatuses(ctx, owner, name, commit, &list)
	}) {
		if err != nil {
			return Status{}, err
		}
		if strings.EqualFold(status.GetContext(), statusContext) {
			return Status{
				Context: statusContext, State: knownState(status.GetState()),
				Description: status.GetDescription(), TargetURL: status.GetTargetURL(), Author: status.GetCreator().GetLogin(),
			}, nil
		}
	}
	return Status{}, nil
}

func (g *githubDriver) setStatus(ctx context.Context, repo string, head Head, status Status) error {
	owner, name := ownerAndName(repo)
	_, _, err := g.api.Repositories.CreateStatus(ctx, owner, name, head.Commit, github.RepoStatus{
		Context: &status.Context, State: new(string(status.State)),
		Description: optional(status.Description), TargetURL: optional(status.TargetURL),
	})
	return err
}
