package forge

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"log/slog"
	"net/http"
	"strings"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
)

func gitlabDialect() dialect {
	return dialect{
		bodyLimit:        1_000_000,
		descriptionLimit: 255 - len(gitlabErrorMark),
		targetURLLimit:   255,
		draftPrefixes:    []string{"Draft:", "[Draft]", "(Draft)"},
		quickActions:     true,
	}
}

// errNullAnswer stands for a success without content, which the library returns as nil.
var errNullAnswer = errors.New("the forge's answer is empty")

type gitlabDriver struct {
	api *gitlab.Client
}

// newGitLabDriver leaves the token, retries and rate limits to the transport.
func newGitLabDriver(site string, client *http.Client) (*gitlabDriver, error) {
	api, err := gitlab.NewAuthSourceClient(gitlab.Unauthenticated{},
		gitlab.WithURLWarningLogger(slog.New(slog.DiscardHandler)), gitlab.WithBaseURL(site),
		gitlab.WithHTTPClient(client), gitlab.WithoutRetries(), gitlab.WithCustomLimiter(unlimited{}))
	return &gitlabDriver{api: api}, err
}

type unlimited struct{}

func (unlimited) Wait(context.Context) error { return nil }

func gitlabPages[T any](list func(gitlab.ListOptions) ([]*T, *gitlab.Response, error)) iter.Seq2[*T, error] {
	return pages(func(number int) (page[T], error) {
		items, response, err := list(gitlab.ListOptions{Page: int64(number), PerPage: pageSize})
		if err != nil {
			return page[T]{}, err
		}
		return page[T]{items: items, next: int(response.NextPage), header: response.Header}, nil
	})
}

func (g *gitlabDriver) identity(ctx context.Context) (Identity, error) {
	user, _, err := g.api.Users.CurrentUser(gitlab.WithContext(ctx))
	if err != nil || user == nil {
		return Identity{}, cmp.Or(err, errNullAnswer)
	}
	return Identity{
		Login: user.Username, Name: cmp.Or(user.Name, user.Username),
		Email: cmp.Or(user.CommitEmail, user.Email), GitUser: "oauth2",
	}, nil
}

func (g *gitlabDriver) repo(ctx context.Context, repo string) (Repo, error) {
	project, _, err := g.api.Projects.GetProject(repo, nil, gitlab.WithContext(ctx))
	if err != nil || project == nil {
		return Repo{}, cmp.Or(err, errNullAnswer)
	}
	return gitlabRepo(project), nil
}

func (g *gitlabDriver) ownedRepos(ctx context.Context, owner string) ([]Repo, error) {
	repos, err := collect(converted(gitlabPages(func(list gitlab.ListOptions) ([]*gitlab.Project, *gitlab.Response, error) {
		return g.api.Groups.ListGroupProjects(owner, &gitlab.ListGroupProjectsOptions{
			ListOptions: list, IncludeSubGroups: new(true), WithShared: new(false), OrderBy: new("id"), Sort: new("asc"),
		}, gitlab.WithContext(ctx))
	}), gitlabRepo))
	if !errors.Is(err, ErrNotFound) || strings.Contains(owner, "/") {
		return repos, err
	}
	return collect(converted(gitlabPages(func(list gitlab.ListOptions) ([]*gitlab.Project, *gitlab.Response, error) {
		return g.api.Projects.ListUserProjects(owner, &gitlab.ListProjectsOptions{
			ListOptions: list, OrderBy: new("id"), Sort: new("asc"),
		}, gitlab.WithContext(ctx))
	}), gitlabRepo))
}

// confirmEmpty has nothing to add, since GitLab's flag comes from git.
func (g *gitlabDriver) confirmEmpty(context.Context, string) (bool, error) { return true, nil }

func gitlabRepo(project *gitlab.Project) Repo {
	// A public project can still keep its code to its members.
	membersOnly := project.RepositoryAccessLevel == gitlab.PrivateAccessControl
	visibility := Private
	switch {
	case project.Visibility == gitlab.PublicVisibility && !membersOnly:
		visibility = Public
	case project.Visibility == gitlab.InternalVisibility && !membersOnly:
		visibility = Internal
	}
	return Repo{
		FullName: project.PathWithNamespace, WebURL: project.WebURL, DefaultBranch: project.DefaultBranch,
		Visibility: visibility, Archived: project.Archived, Empty: project.EmptyRepo,
	}
}
