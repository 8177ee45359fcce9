package forge

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/go-github/v93/github"
)

// githubDialect is the text that GitHub accepts. A draft is a flag there, so the prefix is only for a repository without drafts.
var githubDialect = dialect{BodyLimit: 65_536, DescriptionLimit: 140, DraftPrefixes: []string{"[Draft]"}}

type githubEndpoints struct {
	root          *url.URL // both APIs are below it
	rest, graphQL string
	noReplyDomain string
}

// githubEndpointsOf finds the APIs: GitHub's own clouds serve them from
// another host, and Enterprise Server from a path.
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
	known     atomic.Pointer[githubUser]
}

// githubSecondaryLimits are those that GitHub documents beside the hourly one. A second
// between writes also keeps under its 80 a minute.
func githubSecondaryLimits() []rateLimit {
	return []rateLimit{
		{Points: 1, Within: time.Second, Write: 1},
		{Points: 500, Within: time.Hour, Write: 1, Reserve: 100},
		{Points: 900, Within: time.Minute, Read: 1, Write: 5},
	}
}

// newGitHub returns the driver for the GitHub whose web pages are at site.
func newGitHub(site *url.URL, account *account, config Config) (driver, error) {
	endpoints := githubEndpointsOf(site)
	rules := apiRules{Root: endpoints.root, Scheme: "Bearer", Answers: newETagCache(config)}
	if !config.Unpaced {
		rules.Limits = githubSecondaryLimits()
	}
	api, err := newGitHubAPI(newHTTPClient(rules, account), endpoints)
	return &githubDriver{api: api, endpoints: endpoints}, err
}

// newGitHubAPI leaves rate limits to the transport.
func newGitHubAPI(web *http.Client, endpoints githubEndpoints) (*github.Client, error) {
	return github.NewClient(github.WithHTTPClient(web), github.WithURLs(&endpoints.rest, &endpoints.rest), github.WithDisableRateLimitCheck())
}

func githubPages[T any](list func(github.ListOptions) ([]*T, *github.Response, error)) iter.Seq2[*T, error] {
	return eachPage(func(number int) (page[T], error) {
		items, response, err := list(github.ListOptions{Page: number, PerPage: pageSize})
		if err != nil {
			return page[T]{}, err
		}
		return page[T]{Items: items, Next: response.NextPage, Header: response.Header}, nil
	})
}

func (g *githubDriver) Repo(ctx context.Context, repo string) (Repo, error) {
	owner, name := ownerAndName(repo)
	found, _, err := g.api.Repositories.Get(ctx, owner, name)
	return githubRepo(found), err
}

func (g *githubDriver) OwnedRepos(ctx context.Context, owner string) ([]Repo, error) {
	account, err := g.account(ctx)
	if err != nil {
		return nil, err
	}
	if account.installation {
		return listGitHubRepos(func(list github.ListOptions) ([]*github.Repository, *github.Response, error) {
			installed, response, err := g.api.Apps.ListRepos(ctx, &list)
			if err != nil || installed == nil {
				return nil, response, err
			}
			return installed.Repositories, response, nil
		})
	}
	repos, err := listGitHubRepos(func(list github.ListOptions) ([]*github.Repository, *github.Response, error) {
		return g.api.Repositories.ListByOrg(ctx, owner, &github.RepositoryListByOrgOptions{Sort: "full_name", ListOptions: list})
	})
	if errors.Is(err, ErrNotFound) {
		return g.userRepos(ctx, owner)
	}
	return repos, err
}

// userRepos joins two lists: a user's own shows only what is public.
func (g *githubDriver) userRepos(ctx context.Context, user string) ([]Repo, error) {
	public, err := listGitHubRepos(func(list github.ListOptions) ([]*github.Repository, *github.Response, error) {
		return g.api.Repositories.ListByUser(ctx, user, &github.RepositoryListByUserOptions{ListOptions: list})
	})
	if err != nil {
		return nil, err
	}
	private, err := listGitHubRepos(func(list github.ListOptions) ([]*github.Repository, *github.Response, error) {
		return g.api.Repositories.ListByAuthenticatedUser(ctx, &github.RepositoryListByAuthenticatedUserOptions{
			Visibility: "private", Affiliation: "owner,collaborator", ListOptions: list,
		})
	})
	return append(public, private...), err
}

