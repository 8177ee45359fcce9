package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"unicode/utf16"
	"unicode/utf8"

	"code.gitea.io/sdk/gitea"
)

// giteaDialect is the text that Gitea accepts. It states no limit on bodies or
// descriptions, but takes seconds over a body of a megabyte.
var giteaDialect = dialect{BodyLimit: 65_536, DescriptionLimit: 255, DraftPrefixes: []string{"WIP:", "[WIP]"}}

type giteaDriver struct {
	site string
	http *http.Client
}

// newGitea returns the driver for the Gitea whose web pages are at site.
func newGitea(site *url.URL, account *account) driver {
	web := newHTTPClient(apiRules{Root: site.JoinPath("api"), Scheme: "token"}, account)
	web.Transport = asciiJSON{next: web.Transport}
	return &giteaDriver{site: site.String(), http: web}
}

// api makes a client for one call, because the SDK keeps the context in the client.
func (g *giteaDriver) api(ctx context.Context) *gitea.Client {
	// NewClient fails only in its version check, which the empty version turns off.
	api, _ := gitea.NewClient(g.site, gitea.SetHTTPClient(g.http), gitea.SetContext(ctx), gitea.SetGiteaVersion(""))
	return api
}

func giteaPages[T any](list func(gitea.ListOptions) ([]*T, *gitea.Response, error)) iter.Seq2[*T, error] {
	return eachPage(func(number int) (page[T], error) {
		items, response, err := list(gitea.ListOptions{Page: number, PageSize: pageSize})
		if err != nil {
			return page[T]{}, err
		}
		return page[T]{Items: items, Next: response.NextPage, Header: response.Header}, nil
	})
}

func giteaLogin(user *gitea.User) string {
	if user == nil {
		return ""
	}
	return user.UserName
}

func (g *giteaDriver) Identity(ctx context.Context) (Identity, error) {
	user, _, err := g.api(ctx).GetMyUserInfo()
	if err != nil {
		return Identity{}, err
	}
	return Identity{Login: user.UserName, Name: cmp.Or(user.FullName, user.UserName), Email: user.Email, GitUser: user.UserName}, nil
}

func (g *giteaDriver) Repo(ctx context.Context, repo string) (Repo, error) {
	found, _, err := g.api(ctx).GetRepo(ownerAndName(repo))
	if err != nil {
		return Repo{}, err
	}
	return giteaRepo(found), nil
}

