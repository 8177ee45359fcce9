package forge

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v93/github"
)

// installation signs a GitHub App in. The App proves who it is with a JWT
// that its key signs, and gets for that a token which lasts an hour.
type installation struct {
	app       *App
	key       *rsa.PrivateKey
	endpoints githubEndpoints
	timing    timing

	mutex  sync.Mutex
	issued *github.InstallationToken
}

// appAccount returns the account of an App's installation, whose token renews itself. It makes no request.
func appAccount(site *url.URL, app *App, timing timing) (*account, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(app.Key))
	if err != nil {
		// The library's message could quote the key.
		return nil, errors.New("the App's key is no RSA private key in PEM; give the whole .pem file that GitHub made, with its line breaks")
	}
	i := &installation{app: app, key: key, endpoints: githubEndpointsOf(site), timing: timing}
	return &account{timing: timing, current: i.token}, nil
}

// token returns one that lasts for at least a minute more.
func (i *installation) token(ctx context.Context) (string, error) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if time.Until(i.issued.GetExpiresAt().Time) >= time.Minute {
		return i.issued.GetToken(), nil
	}
	issued, err := i.requestToken(ctx)
	if err != nil {
		// Not wrapped: a 404 here does not mean that a repository is gone.
		return "", fmt.Errorf("GitHub gave the App no token (%s); check app_id, app_installation_id, the key and this machine's clock", err.Error())
	}
	i.issued = issued
	return issued.GetToken(), nil
}

// requestToken tries once, since the request that needs the token is itself retried.
func (i *installation) requestToken(ctx context.Context) (*github.InstallationToken, error) {
	issuedAt := time.Now().Add(-30 * time.Second) // GitHub's clock may be behind ours.
	proof, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer:    strconv.FormatInt(i.app.ID, 10),
		IssuedAt:  jwt.NewNumericDate(issuedAt),
		ExpiresAt: jwt.NewNumericDate(issuedAt.Add(2 * time.Minute)),
	}).SignedString(i.key)
	if err != nil {
		return nil, err
	}
	once := newAttempt(apiRules{Root: i.endpoints.root, Scheme: "Bearer"}, tokenAccount(proof, i.timing))
	api, err := newGitHubAPI(&http.Client{Transport: once, CheckRedirect: stopAtRedirect}, i.endpoints)
	if err != nil {
		return nil, err
	}
	issued, _, err := api.Apps.CreateInstallationToken(ctx, i.app.Installation, nil)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // Without the method and the URL.
	}
	if err != nil {
		return nil, err
	}
	if issued.GetToken() == "" {
		return nil, errors.New("the answer holds none")
	}
	return issued, nil
}
