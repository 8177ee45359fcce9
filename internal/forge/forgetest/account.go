package forgetest

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

// Account acts on a Gitea as one user. It shares no code with package forge,
// so it can check that package's work.
type Account struct {
	URL   string // of the server, without a final slash
	Login string
	Token string
}

// Fields is a request's JSON object.
type Fields map[string]any

// Try calls a path below /api/v1/, and decodes the answer into result unless that is nil.
func (a Account) Try(method, path string, fields Fields, result any) error {
	var content bytes.Buffer
	if fields != nil {
		if err := json.NewEncoder(&content).Encode(fields); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, a.URL+"/api/v1/"+path, &content)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "token "+a.Token)
	request.Header.Set("Content-Type", "application/json")
	request.Close = true // no connection may outlive a restart
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, body)
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(body, result)
}

// API is Try, but fails the test on an error.
func (a Account) API(t testing.TB, method, path string, fields Fields, result any) {
	t.Helper()
	must(t, a.Try(method, path, fields, result))
}

// Remote is a repository's URL for git, with this account's token in it.
func (a Account) Remote(repo string) string {
	return strings.Replace(a.URL, "//", "//"+a.Login+":"+a.Token+"@", 1) + "/" + repo + ".git"
}

// CreateOrg adds an organisation whose visibility is "public", "limited" or "private".
func (a Account) CreateOrg(t testing.TB, name, visibility string) {
	t.Helper()
	a.API(t, http.MethodPost, "orgs", Fields{"username": name, "visibility": visibility}, nil)
}

// RepoOptions describes a new repository. The zero value is public and empty.
type RepoOptions struct {
	Private     bool
	FirstCommit bool // a README on main
}

// CreateRepo adds "owner/name", where the owner is this user or one of their organisations.
func (a Account) CreateRepo(t testing.TB, repo string, options RepoOptions) {
	t.Helper()
	owner, name, _ := strings.Cut(repo, "/")
	path := "orgs/" + owner + "/repos"
	if owner == a.Login {
		path = "user/repos"
	}
	a.API(t, http.MethodPost, path, Fields{"name": name, "private": options.Private, "auto_init": options.FirstCommit}, nil)
}

// Commit adds a new file to a branch, which starts from main if it is new, and
// returns the commit's id.
func (a Account) Commit(t testing.TB, repo, branch string) string {
	t.Helper()
	name := unique()
	fields := Fields{"content": base64.StdEncoding.EncodeToString([]byte(name)), "branch": branch}
	if a.Try(http.MethodGet, "repos/"+repo+"/branches/"+branch, nil, nil) != nil {
		fields["branch"], fields["new_branch"] = "main", branch
	}
	var created struct {
		Commit struct {
			SHA string `json:"sha"`
		} `json:"commit"`
	}
	a.API(t, http.MethodPost, "repos/"+repo+"/contents/"+name, fields, &created)
	return created.Commit.SHA
}

// Merge merges a pull request in a style such as "merge" or "squash". Gitea
// refuses until it has checked for conflicts in the background.
func (a Account) Merge(t testing.TB, repo string, number int, style string) {
	t.Helper()
	WaitFor(t, "Gitea to allow the merge", func() bool {
		err := a.Try(http.MethodPost, fmt.Sprintf("repos/%s/pulls/%d/merge", repo, number), Fields{"Do": style}, nil)
		if err != nil && !strings.Contains(err.Error(), "try again later") {
			t.Fatal(err)
		}
		return err == nil
	})
}

func unique() string { return strings.ToLower(rand.Text()) }
