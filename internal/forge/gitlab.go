package forge

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
)

// gitlabDialect is the text that GitLab accepts.
var gitlabDialect = dialect{
	BodyLimit:        1_000_000,
	DescriptionLimit: 255 - len(errorMark) - len(forkMark),
	DraftPrefixes:    []string{"Draft:", "[Draft]", "(Draft)"},
	QuickActions:     true,
	Subgroups:        true,
}

// answered wraps a library call that returns one object. It makes an error of the nil that stands for an empty success.
func answered[T any](answer *T, _ *gitlab.Response, err error) (*T, error) {
	if err == nil && answer == nil {
		return nil, errors.New("the forge's answer is empty")
	}
	return answer, err
}

type gitlabDriver struct {
	api *gitlab.Client
}

// newGitLab returns the driver for the GitLab whose web pages are at site. It leaves
// the token, retries and rate limits to the transport.
func newGitLab(site *url.URL, account *account) (driver, error) {
	web := newHTTPClient(apiRules{Root: site.JoinPath("api"), Scheme: "Bearer"}, account)
	api, err := gitlab.NewAuthSourceClient(gitlab.Unauthenticated{},
		gitlab.WithURLWarningLogger(slog.New(slog.DiscardHandler)), gitlab.WithBaseURL(site.String()),
		gitlab.WithHTTPClient(web), gitlab.WithoutRetries(), gitlab.WithCustomLimiter(unlimited{}))
	return &gitlabDriver{api: api}, err
}

type unlimited struct{}

func (unlimited) Wait(context.Context) error { return nil }

func gitlabPages[T any](list func(gitlab.ListOptions) ([]*T, *gitlab.Response, error)) iter.Seq2[*T, error] {
	return eachPage(func(number int) (page[T], error) {
		items, response, err := list(gitlab.ListOptions{Page: int64(number), PerPage: pageSize})
		if err != nil {
			return page[T]{}, err
		}
		return page[T]{Items: items, Next: int(response.NextPage), Header: response.Header}, nil
	})
}

func (g *gitlabDriver) Identity(ctx context.Context) (Identity, error) {
	user, err := answered(g.api.Users.CurrentUser(gitlab.WithContext(ctx)))
	if err != nil {
		return Identity{}, err
	}
	return Identity{
		Login: user.Username, Name: cmp.Or(user.Name, user.Username),
		Email: cmp.Or(user.CommitEmail, user.Email), GitUser: "oauth2",
	}, nil
}

func (g *gitlabDriver) Repo(ctx context.Context, repo string) (Repo, error) {
	project, err := answered(g.api.Projects.GetProject(repo, nil, gitlab.WithContext(ctx)))
	if err != nil {
		return Repo{}, err
	}
	return gitlabRepo(project), nil
}