func listGitHubRepos(list func(github.ListOptions) ([]*github.Repository, *github.Response, error)) ([]Repo, error) {
	return collect(converted(githubPages(list), githubRepo))
}

// ConfirmEmpty looks for a branch: a small or new repository has the size 0 too.
func (g *githubDriver) ConfirmEmpty(ctx context.Context, repo string) (bool, error) {
	owner, name := ownerAndName(repo)
	branches, _, err := g.api.Repositories.ListBranches(ctx, owner, name, &github.BranchListOptions{ListOptions: github.ListOptions{PerPage: pageSize}})
	return len(branches) == 0, err
}

func githubRepo(repo *github.Repository) Repo {
	visibility := Public
	if repo.GetVisibility() == "internal" {
		visibility = Internal
	} else if repo.GetPrivate() {
		visibility = Private
	}
	hasSize := repo != nil && repo.Size != nil // It is optional in a list.
	return Repo{
		FullName: repo.GetFullName(), WebURL: repo.GetHTMLURL(), DefaultBranch: repo.GetDefaultBranch(),
		Visibility: visibility, Archived: repo.GetArchived(), Empty: hasSize && repo.GetSize() == 0,
	}
}

// Status takes the first match, since the list is newest first.
func (g *githubDriver) Status(ctx context.Context, repo string, head Head, statusContext string) (Status, error) {
	owner, name := ownerAndName(repo)
	for status, err := range githubPages(func(list github.ListOptions) ([]*github.RepoStatus, *github.Response, error) {
		return g.api.Repositories.ListStatuses(ctx, owner, name, head.Commit, &list)
	}) {
		if err != nil {
			return Status{}, err
		}
		if strings.EqualFold(status.GetContext(), statusContext) {
			return Status{
				Context: statusContext, State: knownState(status.GetState()),
				Description: status.GetDescription(), URL: status.GetTargetURL(), Author: status.GetCreator().GetLogin(),
			}, nil
		}
	}
	return Status{}, nil
}

func (g *githubDriver) SetStatus(ctx context.Context, repo string, head Head, status Status) error {
	owner, name := ownerAndName(repo)
	_, _, err := g.api.Repositories.CreateStatus(ctx, owner, name, head.Commit, github.RepoStatus{
		Context: &status.Context, State: new(string(status.State)), Description: optional(status.Description), TargetURL: optional(status.URL),
	})
	return err
}

func (g *githubDriver) Verified(header http.Header, body []byte, secret string) bool {
	return EqualSecrets(header.Get("X-Hub-Signature-256"), "sha256="+hex.EncodeToString(hmacSHA256([]byte(secret), body)))
}

type githubUser struct {
	id           int64
	login, name  string
	installation bool // of a GitHub App
}

func (g *githubDriver) Identity(ctx context.Context) (Identity, error) {
	account, err := g.account(ctx)
	if err != nil {
		return Identity{}, err
	}
	return Identity{
		Login: account.login,
		Name:  cmp.Or(account.name, account.login),
		// This address links commits to the account, and no privacy setting blocks its pushes.
		Email:   fmt.Sprintf("%d+%s@%s", account.id, account.login, g.endpoints.noReplyDomain),
		GitUser: "x-access-token",
	}, nil
}

func (g *githubDriver) account(ctx context.Context) (githubUser, error) {
	if known := g.known.Load(); known != nil {
		return *known, nil
	}
	user, _, err := g.api.Users.Get(ctx, "")
	account := githubUser{id: user.GetID(), login: user.GetLogin(), name: user.GetName()}
	if refusedWith(err, http.StatusForbidden, "integration") {
		account, err = g.installationAccount(ctx)
	}
	if err == nil {
		g.known.Store(&account)
	}
	return account, err
}