func (g *giteaDriver) OwnedRepos(ctx context.Context, owner string) ([]Repo, error) {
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

// ConfirmEmpty asks git, since Gitea's flag lags behind the first push.
func (g *giteaDriver) ConfirmEmpty(ctx context.Context, repo string) (bool, error) {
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

// Status reads every page: the list is sorted by the second, which leaves ties.
func (g *giteaDriver) Status(ctx context.Context, repo string, head Head, statusContext string) (Status, error) {
	owner, name := ownerAndName(repo)
	var newest *gitea.Status
	for status, err := range giteaPages(func(list gitea.ListOptions) ([]*gitea.Status, *gitea.Response, error) {
		return g.api(ctx).ListStatuses(owner, name, head.Commit, gitea.ListStatusesOption{ListOptions: list})
	}) {
		if err != nil {
			return Status{}, err
		}
		isNewer := newest == nil || status.ID > newest.ID
		if status.Context == statusContext && isNewer {
			newest = status
		}
	}
	if newest == nil {
		return Status{}, nil
	}
	return Status{
		Context: statusContext, State: knownState(string(newest.State)),
		Description: newest.Description, URL: newest.TargetURL, Author: giteaLogin(newest.Creator),
	}, nil
}

func (g *giteaDriver) SetStatus(ctx context.Context, repo string, head Head, status Status) error {
	owner, name := ownerAndName(repo)
	_, _, err := g.api(ctx).CreateStatus(owner, name, head.Commit, gitea.CreateStatusOption{
		Context: status.Context, State: gitea.StatusState(status.State), Description: status.Description, TargetURL: status.URL,
	})
	return err
}

// Verified checks the payload, not the body: unlike GitHub, Gitea signs it before it goes into a form.
func (g *giteaDriver) Verified(header http.Header, body []byte, secret string) bool {
	signature := cmp.Or(header.Get("X-Forgejo-Signature"), header.Get("X-Gitea-Signature"))
	return EqualSecrets(signature, hex.EncodeToString(hmacSHA256([]byte(secret), webhookPayload(header, body))))
}

func (g *giteaDriver) OpenPulls(ctx context.Context, repo string) iter.Seq2[Pull, error] {
	return g.pulls(ctx, repo, gitea.StateOpen)
}

func (g *giteaDriver) pulls(ctx context.Context, repo string, state gitea.StateType) iter.Seq2[Pull, error] {
	owner, name := ownerAndName(repo)
	return converted(giteaPages(func(list gitea.ListOptions) ([]*gitea.PullRequest, *gitea.Response, error) {
		return g.api(ctx).ListRepoPullRequests(owner, name, gitea.ListPullRequestsOptions{ListOptions: list, State: state})
	}), giteaPull)
}

// BranchPulls walks all pull requests, since Gitea cannot filter by head.
func (g *giteaDriver) BranchPulls(ctx context.Context, repo, branch string) iter.Seq2[Pull, error] {
	return func(yield func(Pull, error) bool) {
		for pull, err := range g.pulls(ctx, repo, gitea.StateAll) {
			if err == nil && pull.State != Open && pull.Head.SameRepo && pull.Head.Branch == branch {
				pull.Head.Commit, err = g.finalHead(ctx, repo, pull.Head.Ref)
			}
			if !yield(pull, err) {
				return
			}
		}
	}
}

// finalHead reads the pull request's own ref, which stops moving when it ends.
// Some versions report the branch's present tip as its head, and that would
// make later commits look merged.
func (g *giteaDriver) finalHead(ctx context.Context, repo, ref string) (string, error) {
	owner, name := ownerAndName(repo)
	refs, _, err := g.api(ctx).GetRepoRefs(owner, name, ref)
	if err != nil && !refusedWith(err, http.StatusNotFound, "") {
		return "", err
	}
	for _, found := range refs {
		if found != nil && found.Ref == ref && found.Object != nil {
			return found.Object.SHA, nil
		}
	}
	return "", nil
}

func (g *giteaDriver) CreatePull(ctx context.Context, repo, branch, base string, text PullText) (Pull, error) {
	owner, name := ownerAndName(repo)
	created, _, err := g.api(ctx).CreatePullRequest(owner, name, gitea.CreatePullRequestOption{
		Head: branch, Base: base, Title: giteaDialect.joinTitle(text), Body: text.Body,
	})
	if refusedWith(err, http.StatusConflict, "already exists") {
		return Pull{}, ErrExists
	}
	if err != nil {
		return Pull{}, err
	}
	return giteaPull(created), nil
}

func (g *giteaDriver) UpdatePull(ctx context.Context, repo string, number int, text PullText) (Pull, error) {
	owner, name := ownerAndName(repo)
	updated, _, err := g.api(ctx).EditPullRequest(owner, name, int64(number), gitea.EditPullRequestOption{
		Title: giteaDialect.joinTitle(text), Body: &text.Body,
	})
	if err != nil {
		return Pull{}, err
	}
	return giteaPull(updated), nil
}

func (g *giteaDriver) ClosePull(ctx context.Context, repo string, number int) error {
	owner, name := ownerAndName(repo)
	_, _, err := g.api(ctx).EditPullRequest(owner, name, int64(number), gitea.EditPullRequestOption{State: new(gitea.StateClosed)})
	return err
}

func giteaPull(pull *gitea.PullRequest) Pull {
	title, draft := giteaDialect.splitTitle(pull.Title)
	result := Pull{
		PullText: PullText{Title: title, Body: pull.Body, Draft: draft || pull.Draft},
		Number:   int(pull.Index), State: Open, Author: giteaLogin(pull.Poster), WebURL: pull.HTMLURL,
		Head: Head{Ref: fmt.Sprintf("refs/pull/%d/head", pull.Index)},
	}
	if pull.HasMerged {
		result.State = Merged
	} else if pull.State == gitea.StateClosed {
		result.State = Closed
	}
	if pull.Head != nil && pull.Base != nil {
		// Name outlives the branch, unlike Ref. It is empty where there never
		// was one: anyone can open such a pull request by pushing to refs/for/.
		result.Base, result.Head.Branch, result.Head.Commit = pull.Base.Name, pull.Head.Name, pull.Head.Sha
		result.Head.SameRepo = pull.Head.RepoID == pull.Base.RepoID && pull.Head.Name != ""
	}
	return result
}

func (g *giteaDriver) Comments(ctx context.Context, repo string, number int) ([]Comment, error) {
	owner, name := ownerAndName(repo)
	return collect(converted(giteaPages(func(list gitea.ListOptions) ([]*gitea.Comment, *gitea.Response, error) {
		return g.api(ctx).ListIssueComments(owner, name, int64(number), gitea.ListIssueCommentOptions{ListOptions: list})
	}), func(comment *gitea.Comment) Comment {
		return Comment{Author: giteaLogin(comment.Poster), Body: comment.Body}
	}))
}

func (g *giteaDriver) AddComment(ctx context.Context, repo string, number int, body string) error {
	owner, name := ownerAndName(repo)
	_, _, err := g.api(ctx).CreateIssueComment(owner, name, int64(number), gitea.CreateIssueCommentOption{Body: body})
	return err
}

// asciiJSON escapes every character beyond ASCII in a request's JSON. Gitea 1.25
// garbles one whose bytes arrive in two reads, and a body that never reads back
// as written would be updated on every cycle.
type asciiJSON struct {
	next http.RoundTripper
}

func (a asciiJSON) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body == nil {
		return a.next.RoundTrip(request)
	}
	original, err := io.ReadAll(request.Body)
	if err := errors.Join(err, request.Body.Close()); err != nil {
		return nil, err
	}
	escaped := make([]byte, 0, len(original))
	for _, r := range string(original) {
		if r < utf8.RuneSelf {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	request = request.Clone(request.Context())
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(escaped)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(escaped)), int64(len(escaped))
	return a.next.RoundTrip(request)
}
