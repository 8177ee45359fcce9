package forge_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/forge"
)

func TestNewRefusesABadConfig(t *testing.T) {
	const site = "https://git.example"
	for want, config := range map[string]forge.Config{
		"unknown forge kind": {Kind: "svn", URL: site, Token: testToken},
		"must look like":     {Kind: forge.Gitea, URL: "git.example", Token: testToken},
		"no user name":       {Kind: forge.Gitea, URL: "https://bot:" + testToken + "@git.example", Token: testToken},
		"not of its API":     {Kind: forge.GitLab, URL: site + "/api/v4", Token: testToken},
		"token is empty":     {Kind: forge.GitHub, URL: site},
		"line break":         {Kind: forge.GitHub, URL: site, Token: testToken + "\n"},
	} {
		_, err := forge.New(config)
		says(t, err, want)
		equal(t, strings.Contains(err.Error(), testToken), false)
	}
}

func TestNeitherNewNorABadArgumentMakesARequest(t *testing.T) {
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		s := newStub(t, kind, reply("{}"))
		for _, name := range []string{"", "acme", "acme/", "acme/..", "acme/../../user", "acme/a?b=c", "acme/a%2fb", "acme/a b"} {
			is(t, second(s.Repo(t.Context(), name)), forge.ErrNotFound)
		}
		_, failures := s.Repos(t.Context(), []string{"", "*", "*/app", "acme", "acme/[", "../*"})
		equal(t, len(failures), 6)

		head := forge.Head{Commit: someCommit}
		says(t, s.SetStatus(t.Context(), "acme/app", forge.Head{Commit: "main"}, forge.Status{Context: "gate", State: forge.StatusSuccess}), "not a full commit id")
		says(t, s.SetStatus(t.Context(), "acme/app", head, forge.Status{Context: "gate"}), "unknown state")
		says(t, s.SetStatus(t.Context(), "acme/app", head, forge.Status{State: forge.StatusSuccess}), "context is empty")
		is(t, second(s.CreatePull(t.Context(), "acme/app", "topic", "main", forge.PullText{Title: " \n"})), forge.ErrNoTitle)
		equal(t, s.requests.Load(), 0)
	})
}

func TestOnlyTheFlagMakesADraft(t *testing.T) {
	equal(t, forge.GiteaDialect.PullText(forge.PullText{Title: "wip: [WIP] Sync\ncore"}), forge.PullText{Title: "Sync core"})
	equal(t, forge.GitLabDialect.PullText(forge.PullText{Title: "(draft) Sync"}), forge.PullText{Title: "Sync"})
}