// installationAccount asks GraphQL, which unlike REST tells an App who it is.
func (g *githubDriver) installationAccount(ctx context.Context) (githubUser, error) {
	data, err := g.graphQL(ctx, "query { viewer { login databaseId } }", nil)
	if err != nil {
		return githubUser{}, err
	}
	login := strings.TrimSuffix(data.Viewer.Login, "[bot]") + "[bot]"
	return githubUser{id: data.Viewer.DatabaseID, login: login, installation: true}, nil
}

func (g *githubDriver) OpenPulls(ctx context.Context, repo string) iter.Seq2[Pull, error] {
	return g.pulls(ctx, repo, "open", "")
}

func (g *githubDriver) BranchPulls(ctx context.Context, repo, branch string) iter.Seq2[Pull, error] {
	owner, _ := ownerAndName(repo)
	return g.pulls(ctx, repo, "all", owner+":"+branch)
}

func (g *githubDriver) pulls(ctx context.Context, repo, state, head string) iter.Seq2[Pull, error] {
	owner, name := ownerAndName(repo)
	return converted(githubPages(func(list github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		return g.api.PullRequests.List(ctx, owner, name, &github.PullRequestListOptions{
			State: state, Head: head, Sort: "created", Direction: "desc", ListOptions: list,
		})
	}), githubPull)
}

func (g *githubDriver) CreatePull(ctx context.Context, repo, branch, base string, text PullText) (Pull, error) {
	owner, name := ownerAndName(repo)
	created, _, err := g.api.PullRequests.Create(ctx, owner, name, github.CreatePullRequest{
		Head: branch, Base: base, Title: &text.Title, Body: &text.Body, Draft: &text.Draft,
	})
	// The wording of a refused draft is not documented. If the cause is another, the second try shows it.
	if text.Draft && refusedWith(err, http.StatusUnprocessableEntity, "") && !isDuplicatePull(err) {
		created, _, err = g.api.PullRequests.Create(ctx, owner, name, github.CreatePullRequest{
			Head: branch, Base: base, Title: new(githubDialect.joinTitle(text)), Body: &text.Body,
		})
	}
	if isDuplicatePull(err) {
		return Pull{}, ErrExists
	}
	return githubPull(created), err
}

func isDuplicatePull(err error) bool {
	return refusedWith(err, http.StatusUnprocessableEntity, "already exists")
}

// refusesDrafts recognises GraphQL's refusal, which some plans give in private repositories.
func refusesDrafts(err error) bool {
	return err != nil && strings.Contains(strings.ToLower(err.Error()), "draft pull requests are not supported")
}

// UpdatePull makes a draft before it writes the text, and ends one after that. A kill
// in between then never leaves a pull request ready whose text says that it is not.
func (g *githubDriver) UpdatePull(ctx context.Context, repo string, number int, text PullText) (Pull, error) {
	owner, name := ownerAndName(repo)
	title := text.Title
	if text.Draft {
		if err := g.makeDraft(ctx, repo, number); refusesDrafts(err) {
			title = githubDialect.joinTitle(text)
		} else if err != nil {
			return Pull{}, err
		}
	}
	updated, _, err := g.api.PullRequests.Edit(ctx, owner, name, number, &github.PullRequest{Title: &title, Body: &text.Body})
	pull := githubPull(updated)
	if err == nil && pull.Draft && !text.Draft {
		pull.Draft, err = g.setDraft(ctx, updated.GetNodeID(), false)
	}
	return pull, err
}

// makeDraft leaves one that has ended as it is, so that the caller learns of that from its state.
func (g *githubDriver) makeDraft(ctx context.Context, repo string, number int) error {
	owner, name := ownerAndName(repo)
	pull, _, err := g.api.PullRequests.Get(ctx, owner, name, number)
	if err == nil && !pull.GetDraft() && pull.GetState() == "open" {
		_, err = g.setDraft(ctx, pull.GetNodeID(), true)
	}
	return err
}

