package forge

import (
	"strings"
	"testing"
)

func TestNewRefusesABadConfig(t *testing.T) {
	const site = "https://git.example"
	for want, config := range map[string]Config{
		"unknown forge kind": {Kind: "svn", URL: site, Token: testToken},
		"must look like":     {Kind: Gitea, URL: "git.example", Token: testToken},
		"no user name":       {Kind: Gitea, URL: "https://bot:" + testToken + "@git.example", Token: testToken},
		"not of its API":     {Kind: GitLab, URL: site + "/api/v4", Token: testToken},
		"token is empty":     {Kind: GitHub, URL: site},
		"line break":         {Kind: GitHub, URL: site, Token: testToken + "\n"},
	} {
		_, err := New(config)
		says(t, err, want)
		equal(t, strings.Contains(err.Error(), testToken), false)
	}
}

func TestGitHubEndpoints(t *testing.T) {
	for raw, want := range map[string][]string{
		"https://GitHub.com/":      {"https://api.github.com/", "https://api.github.com/graphql", "users.noreply.github.com"},
		"https://acme.ghe.com":     {"https://api.acme.ghe.com/", "https://api.acme.ghe.com/graphql", "users.noreply.acme.ghe.com"},
		"https://git.example:8443": {"https://git.example:8443/api/v3/", "https://git.example:8443/api/graphql", "users.noreply.git.example"},
	} {
		site, err := parseSite(raw)
		ok(t, err)
		endpoints := githubEndpointsOf(site)
		equal(t, []string{endpoints.rest, endpoints.graphQL, endpoints.noReplyDomain}, want)
		equal(t, below(endpoints.root, endpoints.root.JoinPath("graphql")), true)
	}
}

func TestNeitherNewNorABadArgumentMakesARequest(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		s := newStub(t, kind, reply("{}"))
		for _, name := range []string{"", "acme", "acme/", "acme/..", "acme/../../user", "acme/a?b=c", "acme/a%2fb", "acme/a b"} {
			is(t, second(s.Repo(t.Context(), name)), ErrNotFound)
		}
		_, failures := s.Repos(t.Context(), []string{"", "*", "*/app", "acme", "acme/[", "../*"})
		equal(t, len(failures), 6)

		head := Head{Commit: someCommit}
		says(t, s.SetStatus(t.Context(), "acme/app", Head{Commit: "main"}, Status{Context: "gate", State: StatusSuccess}), "not a full commit id")
		says(t, s.SetStatus(t.Context(), "acme/app", head, Status{Context: "gate"}), "unknown state")
		says(t, s.SetStatus(t.Context(), "acme/app", head, Status{State: StatusSuccess}), "context is empty")
		is(t, second(s.CreatePull(t.Context(), "acme/app", "topic", "main", PullText{Title: " \n"})), errNoTitle)
		equal(t, s.requests.Load(), 0)
	})
}

func TestOnlyTheFlagMakesADraft(t *testing.T) {
	equal(t, giteaDialect().pullText(PullText{Title: "wip: [WIP] Sync\ncore"}), PullText{Title: "Sync core"})
	equal(t, gitlabDialect().pullText(PullText{Title: "(draft) Sync"}), PullText{Title: "Sync"})
}
