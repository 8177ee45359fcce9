package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
)

type githubAccount struct {
	id           int64
	login, name  string
	installation bool // of a GitHub App
}

func (g *githubDriver) identity(ctx context.Context) (Identity, error) {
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

func (g *githubDriver) account(ctx context.Context) (githubAccount, error) {
	if known := g.known.Load(); known != nil {
		return *known, nil
	}
	user, _, err := g.api.Users.Get(ctx, "")
	account := githubAccount{id: user.GetID(), login: user.GetLogin(), name: user.GetName()}
	if refusedWith(err, http.StatusForbidden, "integration") {
		account, err = g.installationAccount(ctx)
	}
	if err == nil {
		g.known.Store(&account)
	}
	return account, err
}

// installationAccount asks GraphQL, which unlike REST tells an App who it is.
func (g *githubDriver) installationAccount(ctx context.Context) (githubAccount, error) {
	data, err := g.graphQL(ctx, "query { viewer { login databaseId } }", nil)
	if err != nil {
		return githubAccount{}, err
	}
	login := strings.TrimSuffix(data.Viewer.Login, "[bot]") + "[bot]"
	return githubAccount{id: data.Viewer.DatabaseID, login: login, installation: true}, nil
}