func (g *githubDriver) ClosePull(ctx context.Context, repo string, number int) error {
	owner, name := ownerAndName(repo)
	_, _, err := g.api.PullRequests.Edit(ctx, owner, name, number, &github.PullRequest{State: new("closed")})
	return err
}

func githubPull(pull *github.PullRequest) Pull {
	state := Open
	if !pull.GetMergedAt().IsZero() { // lists leave "merged" out
		state = Merged
	} else if pull.GetState() == "closed" {
		state = Closed
	}
	head, base := pull.GetHead(), pull.GetBase()
	title, named := githubDialect.splitTitle(pull.GetTitle())
	return Pull{
		PullText: PullText{Title: title, Body: pull.GetBody(), Draft: pull.GetDraft() || named},
		Number:   pull.GetNumber(), State: state, Author: pull.GetUser().GetLogin(),
		Base: base.GetRef(), WebURL: pull.GetHTMLURL(), DraftInName: named && !pull.GetDraft(),
		Head: Head{
			Branch: head.GetRef(), Commit: head.GetSHA(), Ref: fmt.Sprintf("refs/pull/%d/head", pull.GetNumber()),
			SameRepo: head.GetRepo() != nil && head.GetRepo().GetID() == base.GetRepo().GetID(),
		},
	}
}

func (g *githubDriver) Comments(ctx context.Context, repo string, number int) ([]Comment, error) {
	owner, name := ownerAndName(repo)
	return collect(converted(githubPages(func(list github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		return g.api.Issues.ListComments(ctx, owner, name, number, &github.IssueListCommentsOptions{ListOptions: list})
	}), func(comment *github.IssueComment) Comment {
		return Comment{Author: comment.GetUser().GetLogin(), Body: comment.GetBody()}
	}))
}

func (g *githubDriver) AddComment(ctx context.Context, repo string, number int, body string) error {
	owner, name := ownerAndName(repo)
	_, _, err := g.api.Issues.CreateComment(ctx, owner, name, number, github.IssueCommentRequest{Body: body})
	return err
}

// graphQLData has room for the answer to each query that driftgate makes.
type graphQLData struct {
	Viewer struct {
		Login      string `json:"login"`
		DatabaseID int64  `json:"databaseId"`
	} `json:"viewer"`
	Change struct {
		PullRequest struct {
			IsDraft bool `json:"isDraft"`
		} `json:"pullRequest"`
	} `json:"change"`
}

// graphQL runs a query or a mutation that is safe to repeat.
func (g *githubDriver) graphQL(ctx context.Context, query string, variables map[string]string) (graphQLData, error) {
	request, err := g.api.NewRequest(repeatable(ctx), http.MethodPost, g.endpoints.graphQL, struct {
		Query     string            `json:"query"`
		Variables map[string]string `json:"variables,omitempty"`
	}{query, variables})
	if err != nil {
		return graphQLData{}, err
	}
	var answer struct {
		Data   *graphQLData `json:"data"`
		Errors []struct {
			Message string `json:"message"`
		} `json:"errors"`
	}
	if _, err := g.api.Do(request, &answer); err != nil {
		return graphQLData{}, err
	}
	// GraphQL reports a failure with the status 200.
	if len(answer.Errors) > 0 {
		return graphQLData{}, errors.New("GraphQL: " + answer.Errors[0].Message)
	}
	if answer.Data == nil {
		return graphQLData{}, errors.New("GraphQL: the answer has no data")
	}
	return *answer.Data, nil
}

// setDraft does what the REST API cannot, and returns whether it is a draft now.
func (g *githubDriver) setDraft(ctx context.Context, nodeID string, draft bool) (bool, error) {
	mutation := "markPullRequestReadyForReview"
	if draft {
		mutation = "convertPullRequestToDraft"
	}
	data, err := g.graphQL(ctx,
		"mutation($id: ID!) { change: "+mutation+"(input: {pullRequestId: $id}) { pullRequest { isDraft } } }",
		map[string]string{"id": nodeID})
	return data.Change.PullRequest.IsDraft, err
}
