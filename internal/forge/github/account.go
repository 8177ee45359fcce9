package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/forge/transport"
)

type signedIn struct {
	id           int64
	login, name  string
	installation bool // of a GitHub App
}

func (g *driver) Identity(ctx context.Context) (forge.Identity, error) {
	account, err := g.account(ctx)
	if err != nil {
		return forge.Identity{}, err
	}
	return forge.Identity{
		Login: account.login,
		Name:  cmp.Or(account.name, account.login),
		// This address links commits to the account, and no privacy setting blocks its pushes.
		Email:   fmt.Sprintf("%d+%s@%s", account.id, account.login, g.endpoints.noReplyDomain),
		GitUser: "x-access-token",
	}, nil
}

func (g *driver) account(ctx context.Context) (signedIn, error) {
	if known := g.known.Load(); known != nil {
		return *known, nil
	}
	user, _, err := g.api.Users.Get(ctx, "")
	account := signedIn{id: user.GetID(), login: user.GetLogin(), name: user.GetName()}
	if transport.RefusedWith(err, http.StatusForbidden, "integration") {
		account, err = g.installationAccount(ctx)
	}
	if err == nil {
		g.known.Store(&account)
	}
	return account, err
}

// installationAccount asks GraphQL, which unlike REST tells an App who it is.
func (g *driver) installationAccount(ctx context.Context) (signedIn, error) {
	data, err := g.graphQL(ctx, "query { viewer { login databaseId } }", nil)
	if err != nil {
		return signedIn{}, err
	}
	login := strings.TrimSuffix(data.Viewer.Login, "[bot]") + "[bot]"
	return signedIn{id: data.Viewer.DatabaseID, login: login, installation: true}, nil
}