func (g *gitlabDriver) OwnedRepos(ctx context.Context, owner string) ([]Repo, error) {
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

// ConfirmEmpty has nothing to add, since GitLab's flag comes from git.
func (g *gitlabDriver) ConfirmEmpty(context.Context, string) (bool, error) { return true, nil }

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

func (g *gitlabDriver) OpenPulls(ctx context.Context, repo string) iter.Seq2[Pull, error] {
	return g.pulls(ctx, repo, "opened", "")
}

func (g *gitlabDriver) BranchPulls(ctx context.Context, repo, branch string) iter.Seq2[Pull, error] {
	return g.pulls(ctx, repo, "all", branch)
}

func (g *gitlabDriver) pulls(ctx context.Context, repo, state, branch string) iter.Seq2[Pull, error] {
	return converted(gitlabPages(func(list gitlab.ListOptions) ([]*gitlab.BasicMergeRequest, *gitlab.Response, error) {
		return g.api.MergeRequests.ListProjectMergeRequests(repo, &gitlab.ListProjectMergeRequestsOptions{
			ListOptions: list, State: &state, SourceBranch: optional(branch), OrderBy: new("created_at"), Sort: new("desc"),
		}, gitlab.WithContext(ctx))
	}), gitlabPull)
}

func (g *gitlabDriver) CreatePull(ctx context.Context, repo, branch, base string, text PullText) (Pull, error) {
	created, err := answered(g.api.MergeRequests.CreateMergeRequest(repo, &gitlab.CreateMergeRequestOptions{
		SourceBranch: &branch, TargetBranch: &base, Title: new(gitlabDialect.joinTitle(text)), Description: &text.Body,
	}, gitlab.WithContext(ctx)))
	if refusedWith(err, http.StatusConflict, "already exists") {
		return Pull{}, ErrExists
	}
	if err != nil {
		return Pull{}, err
	}
	return gitlabPull(&created.BasicMergeRequest), nil
}

func (g *gitlabDriver) UpdatePull(ctx context.Context, repo string, number int, text PullText) (Pull, error) {
	updated, err := answered(g.api.MergeRequests.UpdateMergeRequest(repo, int64(number), &gitlab.UpdateMergeRequestOptions{
		Title: new(gitlabDialect.joinTitle(text)), Description: &text.Body,
	}, gitlab.WithContext(ctx)))
	if err != nil {
		return Pull{}, err
	}
	return gitlabPull(&updated.BasicMergeRequest), nil
}

func (g *gitlabDriver) ClosePull(ctx context.Context, repo string, number int) error {
	_, _, err := g.api.MergeRequests.UpdateMergeRequest(repo, int64(number),
		&gitlab.UpdateMergeRequestOptions{StateEvent: new("close")}, gitlab.WithContext(ctx))
	return err
}

func gitlabPull(request *gitlab.BasicMergeRequest) Pull {
	title, draft := gitlabDialect.splitTitle(request.Title)
	pull := Pull{
		PullText: PullText{Title: title, Body: request.Description, Draft: draft || request.Draft},
		Number:   int(request.IID), Base: request.TargetBranch, WebURL: request.WebURL,
		Head: Head{
			Branch: request.SourceBranch, Commit: request.SHA, Ref: fmt.Sprintf("refs/merge-requests/%d/head", request.IID),
			SameRepo: request.SourceProjectID == request.TargetProjectID,
		},
	}
	switch request.State {
	case "merged":
		pull.State = Merged
	case "closed":
		pull.State = Closed
	default: // "opened", or "locked" while a merge is under way
		pull.State = Open
	}
	if request.Author != nil {
		pull.Author = request.Author.Username
	}
	return pull
}

func (g *gitlabDriver) Comments(ctx context.Context, repo string, number int) ([]Comment, error) {
	var comments []Comment
	for note, err := range gitlabPages(func(list gitlab.ListOptions) ([]*gitlab.Note, *gitlab.Response, error) {
		return g.api.Notes.ListMergeRequestNotes(repo, int64(number), &gitlab.ListMergeRequestNotesOptions{
			ListOptions: list, OrderBy: new("created_at"), Sort: new("asc"),
		}, gitlab.WithContext(ctx))
	}) {
		if err != nil {
			return nil, err
		}
		if !note.System { // such as "added 1 commit"
			comments = append(comments, Comment{Author: note.Author.Username, Body: note.Body})
		}
	}
	return comments, nil
}

func (g *gitlabDriver) AddComment(ctx context.Context, repo string, number int, body string) error {
	_, _, err := g.api.Notes.CreateMergeRequestNote(repo, int64(number),
		&gitlab.CreateMergeRequestNoteOptions{Body: &body}, gitlab.WithContext(ctx))
	return err
}

func (g *gitlabDriver) Verified(header http.Header, body []byte, secret string) bool {
	return EqualSecrets(header.Get("X-Gitlab-Token"), secret) || hasStandardSignature(header, body, secret)
}

// hasStandardSignature checks a signing token's signature, in the Standard Webhooks
// form. Its age is not checked: a replay can only ask for one more look.
func hasStandardSignature(header http.Header, body []byte, secret string) bool {
	encoded, signing := strings.CutPrefix(secret, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	if !signing || err != nil || len(key) == 0 {
		return false
	}
	message := append([]byte(header.Get("Webhook-Id")+"."+header.Get("Webhook-Timestamp")+"."), body...)
	expected := "v1," + base64.StdEncoding.EncodeToString(hmacSHA256(key, message))
	for signature := range strings.FieldsSeq(header.Get("Webhook-Signature")) {
		if EqualSecrets(signature, expected) {
			return true
		}
	}
	return false
}
